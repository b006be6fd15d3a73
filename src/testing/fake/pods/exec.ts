import { text as readText } from "node:stream/consumers";
import { type ApiSocket, messageOf, NetworkError } from "../../../runtime/index.js";
import type { Call, UpgradedReply } from "../call.js";
import { Feed } from "../feed.js";
import { isTrue, type RecordedRequest } from "../request.js";
import { failure, internalError, notModelled } from "../status.js";
import { containerOf, onPodGone } from "./container.js";
import type { ContainerAddress, ExecScript, Output } from "./kubelet.js";

const PROTOCOLS = ["v5.channel.k8s.io", "v4.channel.k8s.io"];
const CHANNEL = { stdin: 0, stdout: 1, stderr: 2, status: 3, resize: 4, close: 255 };
const KILLED = 137;

export function exec(call: Call, { command = [], protocols }: RecordedRequest): UpgradedReply {
  const address = containerOf(call);
  if (protocols === undefined) throw failure(400, "Upgrade request required");
  const protocol = protocols.find((offered) => PROTOCOLS.includes(offered));
  if (protocol === undefined)
    throw notModelled(`exec over ${protocols.join(" or ")}`, `offer ${PROTOCOLS[0]}`);
  const script = call.kubelet.scriptFor(address);
  if (script === undefined)
    throw notModelled(`pods/exec for ${call.name}, since nothing runs`, "script it with onExec");
  const session = new ExecSession(call, protocol);
  void session.run(script, { ...address, command });
  return { code: 101, feed: session.messages, socket: session };
}

/** The kubelet's end of the channels. */
class ExecSession implements ApiSocket {
  readonly protocol: string;
  readonly messages = new Feed<Uint8Array>();
  readonly #query: Call["query"];
  readonly #stdin = new Feed<Uint8Array>();
  readonly #resizes = new Feed<{ columns: number; rows: number }>();
  readonly #over = new AbortController();

  constructor(call: Call, protocol: string) {
    this.protocol = protocol;
    this.#query = call.query;
    if (!isTrue(call.query["stdin"])) this.#stdin.end();
    this.messages.onEnd(onPodGone(call, () => this.#finish(exitStatus(KILLED))));
    this.messages.onEnd(() => {
      this.#stdin.end();
      this.#resizes.end();
      this.#over.abort();
    });
  }

  async run(script: ExecScript, target: ContainerAddress & { command: readonly string[] }): Promise<void> {
    const tty = isTrue(this.#query["tty"]);
    const stdout = (output: Output): void => this.#print("stdout", output);
    // A terminal has one stream for both.
    const stderr = (output: Output): void => this.#print(tty ? "stdout" : "stderr", output);
    const stdin = this.#stdin;
    try {
      const streams = { stdin, readStdin: () => readText(stdin), resizes: this.#resizes, stdout, stderr };
      const exit = (await script({ ...target, tty, ...streams, signal: this.#over.signal })) ?? {};
      stdout(exit.stdout ?? "");
      stderr(exit.stderr ?? "");
      this.#finish(exitStatus(exit.exitCode ?? 0));
    } catch (error) {
      this.#finish(internalError(`error executing command in container: ${messageOf(error)}`).status);
    }
  }

  async send(message: Uint8Array): Promise<void> {
    if (this.#over.signal.aborted) throw new NetworkError("the connection is closed", { code: "EPIPE" });
    // A copy, as the client may use its buffer again.
    const data = Uint8Array.from(message.subarray(1));
    if (message[0] === CHANNEL.stdin) this.#stdin.push(data);
    else if (message[0] === CHANNEL.close && data[0] === CHANNEL.stdin) this.#stdin.end();
    else if (message[0] === CHANNEL.resize) {
      const size = JSON.parse(Buffer.from(data).toString()) as { Width: number; Height: number };
      this.#resizes.push({ columns: size.Width, rows: size.Height });
    }
  }

  async close(): Promise<void> {
    this.messages.end();
  }

  #print(stream: "stdout" | "stderr", output: Output): void {
    if (output.length > 0 && isTrue(this.#query[stream])) this.#emit(CHANNEL[stream], output);
  }

  #finish(status: object): void {
    this.#emit(CHANNEL.status, JSON.stringify(status));
    this.messages.end();
  }

  #emit(channel: number, output: Output): void {
    this.messages.push(Buffer.concat([Buffer.of(channel), Buffer.from(output)]));
  }
}

function exitStatus(code: number): object {
  if (code === 0) return { metadata: {}, status: "Success" };
  return {
    metadata: {},
    status: "Failure",
    reason: "NonZeroExitCode",
    message: `command terminated with non-zero exit code: ${code}`,
    details: { causes: [{ reason: "ExitCode", message: String(code) }] },
  };
}
