import { existsSync, readdirSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { type Comparison, formatTable, isMissed } from "./comparison.js";
import { ROOT, runToEnd } from "./tools.js";

export interface SuiteOptions {
  /** How many times to take each measure, if the command line says. */
  rounds: number | undefined;
}

/** What `hack/benchmarks/<suite>/run.ts` exports. Progress goes to stderr, so that stdout is only tables. */
interface Suite {
  run(options: SuiteOptions): Promise<Comparison[]>;
}

const SUITES = join(ROOT, "hack/benchmarks");

async function main(): Promise<void> {
  const known = readdirSync(SUITES).filter((name) => existsSync(join(SUITES, name, "run.ts")));
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { rounds: { type: "string" }, help: { type: "boolean", short: "h" } },
  });
  const usage = `Usage: hack/bench [${known.join("|")}]... [--rounds N]`;
  if (values.help) return console.log(usage);
  const unknown = positionals.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`there is no suite named "${unknown}"\n${usage}`);
  if (values.rounds !== undefined && !/^[1-9]\d*$/.test(values.rounds)) {
    throw new Error(`--rounds takes a positive integer, not "${values.rounds}"`);
  }

  runToEnd(process.execPath, ["hack/ensure-built.js"], ROOT);
  console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, load ${loadavg()[0]?.toFixed(1)}`);
  for (const name of positionals.length > 0 ? positionals : known) {
    const suite = (await import(pathToFileURL(join(SUITES, name, "run.ts")).href)) as Suite;
    const comparisons = await suite.run({
      rounds: values.rounds === undefined ? undefined : Number(values.rounds),
    });
    console.log(`\n## ${name}\n\n${formatTable(comparisons)}`);
    if (comparisons.some(isMissed)) process.exitCode = 1;
  }
}

try {
  await main();
} catch (error) {
  console.error(`bench: ${(error as Error).message}`);
  process.exitCode = 2;
}
