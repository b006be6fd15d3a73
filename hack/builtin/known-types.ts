// The table by which the generator recognises Kubernetes' types in a CRD, derived from the snapshot.
import type { Schema } from "../../src/core/index.js";
import { builtinKinds, builtinPackages, builtinType } from "../../src/schema/builtin/snapshot.js";
import { KUBERNETES_VERSIONS } from "../../src/schema/kubernetes-version.js";
import { OBJECT_META } from "../../src/schema/object-meta-schema.js";
import { type NamedType, splitTypeId, type TypeId } from "../../src/schema/type-graph.js";

/** The GroupVersions whose types CRDs embed. */
const PACKAGES =
  /^k8s\.io\/api\/(?:(?:core|apps|batch|networking|policy|rbac|storage|admissionregistration)\/v1|autoscaling\/v2)$/;

/** ObjectMeta has a type of its own in the runtime, but CRDs use these parts of it elsewhere. */
const META_TYPES = ["k8s.io/apimachinery/pkg/apis/meta/v1.OwnerReference"];

/** Most kinds' conditions and statuses look like a CRD's own, and a claim's resources like an old container's. */
const ONLY_INSIDE = /.Condition$|Status$|^VolumeResourceRequirements$/;

/** Small types that have grown since CRDs began to embed them, but before the oldest release of the snapshot. */
const ADDED_EARLIER: Readonly<Record<string, readonly string[]>> = {
  ResourceRequirements: ["claims"],
  ResourceClaim: ["request"],
  VolumeMount: ["recursiveReadOnly", "subPathExpr"],
  EnvVarSource: ["fileKeyRef"],
  Lifecycle: ["stopSignal"],
  PodAffinityTerm: ["matchLabelKeys", "mismatchLabelKeys", "namespaceSelector"],
  TopologySpreadConstraint: ["matchLabelKeys", "minDomains", "nodeAffinityPolicy", "nodeTaintsPolicy"],
};

/** Fields that became required, or stopped being so, before the oldest release of the snapshot. */
const ONCE_OTHERWISE: readonly string[] = ["HostAlias.ip"];

export function knownTypesModule(): string {
  const ids = new Set<TypeId>(META_TYPES);
  for (const found of builtinPackages().filter(({ importPath }) => PACKAGES.test(importPath))) {
    for (const release of KUBERNETES_VERSIONS)
      for (const { typeId } of builtinKinds(found, release)) ids.add(typeId);
  }
  // Describing a type adds those that it uses. Of two with one name, the one found first is kept.
  const names = new Map([...ids].map((id) => [splitTypeId(id).name, id]));
  const refer = (id: TypeId): string => {
    const { name } = splitTypeId(id);
    if ((names.get(name) ?? id) !== id) return "object";
    names.set(name, id);
    return name;
  };
  const [lines, byField, inField] = [new Table(), new Table(), new Table()];
  for (const [name, id] of names) {
    const fields = fieldsOf(id, refer);
    const { group, version } = releasesOf(id)[0]!.home!;
    const older = fields.filter(({ marks }) => !marks.includes("+")).length;
    lines.add(name, `${fields.length <= 3 ? older : Math.ceil(older / 2)} ${group}/${version}`);
    for (const { field, form, marks } of fields) {
      lines.add(name, `${field}:${form}:${marks}`);
      if (!ONLY_INSIDE.test(name)) byField.add(field, name);
      const element = form.replace(/^[[{]+/, "");
      if (names.has(element)) inField.add(field, element);
    }
  }
  return `// Written by hack/update-builtin.ts. Do not edit.

type Table = Readonly<Record<string, string>>;

/**
 * Type → the fewest fields by which it is recognised, its group/version, and its fields as name:form:marks.
 * The mark ! is required, ? is required in some releases, and + is missing from older ones.
 */
export const KNOWN_TYPES: Table = ${lines.text()};

/** Field → the types that have it. Leaves out those that are recognised only inside another. */
export const TYPES_BY_FIELD: Table = ${byField.text()};

/** Field → the types that it holds. */
export const TYPES_IN_FIELD: Table = ${inField.text()};
`;
}

class Table {
  readonly #words = new Map<string, Set<string>>();

  add(key: string, word: string): void {
    this.#words.set(key, (this.#words.get(key) ?? new Set<string>()).add(word));
  }

  /** As JSON, which Node reads sooner than an object literal, and with a line for each key. */
  text(): string {
    const lines = [...this.#words].map(([key, words]) => `"${key}":"${[...words].join(" ")}"`);
    return `/* @__PURE__ */ JSON.parse(\`{\n${lines.toSorted().join(",\n")}\n}\`) as Table`;
  }
}

function releasesOf(id: TypeId): NamedType[] {
  return KUBERNETES_VERSIONS.map((release) => builtinType(id, release)!);
}

function fieldsOf(id: TypeId, refer: (id: TypeId) => string): Record<"field" | "form" | "marks", string>[] {
  const releases = releasesOf(id);
  const { name, schema: oldest } = releases[0]!;
  const properties = Object.assign({}, ...releases.map(({ schema }) => schema.properties)) as Record<
    string,
    Schema
  >;
  return Object.entries(properties).map(([field, schema]) => {
    const requiring = releases.filter((type) => type.schema.required?.includes(field)).length;
    const varies = requiring % releases.length !== 0 || ONCE_OTHERWISE.includes(`${name}.${field}`);
    const isRecent = oldest.properties?.[field] === undefined || ADDED_EARLIER[name]?.includes(field);
    const marks = `${varies ? "?" : requiring > 0 ? "!" : ""}${isRecent ? "+" : ""}`;
    return { field, form: formOf(schema, refer), marks };
  });
}

function formOf(schema: Schema, refer: (id: TypeId) => string): string {
  const { $ref, type, items, additionalProperties } = schema;
  if ($ref === OBJECT_META) return "object";
  if ($ref !== undefined) {
    const target = releasesOf($ref).at(-1)!.schema;
    return Object.keys(target.properties ?? {}).length > 0 ? refer($ref) : formOf(target, refer);
  }
  if (schema["x-kubernetes-int-or-string"]) return "either";
  if (items !== undefined) return `[${formOf(items, refer)}`;
  if (typeof additionalProperties === "object") return `{${formOf(additionalProperties, refer)}`;
  return type ?? "any";
}
