import { type Fault, forbidden, invalid } from "../../../core/index.js";
import type { Call, Reply } from "../call.js";
import { Feed } from "../feed.js";
import { integerParameter } from "../list.js";
import { isTrue } from "../request.js";
import { failure, invalidObject, notModelled } from "../status.js";
import { containerOf, onPodGone } from "./container.js";
import type { LogLine } from "./log-file.js";

const CONTENT_TYPE = "text/plain";

interface LogQuery {
  tailLines: number | undefined;
  limitBytes: number | undefined;
  /** Milliseconds since the epoch. */
  since: number;
}

export function readLog(call: Call): Reply {
  const { query, name } = call;
  const { tailLines, limitBytes = Infinity, since } = readQuery(call);
  const address = containerOf(call);
  const log = call.kubelet.logOf(address);
  if (log === undefined)
    throw notModelled(`pods/log for ${name}, since nothing runs`, "write one with containerLog");
  const isPrevious = isTrue(query["previous"]);
  const lines = isPrevious ? log.previous : log.lines;
  if (lines === undefined)
    throw failure(400, `previous terminated container "${address.container}" in pod "${name}" not found`);

  let room = limitBytes;
  const print = ({ time, text }: LogLine): string => {
    if (time < since) return "";
    const bytes = Buffer.from(isTrue(query["timestamps"]) ? `${nanoTime(time)} ${text}` : text).subarray(
      0,
      room,
    );
    room -= bytes.length;
    return bytes.toString();
  };
  const written = lines
    .slice(Math.max(lines.length - (tailLines ?? Infinity), 0))
    .map(print)
    .join("");
  if (!isTrue(query["follow"]) || isPrevious || !log.isRunning || room === 0)
    return { body: written, contentType: CONTENT_TYPE };

  const feed = new Feed<string>();
  const read = (line: LogLine): void => {
    feed.push(print(line));
    if (room === 0) feed.end();
  };
  const follower = { read, end: () => feed.end() };
  feed.push(written);
  log.followers.add(follower);
  feed.onEnd(() => log.followers.delete(follower));
  feed.onEnd(onPodGone(call, follower.end));
  return { feed, text: feed, contentType: CONTENT_TYPE };
}

function readQuery(call: Call): LogQuery {
  const { query, clock } = call;
  const faults: Fault[] = [];
  const atLeast = (least: 0 | 1, name: string): number | undefined => {
    const value = name in query ? integerParameter(call, name) : undefined;
    const bound = least === 0 ? "greater than or equal to 0" : "greater than 0";
    if (value !== undefined && value < least) faults.push(invalid(name, value, `must be ${bound}`));
    return value;
  };
  const [tailLines, limitBytes] = [atLeast(0, "tailLines"), atLeast(1, "limitBytes")];
  const sinceSeconds = atLeast(1, "sinceSeconds");
  const sinceTime = query["sinceTime"] ? Date.parse(query["sinceTime"]) : undefined;
  if (Number.isNaN(sinceTime))
    throw failure(400, `sinceTime must be a time, not ${JSON.stringify(query["sinceTime"])}`);
  if (sinceSeconds !== undefined && sinceTime !== undefined)
    faults.push(forbidden("[]", "at most one of `sinceTime` or `sinceSeconds` may be specified"));
  if (faults.length > 0) throw invalidObject({ group: "", kind: "PodLogOptions" }, call.name, faults);
  return { tailLines, limitBytes, since: sinceTime ?? clock.now() - (sinceSeconds ?? Infinity) * 1000 };
}

function nanoTime(epochMs: number): string {
  return new Date(epochMs).toISOString().replace("Z", "000000Z");
}
