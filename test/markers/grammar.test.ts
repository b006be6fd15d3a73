import fc from "fast-check";
import { expect, test } from "vitest";
import { MarkerSyntaxError, parseValue } from "../../src/generator/sources/markers/grammar.js";
import { readArguments } from "../../src/generator/sources/markers/markers.js";
import { clientGenPlural, controllerGenPlural } from "../../src/generator/sources/markers/plural.js";

test.each([
  ["-3", -3],
  ["1.5e2", 150],
  ["9007199254740993", 9007199254740993n],
  ["true", true],
  ["trueish", "trueish"],
  ["10m", "10m"],
  ["1.2.3", "1.2.3"],
  ["two words", "two words"],
  ["host:80", "host:80"],
  [String.raw`"a\t\"\u00e9\xc3\xa9"`, 'a\t"éé'],
  ["`a\\d,;`", "a\\d,;"],
  ["3 // why", 3],
  ["a;1", ["a", "1"]],
  ["{1, 2}", [1, 2]],
  ["{}", {}],
  ['{a: {b: x;y}, "c d": {{e: 1}}}', { a: { b: ["x", "y"] }, "c d": [{ e: 1 }] }],
])("the value %s", (text, value) => {
  expect(parseValue(text, "any")).toEqual(value);
});

test.each([
  ["a,b", "anys", "separate a list's items with semicolons"],
  ['"open', "string", "closing quote"],
  [String.raw`"\d"`, "string", "use backquotes"],
  ["1.5", "integer", "expected an integer"],
  ["{a", "any", "closing brace"],
  ["word", "json", "a string needs its quotes"],
] as const)("%s is no %s", (text, type, message) => {
  expect(() => parseValue(text, type)).toThrow(message);
});

test("any text gives a value or a syntax error", () => {
  const text = fc.string({ unit: fc.constantFrom(...'{}:;,"`\\ a1-./=ux'.split("")), maxLength: 20 });
  const type = fc.constantFrom("any", "anys", "strings", "string", "number" as const);
  fc.assert(
    fc.property(text, type, (value, as) => {
      try {
        return parseValue(value, as) !== undefined;
      } catch (error) {
        return error instanceof MarkerSyntaxError;
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test("arguments are read by their definitions", () => {
  const rule = { groups: { type: "strings", optional: true }, verbs: { type: "strings" } } as const;
  expect(readArguments('groups="",verbs=get;list', rule)).toEqual({ groups: [""], verbs: ["get", "list"] });
  expect(() => readArguments("groups=apps", rule)).toThrow("needs the argument verbs");
  expect(() => readArguments("vrebs=get", rule)).toThrow("did you mean verbs?");
});

test.each([
  ["NetworkPolicy", "networkpolicies", "networkpolicies"],
  ["Gateway", "gateways", "gateways"],
  ["Index", "indexes", "indices"],
  ["Person", "persons", "people"],
  ["Redis", "redises", "redis"],
  ["Endpoints", "endpoints", "endpoints"],
])("the plural of %s", (kind, clientGen, controllerGen) => {
  expect([clientGenPlural(kind), controllerGenPlural(kind)]).toEqual([clientGen, controllerGen]);
});
