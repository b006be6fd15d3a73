import { expect, test } from "vitest";
import { collectionPath, dryRun, linesOf } from "../../support/dry-run.js";
import { mutate } from "../../support/mutations.js";
import { Random } from "../../support/random.js";
import { connect } from "../../../src/runtime/public.js";
import type { Fault } from "../../../src/schema/public.js";
import { describeWithCluster } from "../../support/cluster.js";
import { crdFor, integer, object, text } from "../../support/crds.js";
import { generateKinds, listMapOf, listOf, mapOf, setOf, short, withRules } from "./support.js";

const rising = withRules(integer, {
  rule: "self >= oldSelf",
  messageExpression: "'was %d'.format([oldSelf])",
});
const small = withRules({ ...integer, maximum: 5 }, "self != 3");
const preserving = { "x-kubernetes-preserve-unknown-fields": true };
const spec = object({
  rising,
  small,
  other: integer,
  fixed: withRules(object({ set: setOf(integer), n: { ...integer, default: 1 } }), "self == oldSelf"),
  once: withRules(short, {
    rule: "oldSelf.orValue('new') != 'new' || self == 'first'",
    optionalOldSelf: true,
  }),
  told: withRules(integer, {
    rule: "self > 0",
    message: "a rule",
    messageExpression: "self == oldSelf ? 'a' : 'b'",
  }),
  maybe: withRules(
    short,
    ...["oldSelf.orValue('none')", "oldSelf.value()"].map((messageExpression) => ({
      rule: "oldSelf.hasValue() && self == 'never'",
      optionalOldSelf: true,
      message: messageExpression,
      messageExpression: `'was %s'.format([${messageExpression}])`,
    })),
  ),
  nullable: { ...rising, nullable: true },
  byName: listMapOf(object({ name: short, rising, small }), "name"),
  byTwo: listMapOf(object({ name: short, port: integer, rising }), "name", "port"),
  map: mapOf(object({ rising, small })),
  atomic: listOf(object({ small, other: integer })),
  set: setOf(small),
  needy: object({ n: integer, other: integer }, { required: ["n"] }),
  choice: { ...text, enum: ["a"] },
  either: object({ a: small, b: integer, c: integer }, { oneOf: [{ required: ["a"] }, { required: ["b"] }] }),
  all: object({ a: integer, b: integer }, { allOf: [{ properties: { a: { maximum: 5 } } }] }),
  open: withRules(object({ n: integer }, { ...preserving, maxProperties: 1 }), "self.n != 3"),
  mistyped: withRules(
    object({ n: integer, flag: { type: "boolean" }, other: integer }),
    "self.n > 0",
    "self.flag",
  ),
  embedded: withRules(object({ small }, { "x-kubernetes-embedded-resource": true }), "self.kind != 'Bad'"),
});
const status = withRules(object({ rising, small }), "!has(self.small) || self.small != 4");
const schema = withRules(object({ spec, status }), "!has(self.spec.other) || self.spec.other != 13", {
  rule: "!has(self.status) || !has(self.status.rising) || self.status.rising != 100 || self.spec == oldSelf.spec",
  message: "frozen",
});

// The lax version stores what the strict one would refuse.
const crd = crdFor(schema);
const [strict] = crd.spec.versions;
Object.assign(strict!, { subresources: { status: {} } });
const lax = {
  name: "v0",
  served: true,
  storage: false,
  schema: { openAPIV3Schema: { type: "object", ...preserving } },
};
const { descriptor, validate, make, schema: kindSchema } = (await generateKinds([crd]))();

