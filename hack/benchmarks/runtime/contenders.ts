import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { buildGoPeer, installNodePeers, measureProcess, recentNode, ROOT } from "../shared/index.js";

type Scenario = "import" | "get" | "watch" | "sync" | "heap" | "updates" | "shard";

/** What a program prints. Each scenario has only some of them. */
export type Figures = Record<
  | "cpuMs"
  | "wallMs"
  | "stallMs"
  | "peakRssMb"
  | "heapMb"
  | "earlyHeapMb"
  | "keyLookupNs"
  | "indexLookupNs"
  | "objects",
  number
>;

/** `input` is a kubeconfig, or for `JSON.parse` a file of objects. `count` is of objects, requests or shards. */
export type Contender = (
  scenario: Scenario,
  input?: string,
  count?: number,
  kind?: string,
) => Promise<Figures>;

export interface Contenders {
  kgen: Contender;
  "client-node": Contender;
  "client-go": Contender;
  "JSON.parse": Contender;
}

/** Installs and builds the programs. kgen runs on this Node, and client-node needs a recent one. */
export async function prepareContenders(scratch: string): Promise<Contenders> {
  const here = join(ROOT, "hack/benchmarks/runtime");
  const node = process.execPath;
  installNodePeers(join(here, "peers/client-node"));
  const go = buildGoPeer(here, "runtime-client-go", "./peers/client-go");
  // File by file, as tsc would, so that importing the client costs what it costs its users.
  const outdir = join(scratch, "gen");
  await build({ entryPoints: [join(ROOT, "generated-samples/crd/gen/**/*.ts")], outdir, format: "esm" });
  const client = pathToFileURL(join(outdir, "index.js")).href;
  return {
    kgen: contender(client, node, "--expose-gc", join(here, "programs/kgen.js")),
    "client-node": contender(client, recentNode(), join(here, "peers/client-node/main.js")),
    "client-go": contender(client, go),
    "JSON.parse": contender(client, node, "--expose-gc", join(here, "programs/json-parse.js")),
  };
}

/** `client` is the URL of the generated clientset. */
function contender(client: string, command: string, ...args: string[]): Contender {
  // Nothing else is passed on: NODE_EXTRA_CA_CERTS alone can add a tenth of a second to Node's start.
  const env = { PATH: process.env["PATH"], GENERATED_CLIENT: client };
  return async (scenario, input = "", count = 0, kind = "Manor") => {
    const { stdout } = await measureProcess(command, [...args, scenario, input, String(count), kind], {
      env,
    });
    return JSON.parse(stdout) as Figures;
  };
}
