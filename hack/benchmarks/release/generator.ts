import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { bundle, compile, EVERY_VERB, ONE_CLIENT } from "../generator/compile-cost.js";
import { type Bench, runOnce } from "../generator/contenders.js";
import { corpusWorkload, smallWorkload, type Workload } from "../generator/workloads.js";
import { FILES } from "../go/package.js";
import { type Comparison, runToEnd } from "../shared/index.js";
import { comparePairs, type Pairing } from "./pairs.js";

export async function generatorFigures(pairing: Pairing): Promise<Comparison[]> {
  const { work, rounds } = pairing;
  const bench: Bench = { node: process.execPath, recentNode: process.execPath, work, rounds };
  const prometheus = corpusWorkload("prometheus-operator", work);
  const crossplane = corpusWorkload("crossplane-provider-gcp", work);
  const rows: Comparison[] = [];
  for (const workload of [smallWorkload(), prometheus, crossplane, goWorkload(work)]) {
    const costs = await comparePairs(
      pairing,
      workload.name,
      { wallMs: ["time", "ms"], peakMb: ["peak memory", "MB"], sourceKb: ["source", "kB"] },
      ({ command }) =>
        runOnce(bench, ({ input }, output) => [command, "clientset", input, "-o", output], workload),
    );
    rows.push(...costs);
  }

  for (const { folder, command } of pairing.projects) {
    runToEnd(process.execPath, [command, "clientset", prometheus.input, "-o", "gen"], folder);
    writeFileSync(join(folder, "verbs.ts"), EVERY_VERB);
  }
  const usersCosts = await comparePairs(
    pairing,
    "A client of Prometheus",
    { tsc7: ["tsc 7", "ms"], tsc5: ["tsc 5.9", "ms"], bundleKb: ["bundled for Node", "kB"] },
    async ({ folder }) => ({
      tsc7: await compile(bench, folder, "typescript", "verbs.ts"),
      tsc5: await compile(bench, folder, "typescript-5", "verbs.ts"),
      bundleKb: (await bundle(ONE_CLIENT, folder)).length / 1000,
    }),
  );
  return [...rows, ...usersCosts];
}

function goWorkload(work: string): Workload {
  const input = join(work, "apis/bench/v1");
  for (const [name, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(input, name)), { recursive: true });
    writeFileSync(join(input, name), text);
  }
  return { name: "one Go package", input, bundle: input };
}
