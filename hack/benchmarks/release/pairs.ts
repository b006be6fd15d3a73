import type { Comparison } from "../shared/index.js";
import { type Project, RELEASE } from "./builds.js";

/** How far apart two copies of one build have measured, over the default number of rounds. */
const NOISE = 1.03;

export interface Pairing {
  projects: readonly [current: Project, released: Project];
  rounds: number;
  work: string;
}

/** For each figure to report, its name and its unit. */
type Labels<Figures> = { [Key in keyof Figures]?: [name: string, unit: string] };

/**
 * Measures both builds back to back, round after round, and swaps who goes first. It reports geometric means, whose
 * ratio is that of the pairs, so that slow changes in the machine's load cancel out.
 */
export async function comparePairs<Figures extends Record<keyof Figures, number>>(
  { projects, rounds }: Pairing,
  title: string,
  labels: Labels<Figures>,
  measure: (project: Project) => Promise<Figures>,
): Promise<Comparison[]> {
  console.error(`release: ${title}`);
  const samples: [Figures[], Figures[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const side of round % 2 === 0 ? ([0, 1] as const) : ([1, 0] as const))
      samples[side].push(await measure(projects[side]));
  }
  return (Object.entries(labels) as [keyof Figures, [string, string]][]).map(([key, [name, unit]]) => {
    const mean = (side: 0 | 1): number =>
      Math.exp(samples[side].reduce((sum, figures) => sum + Math.log(figures[key]), 0) / rounds);
    return {
      measure: `${title}: ${name}`,
      unit,
      kgen: mean(0),
      peer: RELEASE,
      peerValue: mean(1),
      atMost: NOISE,
    };
  });
}
