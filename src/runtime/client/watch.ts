import { parseJsonObject, type Status } from "../../core/index.js";
import { ApiError, isNetworkError } from "../rest/errors.js";
import { readLineBatches } from "../rest/lines.js";
import type { Endpoint } from "./endpoint.js";
import { type BookmarkWatchOptions, watchQuery } from "./options.js";

export async function* watchEvents<Event>(
  endpoint: Endpoint,
  options: Partial<BookmarkWatchOptions>,
): AsyncGenerator<Event, void, undefined> {
  const request = endpoint.request({ verb: "watch", query: watchQuery(options) }, options);
  const { body } = await endpoint.transport.stream(request);
  try {
    for await (const lines of readLineBatches(body, request.operation)) {
      for (const line of lines) {
        options.signal?.throwIfAborted();
        if (!line.trim()) continue;
        const { type, object } = (parseJsonObject(line) ?? {}) as { type?: unknown; object?: unknown };
        if (typeof type !== "string" || !object)
          throw endpoint.refusal({ verb: "watch" }, "the server sent something that is not a watch event");
        if (type === "ERROR") throw new ApiError(object as Status, request.operation);
        yield { type, object } as Event;
      }
    }
  } catch (error) {
    options.signal?.throwIfAborted();
    // As in client-go, a lost connection ends a watch just as the server's own timeout does.
    if (!isNetworkError(error)) throw error;
  }
}
