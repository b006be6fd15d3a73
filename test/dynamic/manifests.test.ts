import { inspect } from "node:util";
import { getBigInt, parseManifests, stringifyJson } from "kgen/runtime";
import { expect, test } from "vitest";
import { Diagnostics, formatDiagnostic } from "../../src/generator/common/diagnostics.js";
import { BlockYamlReader } from "../../src/generator/sources/documents/block-yaml.js";
import { documentsIn } from "../../src/generator/sources/documents/read.js";

const HEAD = "apiVersion: v1\nkind: Thing\n";
const dataOf = (text: string) => parseManifests(`${HEAD}data: ${text}\n`)[0]!.data as Record<string, any>;

function errorOf(text: string) {
  try {
    parseManifests(text);
  } catch (error) {
    return error as Error;
  }
  throw new Error("the text was read");
}

function read(text: string, path?: string, reader?: BlockYamlReader) {
  const diagnostics = new Diagnostics();
  const documents = documentsIn(Buffer.from(text), { name: "a.yaml", path }, diagnostics, reader);
  return { values: documents.map(({ value }) => value), messages: diagnostics.all.map(formatDiagnostic) };
}

test("scalars mean what they mean to kubectl", () => {
  expect(dataOf("[0400, 0x1f, 1_000, yes, off, ~, 2031-05-06, 1:30, '0400', !!binary aGk=]")).toEqual([
    256,
    31,
    1000,
    true,
    false,
    null,
    "2031-05-06",
    "1:30",
    "0400",
    "hi",
  ]);
});

test("large integers keep their digits, however they are spelt", () => {
  expect(stringifyJson(dataOf("[9007199254740993, -9_007_199_254_740_993, 0x20000000000001, 1e18]"))).toBe(
    "[9007199254740993,-9007199254740993,9007199254740993,1000000000000000000]",
  );
  const json = '{"apiVersion":"v1","kind":"Thing","size":9007199254740993}';
  expect(getBigInt(parseManifests(json)[0]!, "size")).toBe(9007199254740993n);
  expect(stringifyJson(read("size: 9007199254740993\n").values)).toBe('[{"size":9007199254740993}]');
});

test("lists are opened, and empty documents dropped", () => {
  const text = `# nothing\n---\n${HEAD}---\n---\napiVersion: v1\nkind: PodList\nitems: [{}, null]\n`;
  expect(parseManifests(text)).toEqual([
    { apiVersion: "v1", kind: "Thing" },
    { apiVersion: "v1", kind: "Pod" },
  ]);
  expect(parseManifests("")).toEqual([]);
});

test("a file gives the same objects however it was saved, or names the line that is not text", () => {
  const text = `${HEAD}note: |\n  Thé\n---\n${HEAD}`;
  const saved = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  for (const each of [
    saved,
    text.replaceAll("\n", "\r"),
    Buffer.from(saved),
    Buffer.from(saved, "utf16le"),
  ]) {
    expect(parseManifests(each)).toEqual(parseManifests(text));
  }
  expect(() => parseManifests(Buffer.from(text, "latin1"))).toThrow(/:4: this line is not valid UTF-8/);
});

test("what an alias repeats can be changed in one place alone", () => {
  const data = dataOf("{ a: &shared { size: 1 }, b: *shared }");
  data.a.size = 2;
  expect(data.b).toEqual({ size: 1 });
});

test.each([
  [`${HEAD}---\nkind: Thing\n`, /:4: the object needs apiVersion/],
  ["just words", /:1: this is not an object/],
  [HEAD + HEAD, /:3: the document has a second "apiVersion"/],
  [`${HEAD}data:\n  a: 1\n  b: 1\n  a: 2\n`, /:6: "a" appears twice with different values/],
  [`${HEAD}name: {{ .Values.name }}\n`, /:3: this is an unrendered Helm or Go template/],
])("refuses %j", (text, message) => {
  expect(errorOf(text).message).toMatch(message);
});

test("a key may be repeated with the same value", () => {
  expect(dataOf("{ a: [1], a: [1] }")).toEqual({ a: [1] });
});

test("a repeated key is only a warning where the user cannot correct it", () => {
  const text = "data: { a: 1, a: 2 }";
  expect(read(text, "/a.yaml").messages).toEqual([expect.stringContaining("error:")]);
  expect(read(text)).toEqual({
    values: [{ data: { a: 2 } }],
    messages: [expect.stringContaining("warning:")],
  });
});

test.each([
  "*hunter2",
  "!hunter2! x",
  "!hunter2^ x",
  "!<hunter2%zz> x",
  '"hunter2',
  "@hunter2",
  "!!binary hunter2!",
])("a syntax error at %s does not show it", (password) => {
  const text = `apiVersion: v1\nkind: Secret\nstringData:\n  password: ${password}\n`;
  const { messages } = read(text);
  expect(messages).toHaveLength(1);
  expect(inspect([errorOf(text), messages], { depth: Infinity, showHidden: true })).not.toContain("hunter");
});

test("the limit on aliases holds for all the documents of a run together", () => {
  const level = (n: number): string => (n === 0 ? "&l0 [1]" : `&l${n} [${level(n - 1)}, *l${n - 1}]`);
  const document = `---\n${HEAD}data: ${level(16)}\n`;
  const reader = new BlockYamlReader();
  const files = [document, document, document.repeat(100)].map((text) => read(text, undefined, reader));
  expect(files.map(({ values }) => values.length)).toEqual([1, 1, 0]);
  expect(files.flatMap(({ messages }) => messages)).toEqual([
    expect.stringMatching(/^a.yaml:1: error: .*500,000 values, with those of the documents before it/),
  ]);
  expect(errorOf(document.repeat(3)).message).toMatch(/:9: .*aliases expand/);
});
