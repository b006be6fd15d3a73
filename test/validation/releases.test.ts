// What each release changed. The other tests hold this against whichever server they run on.
import { expect, test } from "vitest";
import { KUBERNETES_VERSIONS, type KubernetesVersion } from "../../src/schema/index.js";
import { validatorFor } from "../../src/schema/public.js";
import { isApiError } from "../../src/runtime/public.js";
import { FakeServer } from "../../src/testing/index.js";
import { crdFor, integer, object, text, withSpec } from "../support/crds.js";
import { generateKinds, listOf, withRules } from "./cel/support.js";

const FIELDS = {
  short: { ...text, format: "k8s-short-name" },
  long: { ...text, format: "k8s-long-name" },
  int32: { ...integer, format: "int32" },
  float: { type: "number", format: "float" },
  unsigned: { ...integer, format: "int32", maximum: 2 ** 32 - 1 },
  mac: { ...text, format: "mac" },
  uri: { ...text, format: "uri" },
  word: { ...text, minLength: 2 },
  list: listOf(integer, { minItems: 1 }),
  map: object({}, { minProperties: 1 }),
  ruled: withRules(integer, { rule: "self < 2", message: "small" }),
  included: withRules(listOf(integer), "self.includes(1)"),
  mask: withRules(text, "cidr(self).isMask()"),
  ordered: withRules({ type: "number" }, "!(self / self < 1.0)"),
  bytes: withRules({ ...text, format: "byte" }, "self == b'\\xfb\\xff'"),
};
const { schema, make } = (await generateKinds([crdFor(withSpec(FIELDS))]))();

/** The releases in which the outcome differs from that of the one before. */
async function changes(outcomeIn: (kubernetes: KubernetesVersion) => unknown) {
  const outcomes = await Promise.all(KUBERNETES_VERSIONS.map(outcomeIn));
  const entries = KUBERNETES_VERSIONS.map((release, index) => [release, outcomes[index]]);
  return Object.fromEntries(entries.filter((_, index) => outcomes[index] !== outcomes[index - 1]));
}

const has = (part: string) => expect.stringContaining(part);

test.for<[object, object]>([
  [{ short: "a.b" }, { "1.34": "", "1.35": has("must be of type k8s-short-name") }],
  [{ long: "A.b" }, { "1.34": "", "1.35": has("must be of type k8s-long-name") }],
  [
    { int32: 2 ** 31 },
    { "1.34": "", "1.36": has("Checked value must be of type integer with format int32") },
  ],
  [{ float: 1e39 }, { "1.34": "", "1.36": has("Checked value must be of type number with format float") }],
  [{ mac: "001a2b3c4d5e" }, { "1.34": has("must be of type mac"), "1.36": "" }],
  [{ uri: "http://a:1:2" }, { "1.34": "", "1.36": has("must be of type uri") }],
  [{ unsigned: 1 }, { "1.34": "", "1.36": has("Maximum boundary value must be") }],
  [
    { word: "a" },
    { "1.34": has("at least 2 chars long"), "1.38": "Too short: must be at least 2 characters" },
  ],
  [{ list: [] }, { "1.34": has("at least 1 items"), "1.38": "Too few: 0: must have at least 1 item" }],
  [{ map: {} }, { "1.34": has("at least 1 properties"), "1.38": "Too few: 0: must have at least 1 item" }],
  [{ ruled: 2 }, { "1.34": 'Invalid value: "integer": small', "1.35": "Invalid value: 2: small" }],
  [{ included: [1] }, { "1.34": has("undeclared reference to 'includes'"), "1.37": "" }],
  [{ mask: "10.0.0.0/8" }, { "1.34": has("undeclared reference to 'isMask'"), "1.38": "" }],
  [{ mask: "10.0.0.1/8" }, { "1.34": has("undeclared reference to 'isMask'"), "1.38": has("failed rule") }],
  [{ ordered: 0 }, { "1.34": has("NaN values cannot be ordered"), "1.38": "" }],
  [{ bytes: "+/8=" }, { "1.34": has("illegal base64 data"), "1.38": "" }],
])("a validator's verdict on %j follows its release", async ([spec, expected]) => {
  const outcomeIn = (kubernetes: KubernetesVersion) => {
    const { faults, unevaluatedRules } = validatorFor({ ...schema, kubernetes })(make({ spec }));
    return [...faults.map(({ message }) => message), ...unevaluatedRules.map(({ cause }) => cause)].join();
  };
  expect(await changes(outcomeIn)).toEqual(expected);
});

test("from 1.37, an owner's fault has its index", async () => {
  const metadata = { name: "t", ownerReferences: [{ apiVersion: "v1", kind: "Pod", name: "p", uid: "" }] };
  const outcomeIn = (kubernetes: KubernetesVersion) =>
    validatorFor({ ...schema, kubernetes })(make({ metadata }))
      .faults.map(({ path, reason }) => `${path} ${reason}`)
      .join();
  expect(await changes(outcomeIn)).toEqual({
    "1.34": "metadata.ownerReferences.uid FieldValueInvalid",
    "1.37": "metadata.ownerReferences[0].uid FieldValueRequired",
  });
});

test.for<[string, object]>([
  ["self.sort() == self", { "1.34": 422, "1.35": 201 }],
  ["self.sortBy(x, x) == self", { "1.34": 422, "1.35": 201 }],
  ["self.includes(1)", { "1.34": 422, "1.38": 201 }],
  ["cidr('::/0').isMask()", { "1.34": 422 }],
])("the fake takes a new rule %s a release after its function came", async ([rule, expected]) => {
  const body = crdFor(withSpec({ list: withRules(listOf(integer), rule) }));
  const path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
  const outcomeIn = (kubernetes: KubernetesVersion) =>
    new FakeServer({ kubernetes }).transport.request({ method: "POST", path, body }).then(
      () => 201,
      (error: unknown) => (isApiError(error) ? error.code : error),
    );
  expect(await changes(outcomeIn)).toEqual(expected);
});