const item = (name: string, rest: object) => ({ name, ...rest });
const pod = { apiVersion: "v1", kind: "Bad", small: 9 };
const UPDATES: [name: string, old: object, changes: object, faults: number][] = [
  ["a transition", { rising: 2 }, { rising: 1 }, 1],
  ["an allowed transition", { rising: 2 }, { rising: 3 }, 0],
  ["a field that is new", {}, { rising: -1 }, 0],
  ["a field that is removed", { rising: 2 }, { rising: undefined }, 0],
  ["a field that was null", { nullable: null }, { nullable: -1 }, 0],
  ["an integer beyond 2^53", { rising: 2n ** 53n + 1n }, { rising: 2n ** 53n }, 1],
  ["a set in another order, with a default", { fixed: { set: [1, 2] } }, { fixed: { set: [2, 1], n: 1 } }, 0],
  ["an immutable object", { fixed: { set: [1, 2] } }, { fixed: { set: [1] } }, 1],
  ["an optional old value that is absent", {}, { once: "second" }, 1],
  ["an optional old value that is there", { once: "first" }, { once: "second" }, 0],
  ["an optional old value, which is never ratcheted", { once: "new" }, {}, 1],
  [
    "a list map in another order",
    { byName: [item("a", { rising: 1, small: 9 }), item("b", { rising: 5, small: 3 })] },
    {
      byName: [
        item("c", { rising: 0 }),
        item("b", { rising: 4, small: 3 }),
        item("a", { rising: 2, small: 9 }),
      ],
    },
    1,
  ],
  ["a message about the old value, where no rule reads it", { told: 1 }, { told: 0 }, 1],
  ["a message about an optional old value", { maybe: "a" }, { maybe: "b" }, 2],
  ["a message about an absent old value", {}, { maybe: "b" }, 2],
  ["a renamed item", { byName: [item("a", { small: 3 })] }, { byName: [item("b", { small: 3 })] }, 1],
  [
    "two keys",
    { byTwo: [item("a", { port: 1, rising: 5 }), item("a", { port: 2, rising: 1 })] },
    { byTwo: [item("a", { port: 2, rising: 2 }), item("a", { port: 1, rising: 2 })] },
    1,
  ],
  [
    "a map",
    { map: { a: { rising: 2, small: 9 } } },
    { map: { a: { rising: 1, small: 9 }, b: { small: 3 } } },
    2,
  ],
  ["unchanged faults", { small: 9, choice: "b", needy: {}, either: {}, set: [3, 9] }, { other: 1 }, 0],
  ["a changed fault", { small: 9 }, { small: 8 }, 1],
  ["an unchanged fault of a rule", { small: 3 }, { other: 1 }, 0],
  ["an unchanged blocking fault, which skips no rule", { choice: "b" }, { small: 3 }, 1],
  ["a required field beside a change", { needy: {} }, { needy: { other: 1 } }, 1],
  ["an unchanged atomic list", { atomic: [{ small: 3 }, { small: 9 }] }, { other: 1 }, 0],
  [
    "a changed atomic list",
    { atomic: [{ small: 3 }, { small: 9 }] },
    { atomic: [{ small: 3 }, { small: 9 }, {}] },
    2,
  ],
  ["a set in another order", { set: [3, 1] }, { set: [1, 3] }, 1],
  ["a branch beside a change", { all: { a: 9 } }, { all: { a: 9, b: 1 } }, 1],
  ["a new duplicate", { set: [1] }, { set: [1, 1] }, 1],
  [
    "a new duplicate after an old one elsewhere",
    { byName: [item("a", {}), item("a", {})] },
    { set: [1, 1] },
    0,
  ],
  ["an unchanged object with known fields", { open: { n: 3 } }, {}, 0],
  ["an unchanged object with unknown fields", { open: { n: 1, x: 1 } }, {}, 1],
  ["an unchanged embedded resource", { embedded: pod }, {}, 1],
  ["unchanged wrong types that rules read", { mistyped: { n: "1", flag: 1.5 } }, {}, 2],
  ["an unchanged error of a rule", { mistyped: { flag: true } }, {}, 1],
  ["an unchanged fault at the root", { other: 13 }, {}, 1],
];

