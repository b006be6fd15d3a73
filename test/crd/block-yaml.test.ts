import fc from "fast-check";
import jsYaml, { dump } from "js-yaml";
import { expect, test } from "vitest";
import { BlockYamlReader } from "../../src/generator/sources/documents/block-yaml.js";
import { parseYaml } from "../../src/runtime/yaml/load.js";

const numRuns = Number(process.env.RUNS ?? 1500);
const piece = fc.constantFrom(
  ..." |  |\n|\n\n|\t|#| #|: |:|- |-|'|\"|\\|a|word |some longer words |é|1|yes|{}|[]|||>|~".split("|"),
  "|",
);
const words = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(""));
const key = fc.constantFrom("a", "b", "c", "y", "1", "-X", "a.b/c", "$ref", "two words");
const { mapping } = fc.letrec<{ value: unknown; mapping: object }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    words,
    fc.constantFrom(1, 0.5, true, null),
    fc.array(tie("value"), { maxLength: 3 }),
    tie("mapping"),
  ),
  mapping: fc.dictionary(key, tie("value"), { minKeys: 1, maxKeys: 3, noNullPrototype: true }),
}));
const style = fc.record({
  indent: fc.constantFrom(2, 4),
  noArrayIndent: fc.boolean(),
  lineWidth: fc.constant(-1),
  quotingType: fc.constantFrom("'" as const, '"' as const),
  noRefs: fc.constant(true),
});
const document = fc
  .tuple(mapping, style)
  .map(([value, options]) => dump({ first: { value }, second: { value } }, options));
const edit = fc.tuple(
  fc.nat(),
  fc.nat(2),
  fc.oneof(
    piece,
    fc.nat(8).map((spaces) => `\n${" ".repeat(spaces)}`),
    fc.constant("\\\n  "),
  ),
);

test("the shortcut gives js-yaml's result, or none, on documents and their corruptions", () => {
  // One reader, so that blocks are also shared between documents that differ slightly.
  const reader = new BlockYamlReader();
  let answered = 0;
  const property = fc.property(document, fc.array(edit, { maxLength: 4 }), (original, edits) => {
    let text = original;
    for (const [place, removed, inserted] of [[0, 0, ""] as const, ...edits]) {
      const at = place % text.length;
      text = text.slice(0, at) + inserted + text.slice(at + removed);
      const quick = reader.read(text);
      if (quick === undefined) continue;
      answered++;
      expect(quick, text).toEqual(parseYaml(jsYaml as any, text, "refuse"));
    }
  });
  fc.assert(property, { seed: 7, numRuns });
  expect(answered).toBeGreaterThan(numRuns / 2);
});

test("reads the scalars that controller-gen wraps", () => {
  const text = `a: one\n  two\n\n  three\nb: 'it''s\n  long'\nc: "x\\ny\\\n  \\ z"\nd: |-\n  p\n\n    # q\ne:\n- k: |\n    r\nf: |2-\n\n\n   s\ng:\n- |2\n   t\n`;
  expect(new BlockYamlReader().read(text)).toEqual({
    a: "one two\nthree",
    b: "it's long",
    c: "x\ny z",
    d: "p\n\n  # q",
    e: [{ k: "r\n" }],
    f: "\n\n s",
    g: [" t\n"],
  });
});

test("shares a repeated block, but not one that only starts alike", () => {
  const block = "  spec:\n    note: |-\n      text\n";
  const { a, b, c, d } = new BlockYamlReader().read(
    `a:\n${block}b:\n${block}c:\n${block}      # more\nd:\n${block}    more: 1\n`,
  ) as any;
  expect(b.spec).toBe(a.spec);
  expect([c.spec, d.spec]).toEqual([{ note: "text\n# more" }, { note: "text", more: 1 }]);
});
