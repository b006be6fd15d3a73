import type { RequestEvent, ResponseEvent, TransportOptions } from "./options.js";
import { withoutSecretValues } from "./secret-values.js";
import type { ApiRequest } from "./transport.js";
import { parseWarnings, warningPrinter } from "./warnings.js";

/** Calls the user's hooks. One that fails is reported, and never changes how a request ends. */
export class Hooks {
  readonly #onRequest: TransportOptions["onRequest"];
  readonly #onResponse: TransportOptions["onResponse"];
  readonly #onWarning: NonNullable<TransportOptions["onWarning"]>;

  constructor(options: TransportOptions) {
    this.#onRequest = options.onRequest;
    this.#onResponse = options.onResponse;
    this.#onWarning = options.onWarning ?? warningPrinter();
  }

  request(event: RequestEvent): void {
    if (this.#onRequest) callSafely("onRequest", this.#onRequest, event);
  }

  response(event: ResponseEvent): void {
    if (this.#onResponse) callSafely("onResponse", this.#onResponse, event);
  }

  warnings(header: string, request: ApiRequest, event: RequestEvent): void {
    for (const message of parseWarnings(header))
      callSafely("onWarning", this.#onWarning, withoutSecretValues(message, request), event);
  }
}

export function callSafely<Args extends unknown[]>(
  name: string,
  hook: (...args: Args) => unknown,
  ...args: Args
): void {
  const report = (error: unknown): void => console.error(`kgen: the ${name} hook failed:`, error);
  try {
    const result = hook(...args);
    if (result !== undefined) Promise.resolve(result).catch(report);
  } catch (error) {
    report(error);
  }
}
