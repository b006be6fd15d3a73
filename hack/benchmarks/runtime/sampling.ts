import { type Comparison, median } from "../shared/index.js";
import type { Contender, Contenders, Figures } from "./contenders.js";

export type Name = keyof Contenders;
export type Samples = Partial<Record<Name, Figures[]>>;

/** A peer that takes this many times kgen's CPU runs only once, since more rounds could not change the verdict. */
const FAR_SLOWER = 3;

export const PEERS: readonly Name[] = ["client-node", "client-go"];

export interface Bench {
  contenders: Contenders;
  rounds: number;
  scratch: string;
}

/** Runs the contenders in turn, round after round, so that a change in the machine's load falls on all. */
export async function sample(
  bench: Bench,
  names: readonly Name[],
  ...args: Parameters<Contender>
): Promise<Samples> {
  console.error(`runtime: ${[args[0], ...args.slice(2)].join(" ")}`);
  const samples: Samples = {};
  const cpuOf = (name: Name): number => middle(samples[name], ({ cpuMs }) => cpuMs);
  for (let round = 0; round < bench.rounds; round++) {
    for (const name of names) {
      if (cpuOf(name) > cpuOf("kgen") * FAR_SLOWER) continue;
      (samples[name] ??= []).push(await bench.contenders[name](...args));
    }
  }
  return samples;
}

export function compare(
  measure: string,
  unit: string,
  samples: Samples,
  pick: (figures: Figures) => number,
  peers: readonly Name[],
  targets: Partial<Record<Name, number | undefined>> = {},
): Comparison[] {
  return peers.map((peer) => ({
    measure,
    unit,
    kgen: middle(samples.kgen, pick),
    peer,
    peerValue: middle(samples[peer], pick),
    atMost: targets[peer],
  }));
}

export function middle(samples: readonly Figures[] | undefined, pick: (figures: Figures) => number): number {
  return median(samples?.map(pick) ?? []);
}
