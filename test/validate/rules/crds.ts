import { type Case, manifest } from "./case.js";

const v1 = { name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } };
const names = { kind: "Silo", plural: "silos" };
let groups = 0;
const crd = (spec: object, name = `silos.g${++groups}.example.com`) =>
  manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", {
    metadata: { name },
    spec: { group: name.replace(/^\w+\./, ""), scope: "Namespaced", names, versions: [v1], ...spec },
  });
const version = (fields: object) => crd({ versions: [{ ...v1, ...fields }] });
const root = (schema: object) => version({ schema: { openAPIV3Schema: { type: "object", ...schema } } });
const field = (a: object) => root({ properties: { a } });

const ROOT = "spec.validation.openAPIV3Schema";
const A = `${ROOT}.properties[a]`;
const text = { type: "string" };
const count = { type: "integer" };
const pair = { type: "object", properties: { key: text, value: count } };
const rule = (text: string) => ({ "x-kubernetes-validations": [{ rule: text }] });
const list = (type: string | undefined, items: object, keys?: string[]) =>
  field({
    type: "array",
    maxItems: 9,
    items,
    "x-kubernetes-list-type": type,
    "x-kubernetes-list-map-keys": keys,
  });
const keyed = { ...pair, required: ["key"] };
const fixed = { ...keyed, properties: { key: text, value: { ...count, ...rule("self == oldSelf") } } };
const anyOf = [count, text];
const column = (fields: object) =>
  version({ additionalPrinterColumns: [{ name: "A", type: "string", jsonPath: ".a", ...fields }] });
const scale = (specReplicasPath: string) =>
  version({ subresources: { scale: { specReplicasPath, statusReplicasPath: ".status.a" } } });
const webhook = (conversionReviewVersions?: string[]) =>
  crd({
    conversion: {
      strategy: "Webhook",
      webhook: { clientConfig: { service: { namespace: "a", name: "a" } }, conversionReviewVersions },
    },
  });

