import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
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
  // Inside the package, whose type is module.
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

/** Bundled, as a scaffolded operator is. The environment is otherwise empty, so it has no NODE_EXTRA_CA_CERTS. */
async function kgenOperator(dir: string): Promise<Operator> {
  await build({
    input: join(HERE, "programs/kgen.js"),
    platform: "node",
    // The built package, and not the source that tsconfig.json names.
    tsconfig: false,
    output: { dir, strictExecutionOrder: true, keepNames: true },
  });
  return { command: recentNode(), args: [join(dir, "kgen.js")], env: { PATH: process.env["PATH"] } };
}
