// kgen in other circumstances, each against an ordinary first run.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Comparison, measureProcess, median, ROOT, takeTurns } from "../shared/index.js";
import { type Bench, environmentOf, KGEN, runOnce } from "./contenders.js";
import { withOneEdit, type Workload } from "./workloads.js";

export async function rerunCosts(bench: Bench, workload: Workload): Promise<Comparison[]> {
  const [output, cache] = [join(bench.work, "formatted"), join(bench.work, "formatted-cache")];
  const env = { ...environmentOf(bench), KGEN_CACHE_DIR: cache };
  const run = async (...flags: string[]): Promise<number> =>
    (
      await measureProcess(bench.node, [...KGEN(workload, output), "--format", ...flags], {
        cwd: bench.work,
        env,
      })
    ).wallMs;
  const { first, ...later } = await takeTurns(bench.rounds, {
    first: () => {
      for (const folder of [output, cache]) rmSync(folder, { recursive: true, force: true });
      return run();
    },
    "second run": () => run(),
    "--check": () => run("--check"),
  });
  return Object.entries(later).map(([name, samples]) => ({
    measure: `${workload.name}: ${name} with prettier`,
    unit: "ms",
    kgen: median(samples),
    peer: "the first run",
    peerValue: median(first),
  }));
}

export async function diffCost(bench: Bench, workload: Workload): Promise<Comparison> {
  const args = [
    join(ROOT, "dist/kgen.cjs"),
    "diff",
    workload.input,
    withOneEdit(workload, bench.work),
    "--json",
  ];
  const { diff, generate } = await takeTurns(bench.rounds * 2, {
    diff: async () => {
      const { wallMs, stdout } = await measureProcess(bench.node, args, {
        cwd: bench.work,
        env: environmentOf(bench),
      });
      const { changes } = JSON.parse(stdout) as { changes: unknown[] };
      if (changes.length !== 1) throw new Error(`kgen diff found ${changes.length} changes for one edit`);
      return wallMs;
    },
    generate: async () => (await runOnce(bench, KGEN, workload)).wallMs,
  });
  const measure = `${workload.name}: kgen diff with one edit`;
  return {
    measure,
    unit: "ms",
    kgen: median(diff),
    peer: "generating it",
    peerValue: median(generate),
  };
}
