import { isRecord, parseJson, stringifyJson } from "../../core/index.js";
import type { Reply } from "./call.js";
import { checkFilter, matchesFilter, type RequestFilter } from "./filter.js";
import type { RecordedRequest } from "./request.js";

/**
 * Stands between a request and the fake. It may wait, write to the server, change the request's body, throw its
 * error, or return an object as the answer. `next` serves the request and resolves with the answer, which for a
 * stream is undefined. If nothing is returned, the request is served, once, and gets its usual answer.
 */
export type Interceptor = (request: RecordedRequest, next: () => Promise<unknown>) => unknown;

interface Entry {
  readonly filter: RequestFilter;
  readonly interceptor: Interceptor;
}

/** client-go's reactors. The oldest is the outermost. */
export class Interceptors {
  readonly #entries = new Set<Entry>();

  add(filter: RequestFilter, interceptor: Interceptor | undefined): () => void {
    checkFilter("intercept()", filter);
    if (typeof interceptor !== "function") throw new TypeError("intercept() needs a function to call");
    const entry = { filter: { ...filter }, interceptor };
    this.#entries.add(entry);
    return () => void this.#entries.delete(entry);
  }

  run(request: RecordedRequest, serve: () => Promise<Reply>): Promise<Reply> {
    const matching = [...this.#entries].filter(({ filter }) => matchesFilter(request, filter));
    const runFrom = (index: number): Promise<Reply> => {
      const entry = matching[index];
      if (entry === undefined) return serve();
      const rest = (): Promise<Reply> => runFrom(index + 1);
      // An outer one may have waited, and the test may have removed this one meanwhile.
      return this.#entries.has(entry) ? intercept(entry.interceptor, request, rest) : rest();
    };
    return runFrom(0);
  }
}

async function intercept(
  interceptor: Interceptor,
  request: RecordedRequest,
  serve: () => Promise<Reply>,
): Promise<Reply> {
  let served: Promise<Reply> | undefined;
  const next = (): Promise<unknown> => {
    const body = (served ??= serve()).then((reply) =>
      "body" in reply ? parseJson(stringifyJson(reply.body)) : undefined,
    );
    // The request gets the failure, even if the interceptor does not wait for it.
    body.catch(() => {});
    return body;
  };
  const discard = async (): Promise<Reply | undefined> => {
    const reply = await served?.catch(() => undefined);
    if (reply && "feed" in reply) reply.feed.abort(new Error("an interceptor replaced the answer"));
    return reply;
  };
  try {
    const body = await interceptor(request, next);
    if (body instanceof Error) throw body;
    if (!isRecord(body)) return (served ??= serve());
    const reply = await discard();
    return { code: request.verb === "create" ? 201 : 200, ...(reply && "body" in reply && reply), body };
  } catch (error) {
    await discard();
    throw error;
  }
}
