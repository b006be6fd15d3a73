import type { Clock } from "../../../runtime/index.js";
import { objectsAt } from "../../../schema/index.js";
import { type Call, getStored } from "../call.js";
import { failure } from "../status.js";
import { keyOf } from "../storage.js";
import type { ExecScript } from "./exec.js";
import { LogFile } from "./log-file.js";

export interface ContainerAddress {
  readonly namespace: string;
  /** The pod's. */
  readonly name: string;
  readonly container: string;
}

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

/** The container that a request means, or the server's refusal. */
export function containerOf(call: Call): ContainerAddress {
  const { namespace = "", name, query } = call;
  const pod = getStored(call);
  const namesIn = (key: string): string[] =>
    objectsAt(pod, "spec", key).map((each) => each["name"] as string);
  const all = ["initContainers", "containers", "ephemeralContainers"].flatMap(namesIn);
  const [first, second] = namesIn("containers");
  const container = query["container"] || (second === undefined ? first : undefined);
  if (container === undefined)
    throw failure(
      400,
      `a container name must be specified for pod ${name}, choose one of: [${all.join(" ")}]`,
    );
  if (!all.includes(container)) throw failure(400, `container ${container} is not valid for pod ${name}`);
  return { namespace, name, container };
}

/** Calls back when the call's pod is removed. Returns a function that stops waiting. */
export function onPodGone({ storage, resource, namespace, name }: Call, callback: () => void): () => void {
  return storage.subscribe(({ collection, key, after }) => {
    if (after === undefined && collection === resource.collection && key === keyOf({ namespace, name }))
      callback();
  });
}
