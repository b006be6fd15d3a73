import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { startTestCluster } from "../../../src/testing/cluster/test-cluster.js";
import {
  buildGoPeer,
  type Comparison,
  median,
  recentNode,
  ROOT,
  type SuiteOptions,
  takeTurns,
} from "../shared/index.js";
import { converge, type Cost, MANORS, type Operator } from "./converge.js";

const HERE = join(ROOT, "hack/benchmarks/operator");
const SAMPLE = join(ROOT, "generated-samples/operator");

/** The Manor operator against the same one on controller-runtime, on a real server. */
export async function run({ rounds = 3 }: SuiteOptions): Promise<Comparison[]> {
  // Inside the package, where the sample finds kgen.
  mkdirSync(join(ROOT, ".tmp"), { recursive: true });
  const scratch = mkdtempSync(join(ROOT, ".tmp/bench-"));
  try {
    const own = await kgenOperator(scratch);
    const peer = {
      command: buildGoPeer(join(HERE, "peers/controller-runtime"), "manor-operator"),
      args: [],
      env: {},
    };
    await using cluster = await startTestCluster({ crds: join(SAMPLE, "config/crd") });
    const turn = (name: string, operator: Operator) => (): Promise<Cost> => {
      console.error(`operator: ${name}`);
      return converge(cluster, operator);
    };
    const costs = await takeTurns(rounds, { own: turn("kgen", own), peer: turn("controller-runtime", peer) });
    const row = (
      measure: string,
      unit: string,
      pick: (cost: Cost) => number,
      atMost: number,
    ): Comparison => ({
      measure: `${measure} until ${MANORS.toLocaleString("en-US")} Manors converge`,
      unit,
      kgen: median(costs.own.map(pick)),
      peer: "controller-runtime",
      peerValue: median(costs.peer.map(pick)),
      atMost,
    });
    return [
      row("CPU", "s", ({ cpuMs }) => cpuMs / 1000, 1.2),
      row("Requests", "", ({ requests }) => requests, 1),
    ];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Compiled file by file, as tsc would. The environment is otherwise empty, so it has no NODE_EXTRA_CA_CERTS. */
async function kgenOperator(outdir: string): Promise<Operator> {
  const entryPoints = ["gen/**/*.ts", "src/**/*.ts"].map((pattern) => join(SAMPLE, pattern));
  await build({ entryPoints, outdir, outbase: SAMPLE, format: "esm" });
  const env = {
    PATH: process.env["PATH"],
    MANOR_CONTROLLER: pathToFileURL(join(outdir, "src/manor-controller.js")).href,
  };
  return { command: recentNode(), args: [join(HERE, "programs/kgen.js")], env };
}
