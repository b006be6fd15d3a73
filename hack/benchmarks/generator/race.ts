import { median, takeTurns } from "../shared/index.js";
import { type Bench, type Cost, KGEN, PEERS, runOnce } from "./contenders.js";
import type { Workload } from "./workloads.js";

/** A peer this much slower than the fastest cannot be the one to beat, so it is stopped there. */
const OUT_OF_THE_RACE = 1.2;

export interface Race {
  workload: Workload;
  kgen: Cost;
  /** Those that finished in time, the fastest first. */
  peers: [name: string, Cost][];
}

/** Each peer runs once, and then the fastest takes turns with kgen. `toTheEnd` stops none, to learn their sizes. */
export async function race(
  bench: Bench,
  workload: Workload,
  { peerRounds = bench.rounds, toTheEnd = false } = {},
): Promise<Race> {
  console.error(`generator: ${workload.name}`);
  const heats: [string, Cost][] = [];
  for (const [name, command] of Object.entries(PEERS)) {
    const limitMs = toTheEnd ? undefined : heats[0] && heats[0][1].wallMs * OUT_OF_THE_RACE;
    const cost = await runOnce(bench, command, workload, limitMs).catch(() => undefined);
    if (cost === undefined) console.error(`  ${name} failed, or was stopped as too slow`);
    else heats.push([name, cost]);
    heats.sort(([, a], [, b]) => a.wallMs - b.wallMs);
  }
  const [first, ...others] = heats;
  if (first === undefined) throw new Error(`no peer could generate ${workload.name}`);
  const [name, heat] = first;
  const kgen = (): Promise<Cost> => runOnce(bench, KGEN, workload);
  const peer = (): Promise<Cost> => runOnce(bench, PEERS[name]!, workload);
  const turns = await takeTurns(peerRounds - 1, { kgen, peer });
  // kgen's runs are so short that one stall would decide a median of few.
  const more = await takeTurns(bench.rounds * 2 - peerRounds, { kgen });
  return {
    workload,
    kgen: typical([...turns.kgen, ...more.kgen]),
    peers: [[name, typical([heat, ...turns.peer])], ...others],
  };
}

function typical(costs: readonly Cost[]): Cost {
  const of = (key: keyof Cost): number => median(costs.map((cost) => cost[key]));
  return { wallMs: of("wallMs"), peakMb: of("peakMb"), sourceKb: of("sourceKb") };
}
