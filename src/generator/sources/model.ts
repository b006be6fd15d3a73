import type { CelRule, PrinterColumn, Schema, Scope, Subresources, Verb } from "../../core/index.js";
import type { Location, Problem } from "../common/diagnostics.js";
import {
  type GroupVersion,
  type Method,
  type MethodType,
  type NamedType,
  OBJECT_META,
  referencesOf,
  type TypeId,
} from "../../schema/index.js";

export { OBJECT_META };
export type {
  CelRule,
  GroupVersion,
  Method,
  MethodType,
  NamedType,
  TypeId,
  PrinterColumn,
  Schema,
  Scope,
  Subresources,
  Verb,
};

/**
 * What every source produces and every emitter reads. Its schemas are resolved, and share their equal parts, so
 * nothing may change one. A recursive type is a cycle, and every cycle passes a schema that has a `typeId`.
 */
export interface Model {
  kinds: Kind[];
  /** The type of every `typeId` but `OBJECT_META`. */
  types: Map<TypeId, NamedType>;
}

/** One version of one kind. */
export interface Kind extends GroupVersion {
  kind: string;
  listKind: string;
  plural: string;
  singular: string;
  scope: Scope;
  shortNames: string[];
  categories: string[];
  /** Clients are generated for served versions only. */
  served: boolean;
  storage: boolean;
  deprecated?: { warning?: string | undefined } | undefined;
  subresources: Subresources;
  printerColumns: PrinterColumn[];
  /** OpenAPI and discovery do not publish them. */
  printerColumnsUnknown?: boolean | undefined;
  /** As field selectors spell them: `spec.image`. */
  selectableFields: string[];
  /** The whole object. It may leave out `apiVersion`, `kind` and `metadata`. */
  schema: Schema;
  /** The entry of `types` that is this kind, if other types or methods may refer to it. */
  typeId?: TypeId | undefined;
  /** Undefined means every verb that the subresources allow. */
  verbs?: Verb[] | undefined;
  methods?: Method[] | undefined;
  /** True for kinds served by Go code rather than through a CRD: strategic patch, unconditional update. */
  builtin?: boolean | undefined;
  /** The source's own identifier for the group (`+groupGoName`). */
  groupIdentifier?: string | undefined;
  /** Labels and annotations for the CRD that `kgen crd` writes. */
  crdMetadata?: { labels?: Record<string, string>; annotations?: Record<string, string> } | undefined;
  /** Every version of the CRD it came from: two CRDs for one kind conflict even if they share no version. */
  crdVersions?: string[] | undefined;
  /** The CRD it came from, which all its versions share. */
  crd?: Crd | undefined;
  /** Why the kind could not be read in full. It is an error unless a filter leaves the kind out. */
  unread?: Problem | undefined;
  location: Location;
}

/** What `kgen diff` needs of a CRD beyond its versions, of which a filter may leave only some. */
interface Crd {
  /** As it was written, with the keys that kgen does not know. */
  document: Readonly<Record<string, unknown>>;
  stored: Pick<Kind, "version" | "schema"> | undefined;
  /** Whether its schemas were written with `$ref`s, and so may be far larger than its text. */
  hasReferences: boolean;
}

/** The types that a kind needs directly. */
export function typesUsedBy({ schema, typeId, methods = [] }: Kind): TypeId[] {
  const bodies = methods.flatMap(({ input, result }) => [input, result]);
  return [
    ...(typeId === undefined ? [] : [typeId]),
    ...referencesOf(schema),
    ...bodies.flatMap((body) => (typeof body === "object" ? [body.type] : [])),
  ];
}

export const RULE_FIELDS = [
  "rule",
  "message",
  "messageExpression",
  "reason",
  "fieldPath",
  "optionalOldSelf",
] satisfies (keyof CelRule)[];
