import type { Call, Reply } from "../call.js";
import type { RecordedRequest, RequestVerb } from "../request.js";
import { evict } from "./eviction.js";
import { exec } from "./exec.js";
import { readLog } from "./logs.js";

/** A subresource that is an action, and no part of the pod. */
interface Action {
  verbs: readonly RequestVerb[];
  /** Its own query parameters. */
  parameters: readonly string[];
  serve(call: Call, request: RecordedRequest): Reply | Promise<Reply>;
}

export const POD_SUBRESOURCES: ReadonlyMap<string | undefined, Action> = new Map<string, Action>([
  ["eviction", { verbs: ["create"], parameters: [], serve: evict }],
  [
    "exec",
    {
      verbs: ["get", "create"],
      parameters: ["command", "container", "stdin", "stdout", "stderr", "tty"],
      serve: exec,
    },
  ],
  [
    "log",
    {
      verbs: ["get"],
      parameters: [
        "container",
        "follow",
        "previous",
        "sinceSeconds",
        "sinceTime",
        "timestamps",
        "tailLines",
        "limitBytes",
      ],
      serve: readLog,
    },
  ],
]);
