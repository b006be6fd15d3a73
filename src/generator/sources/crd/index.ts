import type { Diagnostics, Location } from "../../common/diagnostics.js";
import type { Kind, Model, Schema, Scope } from "../model.js";
import { isObject } from "../../../core/index.js";
import type { Document, ValuePath } from "../documents/parse.js";
import { Checker, type Expected, type Fields, fieldTable, simplified } from "./checker.js";
import { checkName } from "./names.js";
import type { RefTargets } from "./ref-targets.js";
import { readWithReferences, type RefContext } from "./references.js";
import { type Preserved, SchemaReader } from "./schema.js";
import { PER_VERSION, readVersions, type Version } from "./versions.js";

const V1 = "apiextensions.k8s.io/v1";
const V1BETA1 = "apiextensions.k8s.io/v1beta1";

const OPEN_OBJECT: Schema = { type: "object", "x-kubernetes-preserve-unknown-fields": true };

const ROOT = fieldTable({
  apiVersion: [V1, V1BETA1],
  kind: ["CustomResourceDefinition"],
  metadata: "map",
  spec: "map",
  status: "any",
});
const SPEC_FIELDS: Record<string, Expected> = {
  group: "string",
  names: "map",
  scope: ["Namespaced", "Cluster"],
  versions: "list",
  conversion: "any",
  preserveUnknownFields: "boolean",
};
const SPEC = fieldTable(SPEC_FIELDS);
const LEGACY_SPEC = fieldTable({ ...SPEC_FIELDS, ...PER_VERSION, version: "string", validation: "map" });
const NAMES = fieldTable({
  kind: "string",
  listKind: "string",
  plural: "string",
  singular: "string",
  shortNames: "strings",
  categories: "strings",
});

interface WireSpec extends Fields {
  group?: string;
  scope?: Scope;
  preserveUnknownFields?: boolean;
}

interface WireNames extends Partial<Pick<Kind, "listKind" | "singular" | "shortNames" | "categories">> {
  kind: string;
  plural: string;
}

export interface CrdModel extends Model {
  /** The other files that its `$ref`s led to. */
  files: string[];
}

/** True also for a near miss, such as `Kind:`, which deserves an error rather than being skipped. */
export function isCrd(value: unknown): boolean {
  if (!isObject(value)) return false;
  const kind = Object.entries(value).find(([key]) => simplified(key) === "kind")?.[1];
  if (typeof kind === "string") return simplified(kind) === "customresourcedefinition";
  return typeof value.apiVersion === "string" && value.apiVersion.startsWith("apiextensions.k8s.io/");
}

/** One kind for each of the CRD's versions, or none if it has an error. */
export async function readCrd(
  document: Document,
  diagnostics: Diagnostics,
  soundSchemas?: Set<object>,
): Promise<CrdModel> {
  const checker = new Checker(document, diagnostics, soundSchemas);
  const model: CrdModel = { kinds: [], types: new Map(), files: [] };
  const root = checker.section<Fields>(document.value, [], ROOT, ["apiVersion", "kind", "spec"]);
  if (root === undefined) return model;

  const legacy = root.apiVersion === V1BETA1;
  const required = legacy ? ["group", "names"] : ["group", "names", "scope"];
  const table = legacy ? LEGACY_SPEC : SPEC;
  // Carry on without the required fields, to report the faults of the rest too.
  const spec = checker.section<WireSpec>(root.spec, ["spec"], table) ?? {};
  checker.section(root.spec, ["spec"], table, required);
  checkName(checker, ["spec", "group"], spec.group, "group");
  const names = spec.names === undefined ? undefined : readNames(checker, spec.names);
  const { group = "", scope = "Namespaced" } = spec;

  const versions = readVersions(checker, spec);
  const crdVersions = versions.map(({ version }) => version).sort();
  let targets: RefTargets | undefined;
  const loadTargets = async (): Promise<RefTargets> =>
    (targets ??= await (await import("./ref-targets.js")).RefTargets.load(document, diagnostics));
  const kinds = [];
  for (const entry of versions) {
    const { schema: _schema, path, ...version } = entry;
    const owner = { package: `${group}/${version.version}/${names?.kind}`, kind: names?.kind ?? "" };
    const context = { checker, preserved: preservedBy(spec, legacy), owner, types: model.types };
    const schema = await readSchema(entry, context, loadTargets);
    kinds.push({ group, scope, ...version, schema, crdVersions, location: lazyLocation(document, path) });
  }
  model.files = [...(targets?.files ?? [])];
  const crd = {
    document: document.value as Fields,
    stored: kinds.find(({ storage }) => storage),
    hasReferences: targets !== undefined,
  };
  if (names !== undefined && !checker.failed) model.kinds = kinds.map((kind) => ({ ...names, ...kind, crd }));
  return model;
}

function readNames(checker: Checker, value: unknown): Required<WireNames> | undefined {
  const path = ["spec", "names"];
  const names = checker.section<WireNames>(value, path, NAMES, ["kind", "plural"]);
  if (names === undefined) return undefined;
  const { kind, plural, listKind, singular, shortNames = [], categories = [] } = names;
  checkName(checker, [...path, "kind"], kind, "kind");
  checkName(checker, [...path, "plural"], plural, "label");
  checkName(checker, [...path, "listKind"], listKind || undefined, "kind");
  checkName(checker, [...path, "singular"], singular || undefined, "label");
  return {
    kind,
    plural,
    listKind: listKind || `${kind}List`,
    singular: singular || kind.toLowerCase(),
    shortNames,
    categories,
  };
}

function preservedBy({ preserveUnknownFields }: WireSpec, legacy: boolean): Preserved {
  if (preserveUnknownFields === undefined) return legacy ? "undescribed" : "none";
  return preserveUnknownFields ? "all" : "none";
}

async function readSchema(
  { schema: located, version, path, subresources }: Version,
  context: Omit<RefContext, "targets">,
  loadTargets: () => Promise<RefTargets>,
): Promise<Schema> {
  const { checker, preserved } = context;
  if (located === undefined) {
    if (preserved === "none" && !checker.failed) {
      const fix = "add schema.openAPIV3Schema; the server refuses the CRD without one";
      checker.warnUntyped(path, `version ${version} has no schema, so its fields are typed as unknown`, fix);
    }
    return OPEN_OBJECT;
  }
  const reader = new SchemaReader(checker, preserved);
  let schema = reader.read(located.value, located.path);
  if (reader.hasRefs && !checker.failed) {
    schema = readWithReferences(located, { ...context, targets: await loadTargets() });
  }
  if (schema.type !== undefined && schema.type !== "object") {
    checker.mismatch([...located.path, "type"], schema.type, ["object"]);
  }
  if (schema.type === undefined) return { ...schema, ...OPEN_OBJECT };
  const { properties } = schema;
  if (preserved !== "undescribed" || !subresources.status || !properties || properties.status) return schema;
  // Such CRDs often validate only the spec, and the server stores a status all the same.
  return { ...schema, properties: { ...schema.properties, status: OPEN_OBJECT } };
}

/** Finding a line means parsing again, and most kinds are never the subject of a message. */
function lazyLocation(document: Document, path: ValuePath): Location {
  return {
    get file() {
      return document.locate(path).file;
    },
    get line() {
      return document.locate(path).line;
    },
  };
}
