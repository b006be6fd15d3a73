// Every key of a CRD is judged elsewhere in this folder, or is harmless, or is unknown. A change to the last is major.
import { type CelRule, type Kind, RULE_FIELDS, type Schema } from "../sources/model.js";
import { fieldPath } from "../model/path-names.js";
import { canonicalJson, childPath, fieldAt, fieldOf, isObject } from "../../core/index.js";
import { excerpt, type Finding, major } from "./change.js";

const JUDGED = "judged";
const HARMLESS = "harmless";

/** A table stands for a map, and also for a list of maps. */
type Part = typeof JUDGED | typeof HARMLESS | "schema" | "schemas by name" | Table;

interface Table {
  readonly [key: string]: Part;
}

function judged<Key extends string>(...keys: Key[]): Record<Key, Part> {
  return Object.fromEntries(keys.map((key) => [key, JUDGED])) as Record<Key, Part>;
}

const RULE: Record<keyof CelRule, Part> = judged(...RULE_FIELDS);

/** The keywords that count under `allOf` too. */
const CONSTRAINTS = {
  ...judged("$ref", "type", "format", "enum", "required", "pattern", "uniqueItems", "multipleOf"),
  ...judged("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
  ...judged("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"),
  title: HARMLESS,
  description: HARMLESS,
  example: HARMLESS,
  externalDocs: HARMLESS,
  properties: "schemas by name",
  items: "schema",
  allOf: "schema",
  anyOf: "schema",
  oneOf: "schema",
  not: "schema",
  "x-kubernetes-validations": RULE,
} as const;

/** Its type sees to it that no keyword joins the model without a place here. */
const KEYWORDS: Table & Record<Exclude<keyof Schema, "typeId">, Part> = {
  ...CONSTRAINTS,
  ...judged("default", "nullable", "x-kubernetes-int-or-string"),
  ...judged("x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource"),
  ...judged("x-kubernetes-list-type", "x-kubernetes-list-map-keys", "x-kubernetes-map-type"),
  ...judged("x-kubernetes-patch-strategy", "x-kubernetes-patch-merge-key"),
  additionalProperties: "schema",
  definitions: "schemas by name",
  $defs: "schemas by name",
  $schema: HARMLESS,
  id: HARMLESS,
};

const VALIDATION: Table = { openAPIV3Schema: "schema" };

/** v1beta1 may state these once for all versions. */
const PER_VERSION: Table = {
  subresources: { status: {}, scale: judged("specReplicasPath", "statusReplicasPath", "labelSelectorPath") },
  additionalPrinterColumns: judged(
    "name",
    "type",
    "format",
    "description",
    "priority",
    "jsonPath",
    "JSONPath",
  ),
  selectableFields: judged("jsonPath"),
};

const VERSION: Table = {
  ...judged("name", "served", "storage", "deprecated", "deprecationWarning"),
  ...PER_VERSION,
  schema: VALIDATION,
};

/** A CA is rotated, and often injected only in the cluster. */
const CLIENT_CONFIG: Table = {
  url: JUDGED,
  service: judged("namespace", "name", "path", "port"),
  caBundle: HARMLESS,
};

const CRD: Table = {
  ...judged("apiVersion", "kind"),
  // Neither is part of the API. The name follows from the spec, and the server writes the status.
  metadata: HARMLESS,
  status: HARMLESS,
  spec: {
    ...judged("group", "scope", "preserveUnknownFields", "version", "versions"),
    ...PER_VERSION,
    validation: VALIDATION,
    names: judged("kind", "listKind", "plural", "singular", "shortNames", "categories"),
    conversion: {
      ...judged("strategy", "conversionReviewVersions"),
      webhook: { conversionReviewVersions: JUDGED, clientConfig: CLIENT_CONFIG },
      webhookClientConfig: CLIENT_CONFIG,
    },
  },
};

export function compareUnknownParts(before: Kind, after: Kind): Finding[] {
  const [old, now] = [unknownPartsOf(before), unknownPartsOf(after)];
  return [...new Map([...old, ...now])].flatMap(([id, { path, key }]) => {
    if (old.get(id)?.json === now.get(id)?.json) return [];
    const change = old.has(id) ? (now.has(id) ? "changed" : "removed") : "added";
    return [{ path, ...major(`${excerpt(key)} ${change}, which kgen cannot judge`) }];
  });
}

interface UnknownPart {
  /** Of the field in whose schema it stands. */
  path: string;
  key: string;
  json: string;
}

/** Those of the kind's version, and those that its CRD has for all versions. */
function unknownPartsOf({ crd, version }: Kind): Map<string, UnknownPart> {
  const found = new Map<string, UnknownPart>();
  const add = (value: unknown, path: string, key: string): void =>
    void found.set(JSON.stringify([path, key]), { path, key, json: canonicalJson(value) });

  const visit = (value: unknown, part: Part | undefined, path: string, key: string): void => {
    if (value == null || part === JUDGED || part === HARMLESS) return;
    if (part === "schema" && typeof value === "boolean") return;
    // A list of `items` is a schema for each position, which only v1beta1 has.
    if (part === undefined || typeof value !== "object" || (key.endsWith("items") && Array.isArray(value)))
      return add(value, path, key);
    if (Array.isArray(value))
      return value.forEach((item, index) => visit(item, part, path, `${key}[${index}]`));
    const table = part === "schema" ? (/^allOf\[\d+\]$/.test(key) ? CONSTRAINTS : KEYWORDS) : part;
    const own = part === "schema" && /(?:^|\.)openAPIV3Schema$/.test(key) ? "" : key;
    for (const [name, member] of Object.entries(value)) {
      if (key === "properties") visit(member, "schema", fieldPath(path, name), "");
      else if (table === "schemas by name") visit(member, "schema", path, childPath(own, name));
      else if (own === "" && name === "items" && isObject(member)) visit(member, "schema", `${path}[]`, "");
      else visit(member, fieldOf(table, name) as Part | undefined, path, childPath(own, name));
    }
  };

  visit(crd?.document, CRD, "", "");
  const versions = fieldAt(crd?.document, ["spec", "versions"]) as unknown[] | undefined;
  const entry = versions?.find((other) => fieldOf(other, "name") === version);
  visit(entry, VERSION, "", "spec.versions[]");
  return found;
}
