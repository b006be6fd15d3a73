import { fieldOf, isObject, type StoredObject } from "../../core/index.js";
import { describeOperation, messageOf, NetworkError } from "../rest/errors.js";
import type { Operation } from "../rest/transport.js";
import { withUnprinted } from "../unprinted.js";

const LONGEST_TEXT = 300;

/** What the server last said of an object. One that does not exist any more has its last state. */
export interface Sighting {
  readonly exists: boolean;
  readonly object?: StoredObject;
}

/** `waitFor` or `waitUntilGone` ran out of time. `isTimeout` is true of it, and its message says what was last seen. */
export class WaitTimeoutError extends NetworkError {
  /** The object's last state, if it was ever seen. Left out when the error is printed, since it may be a Secret. */
  declare readonly lastSeen: StoredObject | undefined;

  /** `failure` is what kept the watch from running, if it was not. */
  constructor(operation: Operation, timeoutMs: number, sighting: Sighting | undefined, failure: unknown) {
    const trouble = failure === undefined ? "" : `; the last request failed: ${messageOf(failure)}`;
    const message = `${describeOperation(operation)}: timed out after ${timeoutMs} ms; ${describe(sighting)}${trouble}`;
    super(message, { code: "ETIMEDOUT", operation, cause: failure });
    withUnprinted(this, "lastSeen", sighting?.object);
    this.name = "WaitTimeoutError";
  }
}

function describe(sighting: Sighting | undefined): string {
  if (sighting === undefined) return "the server has not answered";
  if (sighting.object === undefined) return "it does not exist";
  const { generation, resourceVersion, deletionTimestamp, finalizers } = sighting.object.metadata;
  const status = fieldOf(sighting.object, "status");
  const conditions = fieldOf(status, "conditions");
  const facts = [
    `resourceVersion ${resourceVersion}`,
    generation !== undefined && `generation ${generation}`,
    deletionTimestamp && `deletionTimestamp ${deletionTimestamp}`,
    deletionTimestamp && finalizers?.length && `finalizers [${finalizers.join(", ")}]`,
    ...(isObject(status) ? Object.entries(status).map(describeField) : ["no status"]),
    Array.isArray(conditions) && `conditions [${conditions.map(describeCondition).join(", ")}]`,
  ];
  return `${sighting.exists ? "" : "it was deleted, and "}last seen with ${facts.filter(Boolean).join(", ")}`;
}

function describeField([key, value]: [string, unknown]): string | false {
  return typeof value !== "object" && `status.${key} ${shorten(JSON.stringify(value))}`;
}

function describeCondition(condition: unknown): string {
  const [type, status, reason, message] = ["type", "status", "reason", "message"].map((key) => {
    const value = fieldOf(condition, key);
    return typeof value === "string" || typeof value === "boolean" ? String(value) : undefined;
  });
  const why = [reason, message].filter(Boolean).join(": ");
  return `${type}=${status}${why && ` (${shorten(why)})`}`;
}

function shorten(text: string): string {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
}
