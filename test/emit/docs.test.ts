import { posix } from "node:path";
import { load } from "js-yaml";
import { marked } from "marked";
import { expect, test } from "vitest";
import { shortMatch } from "../../src/generator/common/short-match.js";
import { project } from "../build/project.js";
import { crdFor, integer, object, text, withSpec } from "../support/crds.js";

const PAGE = "test.example.com/thing_v1.md";

async function docsOf(schema: object, format = false) {
  const app = project({ "crd.json": JSON.stringify(crdFor(schema)) });
  await app.run({ config: { docs: [{ inputs: ["crd.json"], output: "out", format }] } });
  return app.snapshot("out");
}

const render = (markdown: string) => (marked.parse(markdown) as string).replace(/<!--.*?-->/gs, "");
const tagsIn = (html: string) => html.match(/<(?!\/|code|br)[^>]*>/g);
const textIn = (html: string) =>
  html
    .replace(/<[^>]*>/g, "")
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replaceAll("&quot;", '"')
    .replaceAll("&#39;", "'")
    .replaceAll("&amp;", "&");
const exampleIn = (page: string) => load(/```yaml\n([^]*?)```/.exec(page)![1]!) as { spec?: unknown };

test("a field shows its type, default, bounds, values, rules and deprecation", async () => {
  const size = { ...integer, default: 1, minimum: 0, maximum: 9, exclusiveMaximum: true };
  const tags = { type: "array", maxItems: 3, items: { ...text, enum: ["a", "b"] } };
  const old = { ...text, nullable: true, description: "Was used.\n\nDeprecated: use size." };
  const rules = [{ rule: "self.size > 0", message: "too small" }];
  const files = await docsOf(
    withSpec({ size, tags, old }, { required: ["size", "tags"], "x-kubernetes-validations": rules }),
  );
  expect(files[PAGE]).toContain("- Rule: too small<br>`self.size > 0`");
  expect(files[PAGE]!.split("In [Thing](#fields).\n")[1]).toBe(`
- **\`old\`** · string or null · **deprecated**

  Was used.

  Deprecated: use size.

- **\`size\`** · integer

  - Default: \`1\`
  - Minimum: 0
  - Less than: 9

- **\`tags\`** · list of string · _required_

  - Items: at most 3
  - Each item:
    - Values: \`"a"\`, \`"b"\`
`);
  expect(files["README.md"]).toContain(`[v1](${PAGE})`);
});

