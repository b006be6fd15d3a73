import { basename, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { generate } from "../../src/generator/index.js";
import { Diagnostics } from "../../src/generator/common/diagnostics.js";
import { readDocuments } from "../../src/generator/sources/documents/read.js";
import { compile } from "../support/compile.js";
import { hasCorpus, projects } from "../support/corpus.js";
import { type Example, typedAssignment } from "../support/examples.js";
import { scratch, writeFiles } from "../support/generate.js";

/** The server drops a null where the schema does not allow one. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (typeof value !== "object" || value === null) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(fields.map(([key, field]) => [key, withoutNulls(field)]));
}

async function examplesOf(project: string): Promise<Example[]> {
  const diagnostics = new Diagnostics();
  const documents = await readDocuments(join(project, "examples/objects.yaml"), project, diagnostics);
  if (diagnostics.hasErrors) throw new Error(`${project}: ${diagnostics.all[0]?.message}`);
  return documents.map(({ value }) => withoutNulls(value) as Example);
}

async function generateWithExamples(folder: string, chosen: readonly string[]): Promise<number> {
  const inputs = chosen.map((project) => join(project, "crds"));
  await generate({ inputs, output: join(folder, "gen"), format: false });
  const examples = (await Promise.all(chosen.map(examplesOf))).flat();
  const statements = examples.map((example, index) => typedAssignment(`example${index}`, example));
  writeFiles(folder, {
    "examples.ts": `import type { Kinds } from "./gen/index.js";\n${statements.join("")}`,
  });
  return examples.length;
}

describe.skipIf(!hasCorpus)("each project alone, and all together, with their examples", () => {
  let folder: string;
  beforeAll(async () => {
    folder = scratch();
    for (const project of projects) await generateWithExamples(join(folder, basename(project)), [project]);
    expect(await generateWithExamples(join(folder, "together"), projects)).toBeGreaterThan(0);
  });

  test.each([
    ["7", "nodenext"],
    ["7", "bundler"],
    ["5.9", "nodenext"],
    ["5.9", "bundler"],
  ] as const)("compile with TypeScript %s and %s", async (typescript, resolution) => {
    expect(await compile(folder, { typescript, resolution })).toEqual([]);
  });
});
