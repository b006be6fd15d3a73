import { describe, expect, test } from "vitest";
import { dryRun, linesOf } from "../../support/dry-run.js";
import { linkSchema, refusedRules } from "../../../src/schema/index.js";
import { describeWithCluster, kubernetes } from "../../support/cluster.js";
import { crdFor, integer, object, text, withSpec } from "../../support/crds.js";
import { lines } from "./table.js";
import { generateKinds, listOf, mapOf, short, storeCrd, withRules } from "./support.js";

const never = (rest: object) => ({ rule: "false", ...rest });
const REASONS = ["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];
const holder = object({ a: object({ "b.c": short, "it's": short }), map: mapOf(object({ n: integer })) });

const wording = withSpec({
  plain: withRules(short, " self ==  'x' ", never({ message: "  padded  " }), "self.size() / 0 == 1"),
  reasons: withRules(
    integer,
    ...REASONS.flatMap((reason) => [never({ reason }), never({ reason, message: "why" })]),
  ),
  erring: withRules(holder, {
    rule: "self.a == self.a",
    reason: "FieldValueForbidden",
    fieldPath: ".a",
    message: "m",
  }),
  expressed: withRules(
    { type: "string", maxLength: 6000 },
    never({ messageExpression: "self" }),
    never({ messageExpression: "self", message: "fallback", reason: "FieldValueForbidden" }),
    never({ messageExpression: "string(1 / size(self)) == '' ? 'a' : 'b'", message: "after an error" }),
    never({ messageExpression: "oldSelf", message: "without an old value" }),
  ),
  paths: withRules(
    holder,
    ...[".a", ".a['b.c']", "['a']['it\\'s']", ".map.k", ".map['x.y'].n"].map((fieldPath) =>
      never({ fieldPath }),
    ),
  ),
  map: withRules(
    mapOf(withRules(object({ n: withRules(integer, "self > 0") }), "has(self.n)")),
    never({ fieldPath: ".k" }),
  ),
  list: listOf(withRules({ ...short, nullable: true }, "self != ''")),
  either: withRules({ "x-kubernetes-int-or-string": true }, "type(self) == int"),
  shown: object({
    number: withRules({ type: "number" }, "false"),
    integer: withRules(integer, "false"),
    flag: withRules({ type: "boolean" }, "false"),
    list: withRules(listOf(integer), "false", never({ reason: "FieldValueDuplicate" })),
    text: withRules(short, "false"),
  }),
  defaulted: object({ n: withRules({ ...integer, default: 1 }, "self == 1") }),
  "no name": withRules(integer, "self > 0"),
  optional: withRules(integer, "self == oldSelf", {
    rule: "oldSelf.hasValue() || self > 0",
    optionalOldSelf: true,
  }),
  quoting: withRules(short, "self != 'oldSelf'"),
});
const root = withRules(
  object({ metadata: object({ name: withRules(text, "self != 'bad'") }), spec: object({ n: integer }) }),
  "self.apiVersion + self.kind == 'test.example.com/v1Root'",
  "self.metadata.name.startsWith('t')",
  "!has(self.metadata.generateName)",
  "!has(dyn(self).metadata.namespace) && !has(dyn(self).metadata.labels)",
  { rule: "has(self.spec)", fieldPath: ".spec.n", reason: "FieldValueRequired" },
);
const skipping = withSpec(
  {
    typed: integer,
    choice: { ...text, enum: ["a"] },
    long: { ...text, maxLength: 1 },
    many: listOf(integer, { maxItems: 1 }),
    needy: object({ n: integer }, { required: ["n"] }),
    formatted: { ...text, format: "ipv4" },
    bounded: { ...integer, maximum: 1 },
    matched: { ...text, pattern: "^a" },
    set: listOf(integer, { "x-kubernetes-list-type": "set" }),
  },
  withRules({}, "false"),
);
/** The search costs 960,400 and takes no time, which leaves the rest of a rule little to spend. */
const PRICEY = "self.ballast.contains(self.ballast)";
const ballast = "a".repeat(9800);
const laden = object({ ballast: text, list: { type: "array", items: integer }, text });
const squared = `${PRICEY} && self.list.all(a, self.list.all(b, a + b >= 0))`;
const costly = withSpec({
  one: withRules(laden, squared, "false"),
  many: { type: "array", items: withRules(laden, PRICEY) },
  worded: withRules(laden, never({ messageExpression: `string(${squared})` })),
  mapped: withRules(
    laden,
    `${PRICEY} && self.list.exists(a, self.list.filter(b, b < a).map(b, [b]).exists_one(b, b[0] < 0))`,
  ),
  affixed: withRules(laden, `${PRICEY} && self.ballast.startsWith(self.text) == self.text.endsWith('b')`),
  searched: withRules(laden, `${PRICEY} && self.text.matches('^[a-z]*(-[a-z]+)*$')`),
});
const upTo = (length: number) => Array.from({ length }, (_, index) => index);

const crds = {
  Wording: crdFor(wording, { kind: "Wording" }),
  Root: crdFor(root, { kind: "Root" }),
  Skipping: crdFor(skipping, { kind: "Skipping" }),
  Costly: crdFor(costly, { kind: "Costly" }),
};
const kindNamed = await generateKinds(Object.values(crds));

describeWithCluster(
  "a rule's fault is the server's",
  { crds: [crds.Wording, crds.Root, crds.Skipping] },
  (cluster) => {
    async function compare(kind: string, fields: object) {
      const { descriptor, validate, make } = kindNamed(kind);
      const body = make(fields);
      return { ours: validate(body), theirs: await dryRun(cluster.transport, descriptor, body) };
    }

    async function expectSameFaults(kind: string, fields: object) {
      const { ours, theirs } = await compare(kind, fields);
      expect(linesOf(ours.faults)).toEqual(linesOf(theirs.faults!));
      return ours;
    }

    test.for<[object, number]>([
      [{ plain: "a" }, 3],
      [{ reasons: 1 }, 7],
      [{ erring: {} }, 1],
      ...["fine", " padded\t", "", " ", "a\nb", "a\n", "é".repeat(2560), "é".repeat(2561)].map(
        (expressed): [object, number] => [{ expressed }, 4],
      ),
      [{ paths: {} }, 5],
      [{ map: { "a.b": { n: 0 }, c: {} } }, 3],
      [{ list: ["a", null, ""] }, 1],
      [{ either: "a", "no name": 0, optional: 0, quoting: "oldSelf" }, 4],
      [
        {
          shown: { number: 1234567.5, integer: 2n ** 63n - 1n, flag: true, list: [1], text: '<"\x07\u00a0é' },
        },
        6,
      ],
      [{ shown: { number: 1e7 } }, 1],
      [{ shown: { number: 1e20 } }, 1],
      [{ either: 1, defaulted: {}, optional: 1 }, 0],
    ])("in path, reason and message (%#)", async ([spec, count]) => {
      const { faults, celEvaluated } = await expectSameFaults("Wording", { spec });
      expect([faults.length, celEvaluated]).toEqual([count, true]);
    });

    test.for<[object, number]>([
      [{ metadata: { name: "t", namespace: "default", labels: { a: "b" } }, spec: {} }, 0],
      [{ metadata: { name: "bad" } }, 3],
      [{ metadata: { generateName: "t-" }, spec: {} }, 1],
    ])("at the root, which sees only some metadata (%#)", async ([fields, count]) => {
      expect((await expectSameFaults("Root", fields)).faults).toHaveLength(count);
    });

    test.for<[object, boolean]>([
      [{ typed: "1" }, true],
      [{ choice: "b" }, true],
      [{ long: "ab" }, true],
      [{ many: [1, 2] }, true],
      [{ needy: {} }, true],
      [{ formatted: "a" }, true],
      [{ bounded: 2 }, false],
      [{ matched: "b" }, false],
      [{ set: [1, 1] }, false],
    ])("and after the fault in %j, rules are skipped: %s", async ([spec, isSkipped]) => {
      const { ours, theirs } = await compare("Skipping", { spec });
      expect([theirs.rulesSkipped, !ours.celEvaluated]).toEqual([isSkipped, isSkipped]);
      expect(ours.faults.map(({ path }) => path)).toEqual(theirs.faults!.map(({ path }) => path));
      expect(ours.unevaluatedRules).toEqual(
        isSkipped ? [{ path: "spec", rule: "false", cause: "the object has other faults" }] : [],
      );
    });

    test("when the cost budget runs out, and just before", async () => {
      await storeCrd(cluster, crds.Costly);
      const stops = async (spec: object) =>
        (await expectSameFaults("Costly", { spec })).faults.some(({ message }) =>
          message.includes("no further"),
        );
      const listing = (length: number) => ({ ballast, list: upTo(length) });
      for (const [within, beyond] of [
        [{ one: listing(73) }, { one: listing(76) }],
        [{ mapped: listing(41) }, { mapped: listing(43) }],
        [{ worded: listing(73) }, { worded: listing(76) }],
        [{ many: Array(10).fill({ ballast }) }, { many: Array(11).fill({ ballast }) }],
        [78_000, 80_000].map((length) => ({ searched: { ballast, text: "a".repeat(length) } })),
        [190_000, 400_000].map((length) => ({ affixed: { ballast, text: "a".repeat(length) } })),
      ]) {
        expect([await stops(within!), await stops(beyond!)], Object.keys(within!)[0]).toEqual([false, true]);
      }
    });

    test.for(NEW_RULES)("and a new CRD have a rule only if kgen takes it (%#)", async (rule) => {
      const schema = withSpec(FIELDS, withRules({}, rule));
      const request = { method: "POST", path: CRDS, query: { dryRun: "All" } } as const;
      const refusal = await cluster.transport
        .request({ ...request, body: crdFor(schema, { kind: "Early" }) })
        .then(
          () => undefined,
          (error: Error) => error.message,
        );
      const causes = refusedRules(linkSchema(schema), kubernetes).map(({ cause }) => cause);
      expect(causes.length > 0, `${rule}: ${refusal ?? causes.join()}`).toBe(refusal !== undefined);
    });

    test("and a new CRD may not have a rule that kgen cannot compile", async () => {
      for (const rule of UNCOMPILABLE) {
        const refusal = cluster.installCrds(
          crdFor(withRules(withSpec({ n: integer }), rule), { kind: "Broken" }),
        );
        await expect(refusal, rule).rejects.toThrow(
          /compilation failed|instantiation failed|must evaluate to a bool/,
        );
      }
    });
  },
);

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const FIELDS = {
  list: listOf(integer),
  text: short,
  namespace: short,
  if: short,
  "a-b": short,
  map: mapOf(short),
  item: object({ n: integer }),
  either: { "x-kubernetes-int-or-string": true },
  time: { type: "string", format: "date-time" },
  open: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
  embedded: {
    type: "object",
    "x-kubernetes-embedded-resource": true,
    "x-kubernetes-preserve-unknown-fields": true,
  },
};
/** Functions that came with a release, and rare forms that a parser or a type check might lack. */
const NEW_RULES = lines`
  self.list.sort() == self.list
  self.list.sortBy(x, -x) == lists.range(3)
  self.list.includes(1)
  cidr(self.text).isMask()
  self.list.first().hasValue() && isSemver(self.text)
  duration(self.list[0]) > duration('1s')
  self.namespace == self.__namespace__ && self.a__dash__b == self.__if__
  self.if == ''
  has(self.if) && self.?namespace.hasValue()
  self.item == null || self.item != null && self.time != null
  self.either == 1 || self.either.endsWith('%')
  has(self.open) && self.embedded.kind == self.embedded.metadata.name
  self.list in [[1,], []] && self.map == {'a': 'b',}
  0x1F == 31 && 1U == 0x1u && 1e3 == 1.0E+3 && -.5 < 1 && --1 == 1 && !!true
  r'\d' == "\x41\101\u0041\U00000041\?" && b'\377' != br'\d' && """a"b""" != ''''''
  .self.text == '' // a comment
  self.list.all(self, self > 0) && self.list.all(int, int > 0)
  self.list.exists(i, v, i == v) && self.map.all(k, v, k == v)
  self.list.map(x, x).filter(x, x > 0).existsOne(i, x, x > 1)
  (self.text == '' ? [] : self.list).size() > 0 && ([] + self.list)[0] > 0
  (self.text == '' ? optional.none() : self.?item).n.orValue(0) > 0
  self.?item.n.orValue(0) > 0 && self.?map['a'].orValue('') == '' && has(self.?item.n)
  type(self.list) == list && type(self.item) != map && type(self.?text) == optional_type
  type(ip('::')) == net.IP && type(cidr('::/0')) == net.CIDR
  self.time < timestamp('2030-01-01T00:00:00Z') + duration('1h')
  self.text.matches('^\\p{Greek}[[:^alpha:]](?<n>a)\\z')
  '%s %d'.format([self.text, 1]) == ''
  sets.contains(self.list, []) && 'a' in self.map
  self.map.a.b == 1
  google.protobuf.Duration{seconds: 1} == duration('1s')
`.concat(Array(600).fill("has(self.text)").join(" || "), `${"(".repeat(30)}true${")".repeat(30)}`);

const UNCOMPILABLE = [
  "self.spec.n >",
  "self.spec.m > 0",
  "self.metadata.namespace == ''",
  "other > 0",
  "self.spec.n.nonesuch()",
  "self.spec.n == 'a'",
  "self.spec.n + 1.0 > 0",
  "self.spec.n",
  "self.spec.n < 9223372036854775808",
  "self.kind.matches('(')",
  "duration('soon') > duration('1s')",
  "self.kind.constructor.constructor('return 1')() == 1",
  "cel.bind(x, 1, x == 1)",
  "math.abs(-1) == 1",
  "has(self)",
  "self.kind == b'open",
  "self.kind.all(x, true)",
  `${"(".repeat(5000)}true${")".repeat(5000)}`,
];

describe("a rule that cannot be evaluated", () => {
  test("is listed with its cause, and the others still run", async () => {
    const rules = [...UNCOMPILABLE, `${"!".repeat(90_000)}true`, `1${"+1".repeat(40_000)} > 0`];
    const { validate, make } = (
      await generateKinds([crdFor(withRules(withSpec({ n: integer }), ...rules, "self.spec.n > 0"))])
    )();
    const { valid, celEvaluated, unevaluatedRules } = validate(make({ spec: { n: 1 } }));
    expect([valid, celEvaluated, unevaluatedRules.map(({ rule }) => rule)]).toEqual([true, false, rules]);
    expect(unevaluatedRules[1]).toEqual({ path: "", rule: "self.spec.m > 0", cause: "undefined field 'm'" });
    expect(validate(make({ spec: { n: 0 } })).faults).toHaveLength(1);
  });

  test("includes those that the budget left", () => {
    const { validate, make } = kindNamed("Costly");
    expect(validate(make({ spec: { one: { ballast, list: upTo(100) } } })).unevaluatedRules).toEqual([
      { path: "spec.one", rule: "false", cause: "an earlier rule used up the cost budget" },
    ]);
  });
});