test("Kubernetes' own types are linked, and equal objects share a section", async () => {
  const toleration = object({
    effect: text,
    key: text,
    operator: text,
    tolerationSeconds: integer,
    value: text,
  });
  const [a, b, c] = [object({ x: text }), object({ x: text }, { description: "B" }), object({ x: integer })];
  const page = (await docsOf(withSpec({ a, b, c, tolerations: { type: "array", items: toleration } })))[
    PAGE
  ]!;
  expect(page).toMatch(/list of \[Toleration\]\(https:\/\/kubernetes\.io\/.*#toleration-v1-core\)/);
  expect(page.match(/^### .*/gm)).toEqual(["### `spec`", "### `spec.a`", "### `spec.c`"]);
  expect(page).toContain("**`b`** · [object](#speca)");
});

test("a recursive type links to its own section", async () => {
  const app = project({
    "go.mod": "module example.com/m",
    "v1/types.go":
      '// +groupName=a.example.com\npackage v1\n// +genclient\ntype Tree struct{ Root Node `json:"root"` }\ntype Node struct{ Next *Node `json:"next"`; Nodes []Node `json:"nodes,omitempty"` }',
  });
  await app.run({ config: { docs: [{ inputs: ["v1"], output: "out" }] } });
  expect(app.read("out/a.example.com/tree_v1.md")).toContain("**`nodes`** · list of [object](#root)");
});

const MARKUP = [
  "<img src=x> <!-- a --> &amp; *b* _c_ ~~d~~ `e` ![f](g) [^h] a|b \\| \\",
  "see https://example.com/a_b|c, www.example.com, (me@example.com) `$(A)$(B)` :smile: $x$",
  ..."# a,- a,+ a,1. a,1) a,> a,---,===,```,~~~,[a]: b,[ ] a,| a |".split(","),
];

test.each([false, true])("a CRD's text stays text (prettier: %s)", async (format) => {
  const schemaWith = (words: string[]) => {
    const field = (word: string) => ({
      ...text,
      description: word,
      enum: [word],
      "x-kubernetes-validations": [{ rule: "true", message: word }],
    });
    const fields = words.map((word, index) => [
      `${index + 10}${word}`,
      object({ a: field(word) }, { description: word }),
    ]);
    return { ...withSpec(Object.fromEntries(fields)), description: words.join("\n\n") };
  };
  const files = await docsOf(schemaWith(MARKUP), format);
  const plain = await docsOf(schemaWith(MARKUP.map((_, index) => `word${index}`)), format);
  const structure = (page: string) => tagsIn(render(page))!.map((tag) => tag.replace(/"#.*"/, ""));
  for (const page of [PAGE, "README.md"]) expect(structure(files[page]!)).toEqual(structure(plain[page]!));
  const lines = textIn(render(files[PAGE]!)).split("\n");
  for (const word of MARKUP)
    expect(lines.filter((line) => line === word).length, word).toBeGreaterThanOrEqual(3);
  expect(textIn(render(files["README.md"]!))).toContain(MARKUP[0]);
});

test("a page past GitHub's limit is split, and every link leads to its heading", async () => {
  const fields = Array.from({ length: 30 }, (_, index) => [
    `${index % 2 ? "f" : "F"}${Math.floor(index / 2)}`,
    object({ a: { ...text, description: `${index} ${"wörd ".repeat(6000)}` } }),
  ]);
  const files = await docsOf(withSpec(Object.fromEntries(fields)));
  const pages = Object.entries(files).filter(([path]) => path.includes("thing"));
  expect(pages).toHaveLength(3);
  for (const [, page] of pages) expect(Buffer.byteLength(page)).toBeLessThan(500_000);
  const links = [...files[PAGE]!.matchAll(/\*\*`(f\d+)`\*\* · \[object\]\((.*)#(.*)\)/gi)];
  expect(links).toHaveLength(30);
  for (const [, name, file, anchor] of links) {
    const page = files[file ? posix.join("test.example.com", file) : PAGE]!;
    const alike = page.match(new RegExp(`^### \`spec\\.${name}\`$`, "gim"))!;
    const index = alike.indexOf(`### \`spec.${name}\``);
    expect(anchor).toBe(`spec${name!.toLowerCase()}${index === 0 ? "" : `-${index}`}`);
  }
});

const rule = (source: string) => ({ "x-kubernetes-validations": [{ rule: source }] });

test.each<[string, object, unknown]>([
  [
    "only what has no default",
    object(
      { a: { ...text, default: "x" }, b: { ...integer, minimum: 5 }, c: text },
      { required: ["a", "b"] },
    ),
    { b: 5 },
  ],
  [
    "a pattern",
    object({ a: { ...text, pattern: "^arn:[a-z]{2}-\\d+(x|y)?$" } }, { required: ["a"] }),
    { a: "arn:aa-1" },
  ],
  ["a rule", object({ a: text, b: text, c: text }, rule("has(self.b) != has(self.c)")), { b: "sample" }],
  [
    "a rule on a value",
    object({ a: { ...text, enum: ["x", "y"] } }, { required: ["a"], ...rule("self.a == 'y'") }),
    { a: "y" },
  ],
  [
    "a least number of entries",
    { type: "object", additionalProperties: integer, minProperties: 1 },
    { key1: 1 },
  ],
  ["distinct items", { type: "array", items: integer, minItems: 2, "x-kubernetes-list-type": "set" }, [1, 2]],
])("the example meets %s", async (_, spec, expected) => {
  const page = (await docsOf(object({ spec }, { required: ["spec"] })))[PAGE]!;
  expect(page).toContain("The smallest valid object");
  expect(exampleIn(page).spec).toEqual(expected);
});

test("an example that is not valid says so", async () => {
  const spec = object({ a: text }, { required: ["a"], ...rule("self.a == 'open sesame'") });
  const page = (await docsOf(object({ spec }, { required: ["spec"] })))[PAGE]!;
  expect(page).toMatch(/not yet valid[^]*- `spec`: .*open sesame/);
});

test.each([
  ["^(?:ab|c)+[^a-z]\\.\\d{2,3}?$", "abA.11"],
  ["^(?P<x>[[:upper:]]){2}/.*$", "AA/"],
  ["(?i)^a$", "a"],
])("a short match of %s is %s", (pattern, match) => {
  expect(shortMatch(pattern)).toBe(match);
});
