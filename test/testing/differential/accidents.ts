// What a real server does by accident, and the fake does not copy. No seed is ever run twice.
import { systemClock } from "../../../src/runtime/clock.js";
import type { ApiRequest } from "../../../src/runtime/rest/transport.js";

export interface Answer {
  code: number;
  body?: any;
  message?: string;
  [key: string]: unknown;
}

/** None of these changes what the server has stored, so the fake is simply not sent the request. */
const ACCIDENTS: Record<string, (request: ApiRequest, answer: Answer, before: any) => boolean> = {
  "a dry-run delete that cancels a foreground or orphaning one is answered with an empty object": (
    { method, body },
    answer,
  ) =>
    method === "DELETE" &&
    (body as any)?.dryRun !== undefined &&
    answer.code === 200 &&
    answer.body.kind !== "Status" &&
    answer.body.metadata?.name === undefined,

  "an empty binaryData counts as a change to an immutable ConfigMap that has none": (
    { body },
    { message = "" },
    before,
  ) =>
    /is invalid: binaryData: Forbidden: field is immutable/.test(message) &&
    before?.binaryData === undefined &&
    Object.values((body as any).binaryData ?? { absent: true }).every((value) => value === null),
};

export function isAccident(request: ApiRequest, answer: Answer, before: unknown): boolean {
  return Object.values(ACCIDENTS).some((matches) => matches(request, answer, before));
}

/**
 * managedFields is sorted by whole seconds, so whether a write that changes nothing else is stored turns on the
 * second in which it falls. With this clock it falls in the same second on the fake as it did on the server.
 */
export class FollowingClock {
  readonly after = systemClock.after.bind(systemClock);
  #now = Date.now();

  now(): number {
    return this.#now;
  }

  /** A second may have begun while the request was on its way. Then the answer shows it. */
  follow(sentAt: number, answer: any): void {
    const stamps = (answer.metadata?.managedFields ?? []).map(({ time }: any) => Date.parse(time) || 0);
    this.#now = Math.max(sentAt, ...stamps);
  }
}
