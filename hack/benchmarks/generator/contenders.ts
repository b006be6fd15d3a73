import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { measureProcess, ROOT } from "../shared/index.js";
import type { Workload } from "./workloads.js";

export const PEERS_FOLDER = join(import.meta.dirname, "peers");

type Arguments = (workload: Pick<Workload, "input" | "bundle">, output: string) => string[];

const program = (name: string): string => join(PEERS_FOLDER, "node_modules/.bin", name);

export const KGEN: Arguments = ({ input }, output) => [
  join(ROOT, "dist/kgen.cjs"),
  "clientset",
  input,
  "-o",
  output,
];

export const PEERS: Record<string, Arguments> = {
  "json-schema-to-typescript": ({ bundle }, output) => [
    join(PEERS_FOLDER, "json-schema-to-typescript.js"),
    bundle,
    output,
  ],
  "cdk8s-cli": ({ bundle }, output) => [
    program("cdk8s"),
    "import",
    bundle,
    "-l",
    "typescript",
    "-o",
    output,
    "--no-check-upgrade",
    "--no-save",
  ],
  "kubernetes-fluent-client": ({ bundle }, output) => [
    program("kubernetes-fluent-client"),
    "crd",
    bundle,
    output,
  ],
  "crd-generate": ({ bundle }, output) => [program("crd-generate"), "--input", bundle, "--output", output],
};

const NEED_A_RECENT_NODE = [PEERS["kubernetes-fluent-client"], PEERS["crd-generate"]];

export interface Cost {
  wallMs: number;
  peakMb: number;
  /** Of the TypeScript written, run-time schemas aside. */
  sourceKb: number;
}

export interface Bench {
  /** Runs kgen, and every peer that can run on it. */
  node: string;
  /** For the others. */
  recentNode: string;
  /** Outside the checkout, whose prettier configuration would apply to kgen's output. */
  work: string;
  rounds: number;
}

/** No contender may find a cluster, pay for reading extra certificates, or use a cache of the user's. */
export function environmentOf({ work }: Bench): NodeJS.ProcessEnv {
  const { NODE_EXTRA_CA_CERTS: _, ...inherited } = process.env;
  return { ...inherited, KUBECONFIG: join(work, "no-kubeconfig"), KGEN_CACHE_DIR: join(work, "cache") };
}

/** One whole process, writing into an empty folder. It fails if it outlasts `limitMs`. */
export async function runOnce(
  bench: Bench,
  command: Arguments,
  workload: Workload,
  limitMs = 600_000,
): Promise<Cost> {
  const { work } = bench;
  const node = NEED_A_RECENT_NODE.includes(command) ? bench.recentNode : bench.node;
  const output = join(work, "output");
  rmSync(output, { recursive: true, force: true });
  const preload = ["--require", join(import.meta.dirname, "peak-memory.cjs")];
  const args = [`${limitMs / 1000}`, node, ...preload, ...command(workload, output)];
  const { wallMs, stdout } = await measureProcess("timeout", args, { cwd: work, env: environmentOf(bench) });
  const sourceKb = sourceBytes(output) / 1000;
  if (sourceKb === 0) throw new Error(`${command(workload, output)[0]} wrote nothing:\n${stdout}`);
  return { wallMs, peakMb: Number(/peak-kb (\d+)\n$/.exec(stdout)?.[1]) / 1024, sourceKb };
}

function sourceBytes(folder: string): number {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".ts") && !/(?:^|[\\/])_?schemas(?:\.ts$|[\\/])/.test(path))
    .reduce((sum, path) => sum + statSync(join(folder, path)).size, 0);
}
