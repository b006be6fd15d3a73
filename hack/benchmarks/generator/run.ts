import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Comparison, installNodePeers, recentNode, type SuiteOptions } from "../shared/index.js";
import { compileCosts } from "./compile-cost.js";
import { type Bench, type Cost, PEERS_FOLDER } from "./contenders.js";
import { type Race, race } from "./race.js";
import { diffCost, rerunCosts } from "./reruns.js";
import { combined, corpusProjects, corpusWorkload, smallWorkload } from "./workloads.js";

const PROMETHEUS = "prometheus-operator";
const CROSSPLANE = "crossplane-provider-gcp";
/** How many times as fast as the fastest peer kgen must be. */
const MEAN_SPEEDUP = 7;

export async function run({ rounds = 5 }: SuiteOptions): Promise<Comparison[]> {
  installNodePeers(PEERS_FOLDER);
  const bench: Bench = {
    node: process.execPath,
    recentNode: recentNode(),
    work: mkdtempSync(join(tmpdir(), "kgen-bench-")),
    rounds,
  };
  try {
    const workloads = corpusProjects().map((name) => corpusWorkload(name, bench.work));
    const small = await race(bench, smallWorkload());
    const races: Race[] = [];
    for (const workload of workloads)
      races.push(await race(bench, workload, { toTheEnd: workload.name === PROMETHEUS }));
    // A peer takes long enough over this for one run to be a fair sample.
    const all = await race(bench, combined(workloads, bench.work), { peerRounds: 1 });
    const [prometheus, crossplane] = [PROMETHEUS, CROSSPLANE].map((name) => {
      const found = races.find(({ workload }) => workload.name === name);
      if (found === undefined) throw new Error(`the corpus lacks ${name}`);
      return found;
    }) as [Race, Race];
    return [
      againstBest(small, "wallMs"),
      ...races.map((one) => againstBest(one, "wallMs")),
      geometricMean(races),
      againstBest(all, "wallMs"),
      ...[prometheus, crossplane, all].map((one) => againstBest(one, "peakMb")),
      againstBest(prometheus, "sourceKb"),
      ...(await rerunCosts(bench, prometheus.workload)),
      await diffCost(bench, prometheus.workload),
      ...(await compileCosts(bench, prometheus.workload)),
    ];
  } finally {
    rmSync(bench.work, { recursive: true, force: true });
  }
}

const MEASURES = {
  wallMs: ["time", "ms"],
  peakMb: ["peak memory", "MB"],
  sourceKb: ["source", "kB"],
} as const;

function againstBest({ workload, kgen, peers }: Race, key: keyof Cost): Comparison {
  const [peer, cost] = peers.reduce((best, next) => (next[1][key] < best[1][key] ? next : best));
  const [name, unit] = MEASURES[key];
  return { measure: `${workload.name}: ${name}`, unit, kgen: kgen[key], peer, peerValue: cost[key] };
}

function geometricMean(races: readonly Race[]): Comparison {
  const times = races.map((one) => againstBest(one, "wallMs"));
  const mean = (key: "kgen" | "peerValue"): number =>
    Math.exp(times.reduce((sum, time) => sum + Math.log(time[key]!), 0) / times.length);
  return {
    measure: `geometric mean of ${races.length} projects: time`,
    unit: "ms",
    kgen: mean("kgen"),
    peer: "the fastest on each",
    peerValue: mean("peerValue"),
    atMost: 1 / MEAN_SPEEDUP,
  };
}
