import type { Comparison } from "../shared/index.js";
import type { Figures } from "./contenders.js";
import { type Listing, serveReplay } from "./replay-server.js";
import { type Bench, middle } from "./sampling.js";
import { VARIED_PODS } from "./workloads.js";

const PODS = 50_000;
const SHARDS = 4;
const TARGET = 0.35;

/** One shard, by uid, beside an informer of all the pods. */
export async function shards({ contenders, rounds, scratch }: Bench): Promise<Comparison[]> {
  await using server = await serveReplay({ workload: VARIED_PODS, objects: PODS, events: 0 }, scratch);
  const sync = async (listing: Listing, count: number): Promise<Figures> => {
    const figures = await contenders.kgen("shard", server.kubeconfig(listing), count, VARIED_PODS.kind);
    if (Math.abs((figures.objects * count) / PODS - 1) < 0.05) return figures;
    throw new Error(`one of ${count} shards has ${figures.objects} of the ${PODS} pods`);
  };
  console.error("runtime: shards");
  const [whole, filtered, unfiltered]: [Figures[], Figures[], Figures[]] = [[], [], []];
  for (let round = 0; round < rounds; round++) {
    whole.push(await sync("streamed", 1));
    filtered.push(await sync("filtering", SHARDS));
    unfiltered.push(await sync("streamed", SHARDS));
  }
  const rowsOf = (title: string, samples: Figures[], cpuTarget: number | undefined): Comparison[] => {
    const row = (name: string, unit: string, pick: (figures: Figures) => number): Comparison => ({
      measure: `One of ${SHARDS} shards of 50,000 pods, ${title}: ${name}`,
      unit,
      kgen: middle(samples, pick),
      peer: "kgen with all",
      peerValue: middle(whole, pick),
    });
    return [
      { ...row("heap", "MB", ({ heapMb }) => heapMb), atMost: TARGET },
      { ...row("CPU", "s", ({ cpuMs }) => cpuMs / 1000), atMost: cpuTarget },
    ];
  };
  return [...rowsOf("server filters", filtered, TARGET), ...rowsOf("server does not", unfiltered, undefined)];
}
