// One Go package through kgen, and through the four generators that it stands in for.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  buildGoPeer,
  type Comparison,
  measureProcess,
  median,
  type ProcessCost,
  ROOT,
  type SuiteOptions,
  takeTurns,
} from "../shared/index.js";
import { FILES } from "./package.js";

const TOOLS = join(ROOT, "test/oracle");
/** Inside that module, so that the peers can resolve the package's imports. */
const WORK = join(TOOLS, ".tmp/bench");
const WORK_PATH = "kgen/test/oracle/.tmp/bench";
const PACKAGE = `${WORK_PATH}/apis/bench/v1`;
const FOLDER = join(WORK, "apis/bench/v1");
const OUTPUT = join(WORK, "out");

const into = (name: string): string[] => [
  `--output-dir=${join(OUTPUT, name)}`,
  `--output-pkg=${WORK_PATH}/out/${name}`,
];

const PEERS = {
  "deepcopy-gen": ["--output-file=zz_generated.deepcopy.go", PACKAGE],
  "client-gen": [
    ...into("clientset"),
    "--clientset-name=versioned",
    `--input-base=${WORK_PATH}/apis`,
    "--input=bench/v1",
  ],
  "lister-gen": [...into("listers"), PACKAGE],
  "informer-gen": [
    ...into("informers"),
    `--versioned-clientset-package=${WORK_PATH}/out/clientset/versioned`,
    `--listers-package=${WORK_PATH}/out/listers`,
    PACKAGE,
  ],
};

// Extra certificates can add a tenth of a second to each start of Node.
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

export async function run({ rounds = 3 }: SuiteOptions): Promise<Comparison[]> {
  const peers = Object.entries(PEERS).map(([name, args]) => ({
    program: buildGoPeer(TOOLS, name, `k8s.io/code-generator/cmd/${name}`),
    args,
  }));
  const contenders = {
    kgen: async (): Promise<ProcessCost[]> => {
      reset();
      const cost = await measureProcess(
        process.execPath,
        [join(ROOT, "dist/kgen.cjs"), "clientset", FOLDER, "-o", OUTPUT],
        { env },
      );
      expectWritten("bench.example.com/v1/orchards.ts");
      return [cost];
    },
    peers: async (): Promise<ProcessCost[]> => {
      reset();
      const costs: ProcessCost[] = [];
      for (const { program, args } of peers)
        costs.push(await measureProcess(program, args, { cwd: TOOLS, env }));
      expectWritten(
        "clientset/versioned/typed/bench/v1/orchard.go",
        "listers/bench/v1/orchard.go",
        "informers/externalversions/bench/v1/orchard.go",
      );
      return costs;
    },
  };
  try {
    // Untimed: it fills Go's caches.
    await takeTurns(1, contenders);
    const samples = await takeTurns(rounds, contenders);
    const kilobytes = Math.round(Object.values(FILES).join("").length / 1000);
    const compare = (what: string, part: "wallMs" | "cpuMs"): Comparison => {
      const total = (costs: ProcessCost[]): number => costs.reduce((sum, cost) => sum + cost[part], 0);
      return {
        measure: `One ${kilobytes} kB Go package, ${what}`,
        unit: "ms",
        kgen: median(samples.kgen.map(total)),
        peer: Object.keys(PEERS).join(" + "),
        peerValue: median(samples.peers.map(total)),
      };
    };
    return [compare("wall time", "wallMs"), compare("CPU time", "cpuMs")];
  } finally {
    rmSync(WORK, { recursive: true, force: true });
  }
}

function reset(): void {
  rmSync(WORK, { recursive: true, force: true });
  mkdirSync(FOLDER, { recursive: true });
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(FOLDER, name), text);
}

/** A generator that finds nothing to do also exits with 0, and quickly. */
function expectWritten(...files: string[]): void {
  const missing = files.find((file) => !existsSync(join(OUTPUT, file)));
  if (missing !== undefined) throw new Error(`${missing} was not generated`);
}
