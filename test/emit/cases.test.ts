import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { type Example, typedAssignment } from "../support/examples.js";
import { Diagnostics } from "../../src/generator/common/diagnostics.js";
import { readDocuments } from "../../src/generator/sources/documents/read.js";
import { compileSnippets } from "../support/compile.js";
import { generateInScratch, root } from "../support/generate.js";

const cases = join(root, "test/cases");
const names = readdirSync(cases).filter((name) => name !== "README.md");

const verdicts = await Promise.all(
  names.flatMap((name) =>
    (["accept", "reject"] as const).map(async (verdict) => {
      const documents = await readDocuments(join(cases, name, `${verdict}.yaml`), root, new Diagnostics());
      return documents.map(({ value }, index) => ({
        id: `${name} ${verdict} ${index}`,
        verdict,
        value: value as Example,
      }));
    }),
  ),
).then((lists) => lists.flat());

describe.each(["5.9", "7"] as const)("on TypeScript %s", (typescript) => {
  let errors: Record<string, string[]>;
  beforeAll(async () => {
    const { folder } = await generateInScratch({ inputs: ["test/cases/*/crd.yaml"] });
    const snippets = verdicts.map(({ id, value }) => [id, typedAssignment("object", value)]);
    const prelude = 'import type { Kinds } from "./gen/index.js";';
    errors = await compileSnippets(folder, prelude, Object.fromEntries(snippets), { typescript });
  });

  test.each(verdicts)("$id", ({ id, verdict }) => {
    if (verdict === "accept") expect(errors[id]).toEqual([]);
    // Not for want of the kind itself, which would be TS2339.
    else expect(errors[id]?.join()).toMatch(/^TS(?!2339)/);
  });
});

test("every case has objects of both verdicts", () => {
  expect(new Set(verdicts.map(({ id }) => id.replace(/ \d+$/, ""))).size).toBe(names.length * 2);
});

test("awkward kinds and groups are reachable at run time", async () => {
  const { load, messages } = await generateInScratch({ inputs: ["test/cases/*/crd.yaml"] });
  const { Clientset, scheme } = await load();
  const clientset = new Clientset({ request() {} });
  const members = (value: object) => Object.getOwnPropertyNames(Object.getPrototypeOf(value)).slice(1);

  expect(members(clientset)).toEqual(
    expect.arrayContaining([
      "depotEastExampleComV1",
      "depotWestExampleComV1",
      "depotEastV1",
      "_3dDepotV1",
      "versionsV1beta1",
    ]),
  );
  expect(members(clientset)).not.toContain("versionsV1alpha1");
  expect(members(clientset.group("plurals.example.com/v1")).sort()).toEqual([
    "delete",
    "mice",
    "oddities",
    "relays",
    "series",
    "zoneFiles",
  ]);
  expect(scheme.get("plurals.example.com/v1", "Odd-Kind").plural).toBe("oddities");
  expect(scheme.get("plurals.example.com/v1", "Nope")).toBeUndefined();
  expect((await load("globals.example.com/v1/index.ts")).Object).toBe(
    scheme.get("globals.example.com/v1", "Object"),
  );
  expect(messages).toEqual([expect.stringContaining("depotV1() would be ambiguous")]);
});
