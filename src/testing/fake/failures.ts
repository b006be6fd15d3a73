import { NetworkError } from "../../runtime/index.js";
import { checkFilter, matchesFilter, type RequestFilter } from "./filter.js";
import type { RecordedRequest } from "./request.js";
import { failure } from "./status.js";

/** Which requests fail, and how. */
export interface InjectedFailure extends RequestFilter {
  /** How many matching requests fail. `Infinity` is until the failure is withdrawn. Default: 1. */
  times?: number | undefined;
  /** The HTTP status. Default: 500. */
  code?: number | undefined;
  /** Default: the usual reason for the code, such as `Conflict` for 409. */
  reason?: string | undefined;
  message?: string | undefined;
  /**
   * Fails with a `NetworkError` instead of a status. `refused` never reaches the server; `reset` takes effect,
   * and then loses the answer.
   */
  network?: "refused" | "reset" | undefined;
}

/** The failures that are waiting for a request, oldest first. */
export class Failures {
  readonly #remaining = new Map<InjectedFailure, number>();

  add(given: InjectedFailure): () => void {
    const { times = 1, code = 500 } = given;
    checkFilter("fail()", given, ["times", "code", "reason", "message", "network"]);
    if (!(times >= 1)) throw new RangeError(`fail() needs times of at least 1, not ${times}`);
    if (!(code >= 400 && code <= 599))
      throw new RangeError(`fail() needs a code from 400 to 599, not ${code}`);
    const injected = { ...given };
    this.#remaining.set(injected, times);
    return () => void this.#remaining.delete(injected);
  }

  take(request: RecordedRequest): InjectedFailure | undefined {
    for (const [injected, times] of this.#remaining) {
      if (!matchesFilter(request, injected)) continue;
      if (times > 1) this.#remaining.set(injected, times - 1);
      else this.#remaining.delete(injected);
      return injected;
    }
    return undefined;
  }
}

export function errorOf({
  code = 500,
  reason,
  message = "injected failure",
  network,
}: InjectedFailure): Error {
  if (network === undefined) return failure(code, message, { reason });
  return new NetworkError(message, { code: network === "refused" ? "ECONNREFUSED" : "ECONNRESET" });
}
