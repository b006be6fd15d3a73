import { FakeClock } from "kgen/testing";

/** Lets every promise chain that can run, run. */
export function settle(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

/** A fake clock with a fixed start, which can also go from timer to timer. */
export class ManualClock extends FakeClock {
  constructor(start = Date.UTC(2026, 0, 1)) {
    super(start);
  }

  /** Moves to the soonest timer and fires it. Returns how far that was. Throws if none is waiting. */
  async advanceToNext(): Promise<number> {
    await settle();
    const [distance] = this.pending;
    if (distance === undefined) throw new Error("no timer is waiting");
    await this.advance(distance);
    return distance;
  }
}
