// This checkout beside the last release, on the inputs that the release's manual used.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Comparison, SuiteOptions } from "../shared/index.js";
import { installBoth } from "./builds.js";
import { generatorFigures } from "./generator.js";
import { runtimeFigures } from "./runtime.js";

export async function run({ rounds = 30 }: SuiteOptions): Promise<Comparison[]> {
  const work = mkdtempSync(join(tmpdir(), "kgen-bench-"));
  try {
    const pairing = { projects: installBoth(work), rounds, work };
    return [...(await runtimeFigures(pairing)), ...(await generatorFigures(pairing))];
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
