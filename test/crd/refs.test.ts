import { dump } from "js-yaml";
import { expect, test } from "vitest";
import { crdFor, object, text, withSpec } from "../support/crds.js";
import { emit, scratch } from "../support/generate.js";

const target = object({ found: text });
const names = ["a b", "é", "100%", "a~b", "a/b", "a\\b", "$id"];
const definitions = {
  ...Object.fromEntries(names.map((name) => [name, target])),
  chain: { $ref: "#/definitions/é" },
  list: [target],
  word: "x",
  unused: { $ref: "broken.yaml" },
};
const others = {
  "common.yaml": dump({ target, up: { $ref: "#/target" }, bad: object({ a: { $ref: "#/nope" } }) }),
  "my parts/100% [é].json": JSON.stringify({ up: { $ref: "../common.yaml#/up" } }),
  "whole.yaml": "type: object\nproperties:\n  found: {type: string, nullable: no}\n",
  "broken.yaml": "a: [\n",
};

function read($ref: string) {
  const crd = dump(crdFor({ ...withSpec({ field: { $ref } }), definitions }), { noRefs: true });
  return emit({ cwd: scratch({ "crd.yaml": crd, ...others }), inputs: ["crd.yaml"] });
}

test.each([
  ...["a b", "a%20b", "%C3%A9", "100%", "a~0b", "a~1b", "a\\b", "$id", "chain", "list/0"].map(
    (pointer) => `#/definitions/${pointer}`,
  ),
  "common.yaml#/target",
  "my parts/100% [é].json#/up",
  "whole.yaml",
])("follows %s", async (ref) => {
  const { model, messages } = await read(ref);
  expect(messages).toEqual([]);
  expect(model.kinds[0]?.schema.properties?.["spec"]?.properties?.["field"]).toMatchObject(target);
});

test.each([
  ["#/constructor", /^crd.yaml:23: error: .*points at nothing/],
  ["#definitions", /^crd.yaml:23: error: .*points at nothing/],
  ["#/definitions/word", /^crd.yaml:\d\d: error: .*definitions.word must be a map/],
  ["common.yaml#/bad", /^common.yaml:12: error: \$ref "#\/nope" points at nothing/],
  ["absent.yaml#/a", /^crd.yaml:23: error: \$ref "absent.yaml" cannot be read/],
  ["my parts", /^crd.yaml:23: error: .* cannot be read/],
  ["C:/schemas/common.yaml", /^crd.yaml:23: error: .* cannot be read/],
  ["broken.yaml", /^broken.yaml:2: error: invalid YAML/],
])("reports %s", async (ref, message) => {
  expect((await read(ref)).messages[0]).toMatch(message);
});
