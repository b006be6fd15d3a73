import type { Comparison } from "../shared/index.js";
import type { Figures } from "./contenders.js";
import { type Listing, type ReplayServer, serveReplay } from "./replay-server.js";
import { type Bench, compare, middle, PEERS, sample, type Samples } from "./sampling.js";
import { ALIKE_OBJECTS, UNLIKE_OBJECTS, VARIED_PODS, type Workload } from "./workloads.js";

const LARGE_CACHE = 50_000;
const SMALL_CACHE = 5000;
const LISTINGS = ["streamed", "paged", "whole"] as const;

export async function podSyncs(bench: Bench): Promise<Comparison[]> {
  await using server = await serveReplay(
    { workload: VARIED_PODS, objects: LARGE_CACHE, events: 0 },
    bench.scratch,
  );
  const syncs = await sampleSyncs(bench, server, VARIED_PODS, ["streamed", "paged"]);
  const rows = [...syncs].flatMap(([listing, samples]) => rowsOf(VARIED_PODS, listing, samples));
  return [...rows, ...(await heap(bench, server, VARIED_PODS, 0.4))];
}

export async function unlikeSyncs(bench: Bench): Promise<Comparison[]> {
  await using server = await serveReplay(
    { workload: UNLIKE_OBJECTS, objects: LARGE_CACHE, events: 0 },
    bench.scratch,
  );
  const syncs = await sampleSyncs(bench, server, UNLIKE_OBJECTS, ["streamed", "paged"]);
  const rows = [...syncs].flatMap(([listing, samples]) =>
    rowsOf(UNLIKE_OBJECTS, listing, samples, listing === "streamed" ? 1.1 : undefined),
  );
  return [...rows, ...(await heap(bench, server, UNLIKE_OBJECTS, undefined))];
}

/** In all three ways of listing, and against a tenth of the objects. */
export async function alikeSyncs(bench: Bench): Promise<Comparison[]> {
  const replay = { workload: ALIKE_OBJECTS, events: 0 };
  await using server = await serveReplay({ ...replay, objects: LARGE_CACHE }, bench.scratch);
  await using smallServer = await serveReplay({ ...replay, objects: SMALL_CACHE }, bench.scratch);
  const rows: Comparison[] = [];
  for (const [listing, large] of await sampleSyncs(bench, server, ALIKE_OBJECTS, LISTINGS)) {
    const small = await sample(bench, ["kgen"], "sync", smallServer.kubeconfig(listing), SMALL_CACHE);
    const growth = (measure: string, unit: string, pick: Reading): Comparison => ({
      measure,
      unit,
      kgen: middle(large.kgen, (figures) => pick(figures, LARGE_CACHE)),
      peer: "kgen at 5,000",
      peerValue: middle(small.kgen, (figures) => pick(figures, SMALL_CACHE)),
    });
    const perObject: Reading = ({ cpuMs }, objects) => (cpuMs * 1000) / objects;
    rows.push(
      ...rowsOf(ALIKE_OBJECTS, listing, large),
      growth(`${titleOf(ALIKE_OBJECTS, listing)}: CPU per object`, "µs", perObject),
    );
    if (listing !== "whole") continue;
    rows.push(
      growth("Lookup by key in 50,000", "ns", ({ keyLookupNs }) => keyLookupNs),
      growth("Lookup by index in 50,000", "ns", ({ indexLookupNs }) => indexLookupNs),
    );
  }
  return rows;
}

type Reading = (figures: Figures, objects: number) => number;

async function sampleSyncs(
  bench: Bench,
  server: ReplayServer,
  { kind }: Workload,
  listings: readonly Listing[],
): Promise<Map<Listing, Samples>> {
  const syncs = new Map<Listing, Samples>();
  for (const listing of listings) {
    // client-node asks for one reply, whatever the server can do, so its first samples serve for all.
    const [first] = syncs.values();
    const names = first ? (["kgen", "client-go"] as const) : (["kgen", "client-node", "client-go"] as const);
    syncs.set(listing, {
      ...first,
      ...(await sample(bench, names, "sync", server.kubeconfig(listing), LARGE_CACHE, kind)),
    });
  }
  return syncs;
}

function rowsOf(workload: Workload, listing: Listing, samples: Samples, rssAtMost?: number): Comparison[] {
  const title = titleOf(workload, listing);
  return [
    ...compare(`${title}: CPU`, "s", samples, ({ cpuMs }) => cpuMs / 1000, PEERS),
    ...compare(`${title}: longest stall`, "ms", samples, ({ stallMs }) => stallMs, ["client-node"]),
    ...compare(`${title}: peak RSS`, "MB", samples, ({ peakRssMb }) => peakRssMb, PEERS, {
      "client-go": rssAtMost,
    }),
  ];
}

function titleOf({ title }: Workload, listing: Listing): string {
  return `50,000 ${title}, ${listing}`;
}

/** One round is enough: the heap after a full collection hardly varies. */
async function heap(
  { contenders }: Bench,
  server: ReplayServer,
  { title, kind }: Workload,
  atMost: number | undefined,
): Promise<Comparison[]> {
  const samples = {
    kgen: [await contenders.kgen("heap", server.kubeconfig("streamed"), LARGE_CACHE, kind)],
    "JSON.parse": [await contenders["JSON.parse"]("heap", server.objectsFile)],
  };
  return compare(`50,000 ${title}: heap`, "MB", samples, ({ heapMb }) => heapMb, ["JSON.parse"], {
    "JSON.parse": atMost,
  });
}
