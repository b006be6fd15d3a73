import type { StoredObject } from "../../core/index.js";
import { readLineBatches } from "../rest/lines.js";
import type { Operation } from "../rest/transport.js";
import type { Connection } from "./connection.js";

export interface WatchEvent {
  readonly type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  readonly object: StoredObject;
}

/** An open watch. Its reader can stop after any event, and go on from there. */
export class Watch {
  readonly connection: Connection;
  readonly #batches: AsyncGenerator<string[]>;
  readonly #parse: (line: string) => WatchEvent;
  #unread: string[] = [];

  constructor(connection: Connection, operation: Operation, parse: (line: string) => WatchEvent) {
    this.connection = connection;
    this.#batches = readLineBatches(connection.read(), operation);
    this.#parse = parse;
  }

  /**
   * Resolves with the first event for which `onEvent` returns true, or with nothing when the server ends the watch.
   * An `ERROR` event rejects with its `ApiError`. Only the first of these leaves the watch open.
   */
  async readUntil(onEvent: (event: WatchEvent) => boolean | void): Promise<WatchEvent | undefined> {
    try {
      for (;;) {
        const lines = this.#unread;
        for (const [index, line] of lines.entries()) {
          if (line === "\r") continue;
          const event = this.#parse(line);
          if (!onEvent(event)) continue;
          this.#unread = lines.slice(index + 1);
          return event;
        }
        this.#unread = [];
        const batch = await this.#batches.next();
        if (batch.done) return undefined;
        this.#unread = batch.value;
      }
    } catch (error) {
      await this.#batches.return(undefined);
      throw error;
    }
  }
}