// prettier-ignore
export const CRDS: Case[] = [
  ["a plain CRD", crd({})],
  ["a CRD with the status that generators write", { ...crd({}), status: { acceptedNames: { kind: "", plural: "" }, conditions: [], storedVersions: [] } }],
  ["a name that is not plural.group", crd({}, "silo.rules.example.com"), "metadata.name"],
  ["a group with no dot", crd({}, "silos.rules"), "spec.group"],
  ["a protected group", crd({}, "silos.a.k8s.io"), "metadata.annotations[api-approved.kubernetes.io]"],
  ["an unknown scope", crd({ scope: "Namespace" }), "spec.scope"],
  ["a list of its own kind", crd({ names: { ...names, listKind: "Silo" } }), "spec.names.listKind"],
  ["upper-case names", crd({ names: { ...names, singular: "Silo", shortNames: ["SI"] } }), "spec.names.shortNames[0]", "spec.names.singular"],
  ["a dotted version", version({ name: "v1.0" }), "spec.versions[0].name"],
  ["no storage version", version({ storage: false }), "spec.versions", "status.storedVersions"],
  ["a repeated version", crd({ versions: [v1, { ...v1, storage: false }] }), "spec.versions"],
  ["no schema", version({ schema: undefined }), "spec.versions[0].schema.openAPIV3Schema"],
  ["a fault in one of two schemas", crd({ versions: [v1, { name: "v2", served: true, schema: { openAPIV3Schema: {} } }] }), "spec.versions[1].schema.openAPIV3Schema.type"],
  ["no pruning", crd({ preserveUnknownFields: true }), "spec.preserveUnknownFields"],
  ["a conversion webhook", webhook(["v1"])],
  ["a conversion by no webhook", crd({ conversion: { strategy: "Webhook" } }), "spec.conversion.webhookClientConfig"],
  ["a column", column({})],
  ["a column of an unknown type", column({ type: "text" }), "spec.additionalPrinterColumns[0].type"],
  ["a column with no leading dot", column({ jsonPath: "a" }), "spec.additionalPrinterColumns[0].JSONPath"],
  ["a scale", scale(".spec.a")],
  ["a scale outside the spec", scale(".a"), "spec.subresources.scale.specReplicasPath"],
  ["a root that is text", root(text), `${ROOT}.type`],
  ["a limit on the name", root({ properties: { metadata: { type: "object", properties: { name: { ...text, maxLength: 9 } } } } })],
  ["a limit on labels", root({ properties: { metadata: { type: "object", properties: { labels: { type: "object" } } } } }), `${ROOT}.properties[metadata]`],
  ["a field with no type", field({}), `${A}.type`],
  ["a field of an unknown type", field({ type: "text" }), `${A}.type`],
  ["a field of any type", field({ "x-kubernetes-preserve-unknown-fields": true })],
  ["unknown fields not preserved", field({ ...pair, "x-kubernetes-preserve-unknown-fields": false }), `${A}.x-kubernetes-preserve-unknown-fields`],
  ["a reference", field({ $ref: "#/a" }), `${A}.$ref`],
  ["patternProperties", field({ type: "object", patternProperties: { a: text } }), `${A}.patternProperties`],
  ["a closed object", field({ ...pair, additionalProperties: false }), `${A}.additionalProperties`],
  ["an empty embedded resource", field({ type: "object", "x-kubernetes-embedded-resource": true }), `${A}.properties`],
  ["a pattern that Go lacks", field({ ...text, pattern: "(?!a)" }), `${A}.pattern`],
  ["an integer or text", field({ "x-kubernetes-int-or-string": true, anyOf })],
  ["an integer or text within allOf", field({ "x-kubernetes-int-or-string": true, allOf: [{ anyOf }, { pattern: "a" }] })],
  ["branches that require fields", field({ ...pair, oneOf: [{ required: ["key"] }, { required: ["value"] }] })],
  ["a branch with a type", field({ ...text, oneOf: [text] }), `${A}.oneOf[0].type`],
  ["a list of nothing", field({ type: "array" }), `${A}.items`],
  ["a tuple", field({ type: "array", items: [text] }), `${A}.items`],
  ["uniqueItems", field({ type: "array", items: text, uniqueItems: true }), `${A}.uniqueItems`],
  ["a set", list("set", text)],
  ["a set of objects", list("set", pair), `${A}.items.x-kubernetes-map-type`],
  ["an unknown list type", list("bag", text), `${A}.x-kubernetes-list-type`],
  ["a list type on text", field({ ...text, "x-kubernetes-list-type": "set" }), `${A}.type`],
  ["a keyed list", list("map", keyed, ["key"])],
  ["a keyed list with no keys", list("map", keyed), `${A}.x-kubernetes-list-map-keys`],
  ["keys on a plain list", list(undefined, keyed, ["key"]), `${A}.x-kubernetes-list-type`],
  ["a key that is no field", list("map", keyed, ["name"]), `${A}.x-kubernetes-list-map-keys`],
  ["an optional key", list("map", pair, ["key"]), `${A}.items.properties[key].default`],
  ["a key that is an object", list("map", { ...keyed, properties: { key: pair } }, ["key"]), `${A}.items.properties[key].type`],
  ["a rule at the root", root(rule("self.metadata.name != 'a'"))],
  ["a rule that does not parse", field({ ...count, ...rule("self >") }), `${A}.x-kubernetes-validations[0].rule`],
  ["a rule on an unknown field", root(rule("self.a > 1")), `${ROOT}.x-kubernetes-validations[0].rule`],
  ["oldSelf in a keyed list", list("map", fixed, ["key"])],
  ["oldSelf in a plain list", list(undefined, fixed), `${A}.items.properties[value].x-kubernetes-validations[0].rule`],
  ["a default", field({ ...count, maximum: 5, default: 5, ...rule("self == oldSelf") })],
  ["a default above its maximum", field({ ...count, maximum: 5, default: 9 }), `${A}.default`],
  ["a default of another type", field({ ...text, default: 1 }), `${A}.default`],
  ["a default with an unknown field", field({ ...pair, default: { other: 1 } }), `${A}.default`],
  ["a default that lacks a field", field({ ...keyed, default: {} }), `${A}.default.key`],
  ["a default that leans on another", field({ ...keyed, properties: { key: { ...text, default: "a" } }, default: {} }), `${A}.default.key`],
  ["a default that breaks a rule", field({ ...count, default: 1, ...rule("self > 1") }), `${A}.default`],
  ["a faulty default in a map", field({ type: "object", additionalProperties: { ...count, maximum: 5, default: 9 } })],
];
