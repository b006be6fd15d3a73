import { systemClock, type Clock } from "../../clock.js";

/** The system's clock is monotonic and stands still while a laptop sleeps; an expiry is a time of day. */
export function timeOfDay(clock: Clock): number {
  return clock === systemClock ? Date.now() : clock.now();
}
