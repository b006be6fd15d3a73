import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Comparison, ROOT, type SuiteOptions } from "../shared/index.js";
import { browserBundle } from "./bundle.js";
import { type Figures, prepareContenders } from "./contenders.js";
import { startClusterWithManor } from "./real-server.js";
import { type Replay, serveReplay } from "./replay-server.js";
import { type Bench, compare, type Name, PEERS, sample } from "./sampling.js";
import { shards } from "./shards.js";
import { alikeSyncs, podSyncs, unlikeSyncs } from "./syncs.js";
import { ALIKE_OBJECTS, UNLIKE_OBJECTS, VARIED_PODS } from "./workloads.js";

const GETS = 2000;
const WATCHES: readonly Replay[] = [
  { workload: ALIKE_OBJECTS, objects: 1000, events: 100_000 },
  { workload: UNLIKE_OBJECTS, objects: 1000, events: 50_000 },
  { workload: VARIED_PODS, objects: 5000, events: 20_000 },
];

const EVERYONE: readonly Name[] = ["kgen", ...PEERS];
const MEASURES = {
  gets,
  watchEvents,
  podSyncs,
  unlikeSyncs,
  alikeSyncs,
  shards,
  updates,
  imports,
  browserBundle,
};

/** While tuning, `KGEN_BENCH_MEASURES=gets,imports` takes only those. */
export async function run({ rounds = 3 }: SuiteOptions): Promise<Comparison[]> {
  const names = process.env["KGEN_BENCH_MEASURES"]?.split(",") ?? Object.keys(MEASURES);
  const unknown = names.find((name) => !Object.hasOwn(MEASURES, name));
  if (unknown !== undefined)
    throw new Error(`there is no measure "${unknown}" among ${Object.keys(MEASURES).join(", ")}`);
  // Inside the package, where the generated client finds kgen/runtime.
  mkdirSync(join(ROOT, ".tmp"), { recursive: true });
  const scratch = mkdtempSync(join(ROOT, ".tmp/bench-"));
  try {
    const bench = { contenders: await prepareContenders(scratch), rounds, scratch };
    const comparisons: Comparison[] = [];
    for (const name of names) comparisons.push(...(await MEASURES[name as keyof typeof MEASURES](bench)));
    return comparisons;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Against a real server, one request at a time. */
async function gets(bench: Bench): Promise<Comparison[]> {
  await using cluster = await startClusterWithManor();
  const samples = await sample(bench, EVERYONE, "get", cluster.kubeconfig, GETS);
  return compare("CPU per GET", "ms", samples, ({ cpuMs }) => cpuMs / GETS, PEERS, { "client-node": 0.2 });
}

async function watchEvents(bench: Bench): Promise<Comparison[]> {
  const comparisons: Comparison[] = [];
  for (const replay of WATCHES) {
    const { title, kind } = replay.workload;
    const events = replay.objects + replay.events;
    await using server = await serveReplay(replay, bench.scratch);
    const samples = await sample(bench, EVERYONE, "watch", server.kubeconfig("streamed"), events, kind);
    const perEvent = ({ cpuMs }: Figures): number => (cpuMs * 1000) / events;
    comparisons.push(...compare(`CPU per watch event, ${title}`, "µs", samples, perEvent, PEERS));
  }
  return comparisons;
}

/** One round is enough: the heap after a full collection hardly varies. */
async function updates({ contenders, scratch }: Bench): Promise<Comparison[]> {
  await using server = await serveReplay(
    { workload: ALIKE_OBJECTS, objects: 10_000, events: 40_000 },
    scratch,
  );
  const { heapMb, earlyHeapMb } = await contenders.kgen("updates", server.kubeconfig("endless"), 1_000_000);
  const measure = "Heap after a million updates";
  return [{ measure, unit: "MB", kgen: heapMb, peer: "kgen after 50,000", peerValue: earlyHeapMb }];
}

async function imports(bench: Bench): Promise<Comparison[]> {
  const samples = await sample({ ...bench, rounds: bench.rounds * 3 }, ["kgen", "client-node"], "import");
  return compare("Import", "ms", samples, ({ wallMs }) => wallMs, ["client-node"]);
}
