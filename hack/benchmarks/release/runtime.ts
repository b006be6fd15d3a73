import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { contender, type Contender, type Figures } from "../runtime/contenders.js";
import { startClusterWithManor } from "../runtime/real-server.js";
import { serveReplay } from "../runtime/replay-server.js";
import { ALIKE_OBJECTS } from "../runtime/workloads.js";
import { type Comparison, recentNode, ROOT, runToEnd } from "../shared/index.js";
import type { Project } from "./builds.js";
import { comparePairs, type Pairing } from "./pairs.js";

const CPU = { cpuMs: ["CPU", "ms"] } satisfies Record<string, [string, string]>;

/** On alike objects, which are the only ones that the release was measured on. */
export async function runtimeFigures(pairing: Pairing): Promise<Comparison[]> {
  const node = recentNode();
  for (const project of pairing.projects) await generateClient(project);
  const running =
    (...args: Parameters<Contender>) =>
    ({ folder }: Project): Promise<Figures> => {
      const client = pathToFileURL(join(folder, "client/index.js")).href;
      return contender(client, node, "--expose-gc", join(folder, "kgen.js"))(...args);
    };

  const rows: Comparison[] = [];
  {
    // An idle server would still disturb the later measures.
    await using cluster = await startClusterWithManor();
    rows.push(...(await comparePairs(pairing, "2,000 GETs", CPU, running("get", cluster.kubeconfig, 2000))));
  }

  const workload = ALIKE_OBJECTS;
  await using changing = await serveReplay({ workload, objects: 1000, events: 100_000 }, pairing.work);
  const watch = running("watch", changing.kubeconfig("streamed"), 101_000);
  rows.push(...(await comparePairs(pairing, "100,000 watch events", CPU, watch)));

  await using large = await serveReplay({ workload, objects: 50_000, events: 0 }, pairing.work);
  for (const listing of ["streamed", "paged", "whole"] as const) {
    const sync = await comparePairs(
      pairing,
      `Sync of 50,000, ${listing}`,
      {
        ...CPU,
        stallMs: ["longest stall", "ms"],
        peakRssMb: ["peak RSS", "MB"],
        keyLookupNs: ["lookup by key", "ns"],
        indexLookupNs: ["lookup by index", "ns"],
      },
      running("sync", large.kubeconfig(listing), 50_000),
    );
    rows.push(...sync);
  }
  const often = { ...pairing, rounds: pairing.rounds * 10 };
  return [...rows, ...(await comparePairs(often, "Import", { wallMs: ["time", "ms"] }, running("import")))];
}

async function generateClient({ folder, command }: Project): Promise<void> {
  const crds = join(ROOT, "generated-samples/crd/crds");
  runToEnd(process.execPath, [command, "clientset", crds, "-o", "client"], folder);
  await build({
    entryPoints: [join(folder, "client/**/*.ts")],
    outdir: join(folder, "client"),
    format: "esm",
  });
}
