import { setImmediate } from "node:timers/promises";
import { Pacer } from "../runtime/index.js";

/** More than one, since the code under test may give way to the event loop too. */
const QUIET_TURNS = 3;
const MOST_TURNS = 100_000;

let requestsServed = 0;

/** What a fake waits before it serves a request. A controller that loops on requests would starve every timer. */
export async function nextTurn(): Promise<void> {
  await setImmediate();
  requestsServed += 1;
}

/** Resolves once no fake has a request to serve, and all that followed from their answers has run. */
export async function settle(): Promise<void> {
  for (let turns = 0, quiet = 0; quiet < QUIET_TURNS; turns++) {
    if (turns === MOST_TURNS) {
      throw new Error(
        `the clock cannot advance: work is still going on after ${MOST_TURNS} turns of the event loop; ` +
          "does a reconciler wake itself with each write?",
      );
    }
    const before = requestsServed + Pacer.pauses;
    await setImmediate();
    quiet = requestsServed + Pacer.pauses === before ? quiet + 1 : 0;
  }
}
