// Rules that would run for minutes or fill the memory, each in another way.
import type { Schema } from "../../../src/core/schema.js";

const numbers = Array.from({ length: 2000 }, (_, index) => index);
const FIELDS = {
  numbers: { type: "array", items: { type: "integer" } },
  set: { type: "array", items: { type: "integer" }, "x-kubernetes-list-type": "set" },
  text: { type: "string" },
  emoji: { type: "string" },
  map: { type: "object", additionalProperties: { type: "integer" } },
} satisfies Record<string, Schema>;

export const RUNAWAY_SPEC = {
  numbers,
  set: numbers,
  // No stretch of it repeats, so a regex meets ever new states.
  text: numbers
    .map((n) => (BigInt(n + 7) ** 9n).toString(2).replaceAll("0", "a").replaceAll("1", "b"))
    .join(""),
  emoji: "😀a".repeat(50_000),
  map: Object.fromEntries(numbers.map((n) => [`key${n}`, n])),
};

const often = (test: string): string => `self.numbers.all(a, self.numbers.all(b, ${test}))`;
const doubled = (start: string, step: string): string => `[${start}]${`.map(x, ${step})`.repeat(60)}[0]`;

export const RUNAWAYS: Readonly<Record<string, string>> = {
  "nested loops": often("self.numbers.all(c, a + b + c >= 0)"),
  "absorbed errors": often("self.map.absent > 0 || true"),
  "an error for each item": often("a / 0 > 0"),
  "a list that doubles": `size(${doubled("[1]", "x + x")}) > 0`,
  "a string that doubles": `size(${doubled("'a'", "x + x")}) > 0`,
  "a tree that is compared": `[${doubled("dyn(1)", "dyn([x, x])")}].all(tree, tree == tree)`,
  "a tree that is printed": `'%s'.format([${doubled("dyn(1)", "dyn([x, x])")}]) != ''`,
  "a tree that is flattened": `size(${doubled("dyn(1)", "dyn([x, x])")}.flatten(100)) > 0`,
  "a replacement that squares": "self.text.replace('', self.text) != ''",
  "a huge range": often("size(lists.range(1000000)) > 0"),
  "a huge quantity": "quantity('1e2000000000').isGreaterThan(quantity('1'))",
  "counting code points": often("size(self.emoji) > 0"),
  "searching backwards": often("self.text.lastIndexOf(self.text.substring(90000) + 'c') < 0"),
  "comparing objects": often("[self] == [self]"),
  "joining sets": often("size(self.set + self.set) > 0"),
  "building maps": often("size(self.map.transformMap(k, v, v)) > 0"),
  sorting: often("size(self.numbers.slice(0, 20).sort()) > 0"),
  "a regex with many states": often("!self.text.substring(b, 9000).matches('a[ab]{900}[^ab]')"),
  "a regex with many matches": often("size(self.text.findAll('[ab]*[^ab]|')) > 0"),
  "ever new regexes": often("!'x'.matches(string(a) + 'a{900}' + string(b))"),
  "failing parsers": often(
    "!isURL('http://[1') && !isIP('1::2::3') && !isSemver('1.2.x') && !isQuantity('x')",
  ),
  parsing: often("url('http://a/b c?d=%41').getEscapedPath() != string(cidr('1::/64').masked())"),
  "time zones": often("timestamp(b).getHours('Asia/Kathmandu') >= 0"),
  formatting: often("'%f %s'.format([double(a), [timestamp(b)]]) != ''"),
};

export function schemaWithRules(...rules: string[]): Schema {
  const spec: Schema = {
    type: "object",
    properties: FIELDS,
    "x-kubernetes-validations": rules.map((rule) => ({ rule })),
  };
  return { type: "object", properties: { spec } };
}

/** Each stays within the limit for one rule, and together they exhaust the object's. */
export const MANY_RULES = Array.from(
  { length: 100 },
  (_, index) => `self.numbers.all(a, a > 50 || self.numbers.all(b, a + b + ${index} >= 0))`,
);
