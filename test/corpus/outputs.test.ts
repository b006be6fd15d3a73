// What `kgen jsonschema` and `kgen docs` write for published CRDs.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Ajv, type ValidateFunction } from "ajv";
import { load } from "js-yaml";
import { beforeAll, describe, expect, test } from "vitest";
import type { JsonObject } from "../../src/core/index.js";
import { generate } from "../../src/generator/index.js";
import { NEWEST_KUBERNETES, validatorFor } from "../../src/schema/index.js";
import { type Corpus, type Example, hasCorpus, loadCorpus, nameOf } from "../support/corpus.js";
import { Folder } from "../support/folder.js";
import { scratch } from "../support/generate.js";
import { buildGoProgram } from "../support/go.js";

describe.skipIf(!hasCorpus)("the corpus", () => {
  let corpus: Corpus;
  let folder: Folder;
  /** Each example that the validator takes as it is, and a copy of it with a misspelt field. */
  let cases: (Example & { isValid: boolean })[];

  beforeAll(async () => {
    corpus = await loadCorpus(NEWEST_KUBERNETES);
    folder = new Folder(scratch());
    const { inputs, examples } = corpus;
    const config = {
      format: false,
      docs: [{ inputs, output: "docs" }],
      jsonschema: [{ inputs, output: "schemas" }],
    };
    await generate({ config, cwd: folder.path });
    cases = examples
      .flatMap((example) => {
        const spec = { ...(example.object["spec"] as JsonObject), misspelt: 1 };
        return [example, { ...example, object: { ...example.object, spec } }];
      })
      .map((example) => ({
        ...example,
        isValid: validatorFor(example.schema)(example.object, { faultyStatus: "refuse" }).valid,
      }));
    expect(cases.filter(({ isValid }) => isValid).length).toBeGreaterThan(examples.length * 0.9);
    expect(cases.filter(({ isValid }) => !isValid).length).toBeGreaterThan(examples.length * 0.9);
  });

  const disagreements = (verdicts: boolean[]): string[] =>
    cases
      .filter(({ isValid }, index) => verdicts[index] !== isValid)
      .map(({ object, isValid }) => `${nameOf(object)} ${isValid}`);

  test("ajv gives the validators' verdicts", () => {
    const ajv = new Ajv({ strictTypes: false, validateFormats: false, code: { optimize: false } });
    const checks = new Map<string, ValidateFunction>();
    const verdicts = cases.map(({ object, kind: { group, kind, version } }) => {
      const file = `schemas/${group}/${kind.toLowerCase()}_${version}.json`;
      if (!checks.has(file)) checks.set(file, ajv.compile(JSON.parse(folder.read(file)) as object));
      return checks.get(file)!(object);
    });
    expect(disagreements(verdicts)).toEqual([]);
  });

  test("so does kubeconform", async () => {
    const program = join(folder.path, "kubeconform");
    await buildGoProgram(
      join(import.meta.dirname, "kubeconform"),
      "github.com/yannh/kubeconform/cmd/kubeconform",
      program,
    );
    folder.write(Object.fromEntries(cases.map(({ object }, index) => [`objects/${index}.json`, object])));
    const location = "schemas/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json";
    const { stdout } = await folder.attempt(
      program,
      "-schema-location",
      location,
      "-verbose",
      "-output",
      "json",
      "objects",
    );
    const { resources } = JSON.parse(stdout) as { resources: { filename: string; status: string }[] };
    const statuses = new Map(resources.map(({ filename, status }) => [filename, status]));
    expect(new Set(statuses.values())).toEqual(new Set(["statusValid", "statusInvalid"]));
    expect(
      disagreements(cases.map((_, index) => statuses.get(`objects/${index}.json`) === "statusValid")),
    ).toEqual([]);
  });

  test("every page is one that GitHub renders, and has a valid example", () => {
    const pages = readdirSync(join(folder.path, "docs"), { recursive: true, encoding: "utf8" });
    expect(pages.filter((page) => page.endsWith(".md"))).toHaveLength(corpus.schemas.length + 1);
    for (const schema of corpus.schemas) {
      const { group, kind, version } = schema.descriptor;
      const page = folder.read(`docs/${group}/${kind.toLowerCase()}_${version}.md`);
      expect(Buffer.byteLength(page)).toBeLessThan(500_000);
      expect(validatorFor(schema)(load(/```yaml\n([^]*?)```/.exec(page)![1]!)).faults, kind).toEqual([]);
    }
  });
});
