import type { Comparison } from "../shared/index.js";
import { type Project, RELEASE } from "./builds.js";

/** `KGEN_BENCH_MEASURES=watch,Sync` takes only the measures with one of those words in their titles. */
const WANTED = process.env["KGEN_BENCH_MEASURES"]?.split(",") ?? [""];

export interface Pairing {
  projects: readonly [current: Project, released: Project];
  rounds: number;
  work: string;
}

/** For each figure to report, its name and its unit. */
type Labels<Figures> = { [Key in keyof Figures]?: [name: string, unit: string] };

/**
 * Measures both builds back to back, round after round, and swaps who goes first. It reports geometric means, whose
 * ratio is that of the pairs, so that slow changes in the machine's load cancel out. A figure is worse if its
 * ratio is over 1 by more than two standard errors.
 */
export async function comparePairs<Figures extends Record<keyof Figures, number>>(
  { projects, rounds }: Pairing,
  title: string,
  labels: Labels<Figures>,
  measure: (project: Project) => Promise<Figures>,
): Promise<Comparison[]> {
  if (!WANTED.some((word) => title.includes(word))) return [];
  console.error(`release: ${title}`);
  const samples: [Figures[], Figures[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const side of round % 2 === 0 ? ([0, 1] as const) : ([1, 0] as const))
      samples[side].push(await measure(projects[side]));
  }
  return (Object.entries(labels) as [keyof Figures, [string, string]][]).map(([key, [name, unit]]) => {
    const [own, peer] = samples.map((side) => side.map((figures) => Math.log(figures[key]))) as [
      number[],
      number[],
    ];
    return {
      measure: `${title}: ${name}`,
      unit,
      kgen: Math.exp(mean(own)),
      peer: RELEASE,
      peerValue: Math.exp(mean(peer)),
      atMost: Math.exp(2 * standardError(own.map((value, round) => value - peer[round]!))),
    };
  });
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function standardError(values: readonly number[]): number {
  const middle = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - middle) ** 2)) / Math.max(values.length - 1, 1));
}