/** Only the faults of rules are worded as the server words them, and it names no field for a failed branch. */
function comparable(faults: readonly Fault[]): string[] {
  const named = faults.filter(({ message }) => !/must (?:not )?validate/.test(message));
  return linesOf(
    named.map((fault) => (/rule|was|frozen/.test(fault.message) ? fault : { ...fault, message: "" })),
  );
}

describeWithCluster(
  "an update is judged as the server judges it",
  {
    crds: { ...crd, spec: { ...crd.spec, versions: [strict, lax] } },
  },
  (cluster) => {
    let count = 0;
    async function store(fields: object) {
      const body = { ...make(fields, `t${count++}`), apiVersion: "test.example.com/v0" };
      const path = collectionPath(descriptor);
      await cluster.transport.request({ method: "POST", path: path.replace("/v1/", "/v0/"), body });
      return (await cluster.transport.request({ method: "GET", path: `${path}/${body.metadata.name}` }))
        .body as any;
    }

    async function compare(old: any, body: any, write: "update" | "status" = "update") {
      const warnings: string[] = [];
      await using transport = await connect({
        kubeconfig: cluster.kubeconfig,
        onWarning: (text) => warnings.push(text),
      });
      const theirs = await dryRun(transport, descriptor, body, write);
      const ours = validate(body, { old, faultyStatus: write === "status" ? "refuse" : "drop" });
      expect(ours.valid, theirs.message).toBe(theirs.accepted);
      // From 1.36, the server blames a fraction in an integer's place twice.
      const blamed = theirs.faults?.filter(({ message }) => !message.includes("integer (default format)"));
      if (blamed) expect(comparable(ours.faults)).toEqual(comparable(blamed));
      return { ours, warnings };
    }

    test.for(UPDATES)("for %s", async ([, before, changes, faults]) => {
      const old = await store({ spec: before });
      const { ours, warnings } = await compare(old, { ...old, spec: { ...old.spec, ...changes } });
      expect(ours.faults).toHaveLength(faults);
      expect(ours.warnings.map(({ path, message }) => `${path}: ${message}`).sort()).toEqual(warnings.sort());
    });

    test("whose rules see the stored status", async () => {
      const old = await store({ spec: {}, status: { rising: 100, small: 9 } });
      const { ours } = await compare(old, { ...old, spec: { other: 1 }, status: undefined });
      expect(ours.faults.map(({ message }) => message)).toEqual([expect.stringMatching(/: frozen$/)]);
    });

    test.for<[object, number]>([
      [{ rising: 3, small: 9 }, 0],
      [{ rising: 1, small: 9 }, 1],
      [{ rising: 2, small: 8 }, 1],
      [{ small: 4 }, 1],
    ])("for the status %j", async ([changed, faults]) => {
      const old = await store({ spec: {}, status: { rising: 2, small: 9 } });
      expect((await compare(old, { ...old, status: changed }, "status")).ours.faults).toHaveLength(faults);
    });

    test("for seeded mutations", async () => {
      const random = new Random(1);
      const verdicts = new Set<boolean>();
      for (let round = 0; round < Number(process.env["KGEN_SEEDS"] ?? 3) * 10; round++) {
        const parts = [0, 1, 2].map(() => random.pick(UPDATES)[random.pick([1, 2] as const)]);
        const old = await store({ spec: Object.assign({}, ...parts) });
        for (let trial = 0; trial < 5; trial++) {
          const { spec } = mutate(random, old, kindSchema);
          verdicts.add((await compare(old, { ...old, spec })).ours.valid);
        }
      }
      expect(verdicts).toEqual(new Set([true, false]));
    });
  },
);

test("the old object may be a manifest too, and is not changed", () => {
  const old = make({ spec: { rising: 2, fixed: {}, stray: 1 } });
  const before = structuredClone(old);
  expect(validate(make({ spec: { rising: 2, fixed: { n: 1 } } }), { old }).valid).toBe(true);
  expect(old).toEqual(before);
});

test("an old object that is no object is a fault", () => {
  expect(validate(make({ spec: {} }), { old: "web" }).faults[0]?.message).toMatch(/^the old object: /);
});
