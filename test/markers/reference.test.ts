import { readFileSync } from "node:fs";
import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { markerReference } from "../../hack/marker-reference.js";
import { type MarkerDefinition, SPELLINGS } from "../../src/generator/sources/markers/table.js";
import { root } from "../support/generate.js";

test("docs/markers.md is written from the table (run with --update to rewrite it)", async () => {
  const filepath = join(root, "docs/markers.md");
  const page = await format(markerReference(), { ...(await resolveConfig(filepath)), filepath });
  await expect(page).toMatchFileSnapshot(filepath);
});

test("the packages that are compared with controller-gen use every marker and every argument", () => {
  const lines = globSync("test/oracle/fixtures/same/**/*.go", { cwd: root, absolute: true })
    .flatMap((file) => readFileSync(file, "utf8").split("\n"))
    .map((line) => line.replace(/^\s*\/\/ ?/, ""));
  const unused = (name: string, { arguments: named = {} }: MarkerDefinition) => {
    const uses = lines.filter((line) => line === `+${name}` || new RegExp(`^\\+${name}(:\\w*)?=`).test(line));
    const missing = Object.keys(named).filter(
      (key) => !uses.some((line) => new RegExp(`[:,]${key}=`).test(line)),
    );
    // The arguments of an `items:` marker are its twin's.
    return uses.length === 0
      ? [name]
      : name.includes(":items:")
        ? []
        : missing.map((key) => `${name}:${key}`);
  };
  expect([...SPELLINGS].flatMap(([name, { definition }]) => unused(name, definition))).toEqual([]);
});
