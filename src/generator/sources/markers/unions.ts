// TypeScript's `A | B`, where a literal field tells the members apart → one object schema with a `oneOf`.
import type { CelRule, Schema } from "../model.js";
import { canonicalJson, fieldOf } from "../../../core/index.js";
import type { TypeExpression } from "./declarations.js";
import { descriptionOf } from "./description.js";
import { applyMarkers } from "./keywords.js";
import type { Place, SchemaBuilder } from "./schema-builder.js";
import { UnionError, Uniter } from "./unite.js";

const ONE_INTERFACE =
  "use one interface with an optional field for each case and +kubebuilder:validation:ExactlyOneOf";
const CEL_KEYWORDS = new Set(
  `true false null in as break const continue else for function if import let loop package namespace return var
  void while`.split(/\s+/),
);

/** Throws `UnionError`. */
export function unionSchema(
  members: readonly TypeExpression[],
  place: Place,
  builder: SchemaBuilder,
): Schema {
  const uniter = new Uniter(builder);
  const cases = casesOf(members, builder).map((member) => uniter.resolve(caseSchema(member, place, builder)));
  const tag = tagOf(cases, uniter);
  const valuesOf = (schema: Schema): unknown[] => uniter.resolve(schema.properties?.[tag] ?? {}).enum ?? [];
  const labels = cases.map((schema) => valuesOf(schema).map(canonicalJson).join(" or "));

  // A rule cannot stand inside a `oneOf`, so a member's own rules move up, behind a test of the tag.
  const rules = cases.flatMap((schema) =>
    (schema["x-kubernetes-validations"] ?? []).map((rule) => guarded(rule, tag, valuesOf(schema))),
  );
  const { shared, narrowings } = uniter.unite(cases.map(structureOf), labels);
  const meanings = cases.flatMap(({ description, properties }, index) => {
    const meaning = properties?.[tag]?.description ?? description;
    return meaning === undefined ? [] : `For ${labels[index]}: ${meaning}`;
  });
  const tagSchema = {
    ...shared.properties?.[tag],
    ...(meanings.length > 0 && { description: meanings.join("\n") }),
  };
  return {
    ...shared,
    properties: { ...shared.properties, [tag]: tagSchema },
    oneOf: narrowings.map((narrowing) => ({ ...narrowing, required: [tag, ...(narrowing.required ?? [])] })),
    ...(rules.length > 0 && { "x-kubernetes-validations": rules }),
  };
}

/** The members, with those of nested unions in their place, and each one once. */
function casesOf(members: readonly TypeExpression[], builder: SchemaBuilder): TypeExpression[] {
  const seen = new Set<string>();
  const visit = (member: TypeExpression): TypeExpression[] => {
    if (member.kind === "named" && seen.size === seen.add(canonicalJson(member)).size) return [];
    const { type } = builder.resolver.underlying(member);
    return type.kind === "union" ? type.members.flatMap(visit) : [member];
  };
  return members.flatMap(visit);
}

/** Read from the member's fields, since its own named type may be the one that led here. */
function caseSchema(member: TypeExpression, place: Place, builder: SchemaBuilder): Schema {
  const struct = builder.resolver.struct(member, place.package);
  if (struct === undefined) return builder.schemaOf(member, place);
  const name = struct.through.at(-1)?.declaration.name;
  const inner = { ...place, package: struct.package, ...(name !== undefined && { label: `type ${name}` }) };
  return struct.through.reduceRight(
    (schema, { package: from, declaration }) => {
      const description = descriptionOf(declaration.doc);
      const marked = applyMarkers(schema, from.typeMarkers(declaration), builder.keywordContext(from));
      return description === undefined ? marked : { ...marked, description };
    },
    builder.schemaOf({ kind: "struct", fields: struct.fields }, inner),
  );
}

/** The first field that every member requires, and limits to values that no other member has. */
function tagOf(cases: readonly Schema[], uniter: Uniter): string {
  if (cases.some(({ type, properties }) => type !== "object" || properties === undefined)) {
    throw new UnionError(
      "a union of different shapes, which a CRD's schema cannot hold",
      `make each member an object with a literal tag, or ${ONE_INTERFACE}`,
    );
  }
  let nearMiss = "";
  for (const name of Object.keys(cases[0]?.properties ?? {})) {
    const lists = cases.map(
      ({ properties }) => uniter.resolve((fieldOf(properties, name) as Schema) ?? {}).enum,
    );
    if (lists.some((list) => list === undefined)) continue;
    const values = lists.flat().map(canonicalJson);
    const twice = values.find((value, index) => values.indexOf(value) !== index);
    const isRequired = cases.every(({ required }) => required?.includes(name));
    if (twice === undefined && isRequired) return name;
    nearMiss ||= twice === undefined ? ` (${name} is optional in one)` : ` (two have ${name}: ${twice})`;
  }
  throw new UnionError(
    `a union of objects that no literal field tells apart${nearMiss}`,
    `give each member a required tag of its own, such as type: "git", or ${ONE_INTERFACE}`,
  );
}

function structureOf(member: Schema): Schema {
  const { "x-kubernetes-validations": _rules, description: _description, ...schema } = member;
  return schema;
}

function guarded(rule: CelRule, tag: string, values: readonly unknown[]): CelRule {
  const field = celNameOf(tag);
  const comparesWithOld = /\boldSelf\b/.test(rule.rule);
  const old = rule.optionalOldSelf ? "oldSelf.orValue(self)" : "oldSelf";
  const guards = ["self", ...(comparesWithOld ? [old] : [])].map((object) =>
    values.map((value) => `${object}.${field} != ${canonicalJson(value)}`).join(" && "),
  );
  // The server's own message would quote the guard too.
  const message = rule.messageExpression === undefined && { message: `failed rule: ${rule.rule}` };
  return { ...message, ...rule, rule: `${guards.join(" || ")} || (${rule.rule})` };
}

function celNameOf(name: string): string {
  const escapes: Record<string, string> = { __: "underscores", ".": "dot", "-": "dash", "/": "slash" };
  if (CEL_KEYWORDS.has(name)) return `__${name}__`;
  return name.replaceAll(/__|[./-]/g, (text) => `__${escapes[text]}__`);
}
