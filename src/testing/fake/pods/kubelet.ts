import type { Clock } from "../../../runtime/index.js";
import { LogFile } from "./log-file.js";

export interface ContainerAddress {
  readonly namespace: string;
  /** The pod's. */
  readonly name: string;
  readonly container: string;
}

export type Output = string | Uint8Array;

/** One `exec`, as the command sees it. */
export interface ScriptedExec extends ContainerAddress {
  readonly command: readonly string[];
  readonly tty: boolean;
  /** Ends when the client closes it, or at once if it sends none. */
  readonly stdin: AsyncIterable<Uint8Array>;
  /** All of `stdin`, as text. */
  readonly readStdin: () => Promise<string>;
  /** Each size that the client gives its terminal. */
  readonly resizes: AsyncIterable<{ columns: number; rows: number }>;
  /** Sends output now, before the command ends. */
  readonly stdout: (output: Output) => void;
  readonly stderr: (output: Output) => void;
  /** Aborts when the client hangs up, or the pod is removed. */
  readonly signal: AbortSignal;
}

export interface ScriptedExit {
  stdout?: Output | undefined;
  stderr?: Output | undefined;
  /** Default: 0. */
  exitCode?: number | undefined;
}

/** Stands in for a command. One that throws is a command that cannot start. */
export type ExecScript = (exec: ScriptedExec) => ScriptedExit | void | Promise<ScriptedExit | void>;

/** Picks containers. Each field that is given must equal the container's, so `{}` picks them all. */
export type PodFilter = { readonly [Key in keyof ContainerAddress]?: string | undefined };

const FILTER_KEYS = ["namespace", "name", "container"] as const;

/** What a test has scripted for containers, none of which really runs. */
export class Kubelet {
  readonly #clock: Clock;
  readonly #scripts = new Map<PodFilter, ExecScript>();
  readonly #logs = new Map<PodFilter, LogFile>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  onExec(filter: PodFilter, script: ExecScript): () => void {
    const own = copyOf(filter);
    this.#scripts.set(own, script);
    return () => void this.#scripts.delete(own);
  }

  newLog(filter: PodFilter): LogFile {
    const log = new LogFile(this.#clock);
    this.#logs.set(copyOf(filter), log);
    return log;
  }

  scriptFor(address: ContainerAddress): ExecScript | undefined {
    return newestFor(this.#scripts, address);
  }

  logOf(address: ContainerAddress): LogFile | undefined {
    return newestFor(this.#logs, address);
  }
}

/** A misspelt key would pick every container. */
function copyOf(filter: PodFilter): PodFilter {
  const unknown = Object.keys(filter).find((key) => !FILTER_KEYS.some((known) => known === key));
  if (unknown === undefined) return { ...filter };
  throw new TypeError(`a pod filter has ${FILTER_KEYS.join(", ")}, and no ${JSON.stringify(unknown)}`);
}

function newestFor<Value>(
  entries: ReadonlyMap<PodFilter, Value>,
  address: ContainerAddress,
): Value | undefined {
  return [...entries].findLast(([filter]) =>
    FILTER_KEYS.every((key) => (filter[key] ?? address[key]) === address[key]),
  )?.[1];
}
