import { fieldOf, type StoredObject } from "../../core/index.js";
import {
  type ApiRequest,
  type ApiResponse,
  isApiError,
  isNetworkError,
  isRefusal,
  isTransportClosed,
  type Operation,
  type Query,
  resourcePath,
  sleep,
  systemClock,
  type Transport,
} from "../../runtime/index.js";

/** A resource in one version, or one of its objects. */
export type Address = Omit<Operation, "verb">;

const FIELD_MANAGER = "kgen-migrate-storage";
const LONGEST_OUTAGE_MS = 300_000;
const LONGEST_DELAY_MS = 2000;
const BRIEF_RETRIES = 4;

/** A migration's requests, which outlast a restart of the server. Each is safe to repeat. */
export class Api {
  readonly #transport: Transport;
  readonly #signal: AbortSignal | undefined;

  constructor(transport: Transport, signal: AbortSignal | undefined) {
    this.#transport = transport;
    this.#signal = signal;
  }

  read(address: Address, query?: Query): Promise<ApiResponse> {
    return this.#send(address.name === undefined ? "list" : "get", address, { method: "GET", query });
  }

  async get(address: Address): Promise<StoredObject> {
    return (await this.read(address)).body as StoredObject;
  }

  /** A merge patch, so the rest of the object never leaves the server. */
  async patch(address: Address, body: object, { dryRun = false } = {}): Promise<StoredObject> {
    const query = { fieldManager: FIELD_MANAGER, dryRun: dryRun ? "All" : undefined };
    const headers = { "content-type": "application/merge-patch+json" };
    return (await this.#send("patch", address, { method: "PATCH", query, headers, body }))
      .body as StoredObject;
  }

  /** A dry run, for the sake of its error. A 500 is an answer too, so that is not retried. */
  async tryApply(address: Address, body: object): Promise<void> {
    const query = { fieldManager: FIELD_MANAGER, dryRun: "All" };
    const headers = { "content-type": "application/apply-patch+yaml" };
    await this.#send("apply", address, { method: "PATCH", query, headers, body }, 0);
  }

  async isFake(): Promise<boolean> {
    const request = { method: "GET", path: "/version", signal: this.#signal } as const;
    const response = await this.#transport.request(request).catch(() => undefined);
    return String(fieldOf(response?.body, "gitVersion")).endsWith("+kgen-fake");
  }

  pause(delayMs: number): Promise<void> {
    return sleep(systemClock, delayMs, this.#signal);
  }

  async #send(
    verb: string,
    address: Address,
    content: Omit<ApiRequest, "path">,
    retriesOf500 = BRIEF_RETRIES,
  ): Promise<ApiResponse> {
    const { resource: plural, namespace, name, subresource } = address;
    const path = resourcePath({ ...address, plural }, namespace, name, subresource);
    const request = { ...content, path, signal: this.#signal, operation: { verb, ...address } };
    const deadline = systemClock.now() + LONGEST_OUTAGE_MS;
    let [wasDown, retries] = [false, 0];
    for (let delayMs = 100; ; delayMs = Math.min(delayMs * 2, LONGEST_DELAY_MS)) {
      this.#signal?.throwIfAborted();
      try {
        return await this.#transport.request(request);
      } catch (error) {
        const code = isApiError(error) ? error.code : 0;
        // A server that has just started knows no roles and no CRDs yet.
        const mayPass = (wasDown && (code === 403 || code === 404)) || code === 500;
        const limit = code === 500 ? retriesOf500 : BRIEF_RETRIES;
        if (isOutage(error) && systemClock.now() < deadline) wasDown = true;
        else if (!mayPass || retries++ >= limit) throw error;
      }
      await this.pause(delayMs);
    }
  }
}

function isOutage(error: unknown): boolean {
  if (isApiError(error)) return [429, 502, 503, 504].includes(error.code);
  return isNetworkError(error) && !isRefusal(error, undefined) && !isTransportClosed(error);
}
