import {
  CONVERT_PATH,
  deepCopy,
  type KindDescriptor,
  type KubernetesObject,
  parseApiVersion,
  parseJson,
  stringifyJson,
} from "../../core/index.js";
import type { Logger } from "../logger.js";
import { AdmissionHook, type AdmissionPhase } from "./admission.js";
import { Conversion } from "./conversion.js";
import type { WebhookRegistry } from "./types.js";

/** A `Manager`, or `Webhooks` on their own. */
export type WebhookSource = WebhookRegistry;

export interface PathMeter {
  begin(): void;
  end(code: number, seconds: number): void;
  panic(): void;
}

/** By `Symbol.for`, since a test may load the manager and the fake server from two builds of kgen. */
const HANDLERS = Symbol.for("kgen.webhookHandlers");

export function attachHandlers(source: WebhookSource, handlers: Handlers): void {
  Object.defineProperty(source, HANDLERS, { value: handlers });
}

export function handlersOf(source: WebhookSource): Handlers {
  const handlers = (source as { [HANDLERS]?: Handlers } | undefined)?.[HANDLERS];
  if (handlers === undefined) throw new TypeError("expected a Manager or Webhooks, from kgen/controller");
  return handlers;
}

/** All that has been registered. The HTTP listener, the fake server and `checkConversion` run it. */
export class Handlers {
  readonly log: Logger;
  /** Called once for each path, as it is added. */
  meterFor: ((path: string) => PathMeter) | undefined;
  /** While it is set, admission over HTTP waits for it, and is refused if it rejects. */
  warmingUp: Promise<void> | undefined;
  readonly #hooks = new Map<string, AdmissionHook>();
  readonly #conversions = new Map<string, Conversion>();
  readonly #meters = new Map<string, PathMeter | undefined>();

  constructor(log: Logger) {
    this.log = log;
  }

  get paths(): string[] {
    return [...this.#meters.keys()];
  }

  /** In the order of their registration. */
  get admission(): AdmissionHook[] {
    return [...this.#hooks.values()];
  }

  get conversions(): Conversion[] {
    return [...this.#conversions.values()];
  }

  serves(path: string): boolean {
    return this.#meters.has(path);
  }

  hookAt(path: string): AdmissionHook | undefined {
    return this.#hooks.get(path);
  }

  meterAt(path: string): PathMeter | undefined {
    return this.#meters.get(path);
  }

  /** The hook at this path, which is made if there is none. */
  hookFor(phase: AdmissionPhase, kind: KindDescriptor, path: string): AdmissionHook {
    const known = this.#hooks.get(path);
    if (
      known?.phase === phase &&
      known.kind.apiVersion === kind.apiVersion &&
      known.kind.kind === kind.kind
    ) {
      return known;
    }
    if (known !== undefined || path === CONVERT_PATH) {
      const user = known
        ? `the ${known.phase} webhook of ${known.kind.apiVersion} ${known.kind.kind}`
        : "conversion";
      throw new Error(`the path ${path} is taken by ${user}`);
    }
    if (!/^\/[^?#\s]*$/.test(path)) {
      throw new TypeError(
        `a webhook's path begins with a slash and has no query, unlike ${JSON.stringify(path)}`,
      );
    }
    const meter = this.#addPath(path);
    const hook = new AdmissionHook(phase, kind, path, { log: this.log, onPanic: () => meter?.panic() });
    this.#hooks.set(path, hook);
    return hook;
  }

  /** The conversion around this hub, which is made if there is none. */
  conversionFor(hub: KindDescriptor): Conversion {
    const conversion = this.#conversions.get(keyOf(hub)) ?? new Conversion(hub);
    if (conversion.hub.version !== hub.version) {
      throw new Error(
        `the hub of ${hub.kind} is ${conversion.hub.version} already; add ${hub.version} as a spoke`,
      );
    }
    if (this.#conversions.size === 0) this.#addPath(CONVERT_PATH);
    this.#conversions.set(keyOf(hub), conversion);
    return conversion;
  }

  converts(kind: GroupKind): boolean {
    return this.#conversions.has(keyOf(kind));
  }

  conversionOf({ apiVersion, kind }: KubernetesObject): Conversion {
    const conversion = this.#conversions.get(keyOf({ group: parseApiVersion(apiVersion).group, kind }));
    if (conversion === undefined) throw new Error(`no conversion is registered for ${apiVersion} ${kind}`);
    return conversion;
  }

  /** For callers in this process. The result is what the API server would get, and shares nothing. */
  async convert(
    object: KubernetesObject,
    apiVersion: string,
    signal: AbortSignal = new AbortController().signal,
  ): Promise<KubernetesObject> {
    const converted = await this.conversionOf(object).convert(deepCopy(object), apiVersion, { signal });
    return parseJson(stringifyJson(converted)) as KubernetesObject;
  }

  #addPath(path: string): PathMeter | undefined {
    const meter = this.meterFor?.(path);
    this.#meters.set(path, meter);
    return meter;
  }
}

type GroupKind = Pick<KindDescriptor, "group" | "kind">;

function keyOf({ group, kind }: GroupKind): string {
  return `${kind}.${group}`;
}
