import { randomUUID } from "node:crypto";
import { type Clock, type TokenBucket, tokenBucket } from "../../runtime/index.js";
import { timestamp } from "../objects/conditions.js";
import type { Owner } from "../objects/owners.js";

// client-go's numbers.
const REMEMBERED = 4096;
const BURST = 25;
const REFILL_MS = 300_000;
const SIMILAR_MESSAGES = 10;
const SIMILAR_WINDOW_MS = 600_000;

/** As much of a `core/v1` Event as a recorder writes. */
export interface CoreEvent {
  apiVersion: "v1";
  kind: "Event";
  metadata: { name: string; namespace: string };
  involvedObject: {
    apiVersion: string;
    kind: string;
    name: string;
    uid: string;
    namespace?: string | undefined;
  };
  type: string;
  reason: string;
  message: string;
  source: { component: string };
  reportingComponent: string;
  count: number;
  firstTimestamp: string;
  lastTimestamp: string;
}

/** Keeps a busy controller from flooding the server with events. */
export class Correlator {
  readonly #component: string;
  readonly #clock: Clock;
  readonly #budgets = new Map<string, TokenBucket>();
  readonly #similar = new Map<string, { messages: Set<string>; lastAt: number }>();
  readonly #series = new Map<string, { name: string; firstTimestamp: string; count: number }>();

  constructor(component: string, clock: Clock) {
    this.#component = component;
    this.#clock = clock;
  }

  /** The event to write, which is a known one if its count is above 1. Undefined if it is one too many. */
  observe(object: Owner, type: string, reason: string, message: string): CoreEvent | undefined {
    const { apiVersion, kind, metadata } = object;
    const { name, namespace, uid } = metadata;
    const now = timestamp(this.#clock);
    const isCombined = this.#hasManyMessages(JSON.stringify([uid, type, reason]), message);
    const series = recall(this.#series, JSON.stringify([uid, type, reason, isCombined || message]), () => ({
      name: eventName(name),
      firstTimestamp: now,
      count: 0,
    }));
    series.count += 1;
    const budget = recall(this.#budgets, `${uid} ${type}`, () => tokenBucket(this.#clock, REFILL_MS, BURST));
    if (budget.reserve() > 0) {
      budget.refund();
      return undefined;
    }
    return {
      apiVersion: "v1",
      kind: "Event",
      metadata: { name: series.name, namespace: namespace || "default" },
      involvedObject: { apiVersion, kind, name, namespace, uid },
      type,
      reason,
      message: isCombined ? `(combined from similar events): ${message}` : message,
      source: { component: this.#component },
      reportingComponent: this.#component,
      count: series.count,
      firstTimestamp: series.firstTimestamp,
      lastTimestamp: now,
    };
  }

  #hasManyMessages(key: string, message: string): boolean {
    const now = this.#clock.now();
    const similar = recall(this.#similar, key, () => ({ messages: new Set<string>(), lastAt: now }));
    if (now - similar.lastAt > SIMILAR_WINDOW_MS) similar.messages.clear();
    similar.lastAt = now;
    similar.messages.add(message);
    if (similar.messages.size < SIMILAR_MESSAGES) return false;
    dropOldest(similar.messages);
    return true;
  }
}

/** A valid name whatever the object's is: those of roles may hold colons, and any may fill the 253 characters. */
function eventName(objectName: string): string {
  const stem = objectName
    .slice(0, 236)
    .toLowerCase()
    .replaceAll(/[^a-z0-9]+/g, "-")
    .replaceAll(/^-|-$/g, "");
  // A UUID is drawn from a buffer, where randomBytes asks OpenSSL each time. Its ends are wholly random.
  const uuid = randomUUID();
  return `${stem || "event"}.${uuid.slice(0, 8)}${uuid.slice(-8)}`;
}

/** Reads a map that forgets what was used longest ago. */
function recall<Value>(map: Map<string, Value>, key: string, create: () => Value): Value {
  const value = map.get(key) ?? create();
  map.delete(key);
  map.set(key, value);
  if (map.size > REMEMBERED) dropOldest(map);
  return value;
}

function dropOldest(collection: Set<string> | Map<string, unknown>): void {
  const [oldest = ""] = collection.keys();
  collection.delete(oldest);
}
