// Every marker that kgen reads, in Go and in TypeScript. docs/markers.md is written from this table.
import type { ValueType } from "./grammar.js";

export type Target = "package" | "type" | "field";

export interface ValueDefinition {
  readonly type: ValueType;
  readonly optional?: boolean;
  readonly choices?: readonly string[];
}

/** A marker takes one `value`, or named `arguments`, or neither. */
export interface MarkerDefinition {
  readonly on: readonly Target[];
  readonly help: string;
  readonly value?: ValueDefinition;
  readonly arguments?: Readonly<Record<string, ValueDefinition>>;
  /** Other spellings. */
  readonly aliases?: readonly string[];
  /** True if a second one adds to the first. Otherwise two that differ are reported. */
  readonly repeats?: boolean;
}

type Section = Readonly<Record<string, MarkerDefinition>>;

const PACKAGE = ["package"] as const;
const TYPE = ["type"] as const;
const FIELD = ["field"] as const;
const BOTH = ["type", "field"] as const;

const STRING = { type: "string" } as const;
const INTEGER = { type: "integer" } as const;
const NUMBER = { type: "number" } as const;
const BOOLEAN = { type: "boolean" } as const;
const ANY = { type: "any" } as const;
const RAW = { type: "raw" } as const;
const MAYBE_RAW = { type: "raw", optional: true } as const;
const STRINGS = { type: "strings" } as const;
const MAYBE_STRING = { type: "string", optional: true } as const;
const MAYBE_STRINGS = { type: "strings", optional: true } as const;
const MAP_TYPE = { type: "string", choices: ["atomic", "granular"] } as const;

const PACKAGES = {
  groupName: { on: PACKAGE, value: MAYBE_STRING, help: "The API group. Empty for the core group." },
  versionName: { on: PACKAGE, value: STRING, help: "The version, if it is not the package's name." },
  groupGoName: { on: PACKAGE, value: STRING, help: "Starts the group's accessors: `East` gives `eastV1()`." },
  "kubebuilder:skip": { on: PACKAGE, help: "The package declares no kinds." },
  "k8s:client-gen": { on: PACKAGE, value: RAW, help: "With `false`, the package gets no clients." },
} as const satisfies Section;

const CLIENTS = {
  genclient: { on: TYPE, help: "The type is a kind, and gets a client." },
  "genclient:nonNamespaced": { on: TYPE, help: "The kind is cluster-scoped." },
  "genclient:noStatus": { on: TYPE, help: "Drops the status verbs, which a field named `Status` implies." },
  "genclient:noVerbs": { on: TYPE, help: "Drops every standard verb. Methods remain." },
  "genclient:readonly": { on: TYPE, help: "Keeps `get`, `list`, `watch` and any `onlyVerbs`." },
  "genclient:skipVerbs": { on: TYPE, value: RAW, repeats: true, help: "Drops verbs: `watch,patch`." },
  "genclient:onlyVerbs": { on: TYPE, value: RAW, repeats: true, help: "Keeps only these verbs: `get,list`." },
  "genclient:method": {
    on: TYPE,
    value: RAW,
    repeats: true,
    help: "Adds a method: `Name,verb=v[,subresource=s][,input=T][,result=T]`. `T` is local or `import/path.Type`.",
  },
  resourceName: { on: TYPE, value: STRING, help: "The plural in URLs." },
} as const satisfies Section;

const KINDS = {
  "kubebuilder:object:root": {
    on: TYPE,
    value: { type: "boolean", optional: true },
    help: "The type is a kind, or a kind's list.",
  },
  "kubebuilder:resource": {
    on: TYPE,
    repeats: true,
    arguments: {
      path: MAYBE_STRING,
      singular: MAYBE_STRING,
      shortName: MAYBE_STRINGS,
      categories: MAYBE_STRINGS,
      scope: { ...MAYBE_STRING, choices: ["Namespaced", "Cluster"] },
    },
    help: "The kind's names and scope. A second one resets `shortName`, `categories` and `scope`.",
  },
  "kubebuilder:subresource:status": { on: TYPE, help: "Adds the status subresource." },
  "kubebuilder:subresource:scale": {
    on: TYPE,
    arguments: { specpath: STRING, statuspath: STRING, selectorpath: MAYBE_STRING },
    help: "Adds the scale subresource.",
  },
  "kubebuilder:printcolumn": {
    on: TYPE,
    repeats: true,
    arguments: {
      name: STRING,
      type: STRING,
      JSONPath: STRING,
      description: MAYBE_STRING,
      format: MAYBE_STRING,
      priority: { type: "integer", optional: true },
    },
    help: "Adds a column to `kubectl get`.",
  },
  "kubebuilder:selectablefield": {
    on: TYPE,
    repeats: true,
    arguments: { JSONPath: STRING },
    help: "Lets field selectors name a field.",
  },
  "kubebuilder:metadata": {
    on: TYPE,
    repeats: true,
    arguments: { annotations: MAYBE_STRINGS, labels: MAYBE_STRINGS },
    help: 'Annotations and labels of the CRD, each as `"key=value"`.',
  },
  "kubebuilder:storageversion": { on: TYPE, help: "The version that is stored. One of several needs it." },
  "kgen:defaultstorageversion": {
    on: TYPE,
    value: STRING,
    help: "Names the version to store while none has `+kubebuilder:storageversion`. Only kgen reads it.",
  },
  "kubebuilder:unservedversion": { on: TYPE, help: "The version is in the CRD, but is not served." },
  "kubebuilder:skipversion": { on: TYPE, help: "The version is left out." },
  "kubebuilder:deprecatedversion": {
    on: TYPE,
    arguments: { warning: MAYBE_STRING },
    help: "The version is deprecated.",
  },
} as const satisfies Section;

const FIELDS = {
  optional: { on: FIELD, help: "The field may be absent." },
  required: { on: FIELD, help: "The field must be present." },
  "k8s:optional": { on: FIELD, help: "As `+optional`." },
  "k8s:required": { on: FIELD, help: "As `+required`, and a string, list or object must not be empty." },
  "kubebuilder:validation:Optional": {
    on: ["package", "field"],
    help: "As `+optional`, and outranks it. On a package, fields are optional unless marked.",
  },
  "kubebuilder:validation:Required": {
    on: ["package", "field"],
    help: "As `+required`, and outranks it. On a package it states the default.",
  },
  nullable: { on: FIELD, help: "The value may be `null`." },
  "kubebuilder:default": { on: FIELD, value: ANY, help: "The server's default. Outranks `+default`." },
  default: { on: FIELD, value: RAW, help: "The server's default, as JSON. `ref(…)` is left out." },
  "kubebuilder:example": { on: FIELD, value: ANY, help: "An example value." },
  "k8s:immutable": { on: FIELD, help: "Once set, the field can be neither changed nor removed." },
  "kubebuilder:validation:Schemaless": { on: FIELD, help: "Ignores the field's type." },
  patchStrategy: {
    on: FIELD,
    repeats: true,
    value: MAYBE_RAW,
    help: "How a strategic merge patch treats a built-in field.",
  },
  patchMergeKey: {
    on: FIELD,
    repeats: true,
    value: MAYBE_RAW,
    help: "The key by which a strategic merge patch merges a list.",
  },
} as const satisfies Section;

export const VALIDATION_PREFIX = "kubebuilder:validation:";
export const ITEMS_PREFIX = "kubebuilder:validation:items:";

/** Each has a twin under `ITEMS_PREFIX`. */
const VALIDATION = {
  "kubebuilder:validation:Minimum": {
    on: BOTH,
    value: NUMBER,
    aliases: ["k8s:minimum"],
    help: "A number's lower bound.",
  },
  "kubebuilder:validation:Maximum": {
    on: BOTH,
    value: NUMBER,
    aliases: ["k8s:maximum"],
    help: "A number's upper bound.",
  },
  "kubebuilder:validation:ExclusiveMinimum": {
    on: BOTH,
    value: BOOLEAN,
    help: "Excludes the minimum itself.",
  },
  "kubebuilder:validation:ExclusiveMaximum": {
    on: BOTH,
    value: BOOLEAN,
    help: "Excludes the maximum itself.",
  },
  "kubebuilder:validation:MultipleOf": { on: BOTH, value: NUMBER, help: "A number's step." },
  "kubebuilder:validation:MinLength": { on: BOTH, value: INTEGER, help: "A string's least length." },
  "kubebuilder:validation:MaxLength": { on: BOTH, value: INTEGER, help: "A string's greatest length." },
  "kubebuilder:validation:Pattern": {
    on: BOTH,
    value: STRING,
    help: "An RE2 expression that a string must match.",
  },
  "kubebuilder:validation:MinItems": { on: BOTH, value: INTEGER, help: "A list's least length." },
  "kubebuilder:validation:MaxItems": {
    on: BOTH,
    value: INTEGER,
    aliases: ["k8s:maxItems"],
    help: "A list's greatest length.",
  },
  "kubebuilder:validation:UniqueItems": {
    on: BOTH,
    value: BOOLEAN,
    help: "Sets `uniqueItems`. The server refuses `true`: use `+listType=set`.",
  },
  "kubebuilder:validation:MinProperties": { on: BOTH, value: INTEGER, help: "An object's fewest keys." },
  "kubebuilder:validation:MaxProperties": { on: BOTH, value: INTEGER, help: "An object's most keys." },
  "kubebuilder:validation:Enum": { on: BOTH, value: { type: "anys" }, help: "The allowed values." },
  "kubebuilder:validation:Format": {
    on: BOTH,
    value: STRING,
    help: "An OpenAPI format, such as `date-time`.",
  },
  "kubebuilder:validation:Type": {
    on: BOTH,
    value: { type: "string", choices: ["string", "integer", "number", "boolean", "array", "object", ""] },
    help: "Overrides the JSON type, as a type with its own `MarshalJSON` needs.",
  },
  "kubebuilder:validation:XIntOrString": { on: BOTH, help: "An integer or a string." },
  "kubebuilder:validation:XPreserveUnknownFields": {
    on: BOTH,
    aliases: ["kubebuilder:pruning:PreserveUnknownFields"],
    help: "The server keeps fields that the schema does not name.",
  },
  "kubebuilder:validation:XEmbeddedResource": {
    on: BOTH,
    aliases: ["kubebuilder:validation:EmbeddedResource"],
    help: "The value is an object with `apiVersion`, `kind` and `metadata`.",
  },
  "kubebuilder:validation:XValidation": {
    on: BOTH,
    repeats: true,
    arguments: {
      rule: STRING,
      message: MAYBE_STRING,
      messageExpression: MAYBE_STRING,
      reason: {
        ...MAYBE_STRING,
        choices: ["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"],
      },
      fieldPath: MAYBE_STRING,
      optionalOldSelf: { type: "boolean", optional: true },
    },
    help: "A CEL rule.",
  },
} as const satisfies Section;

const ONE_OF = { on: TYPE, value: STRINGS, repeats: true } as const;

const SHAPES = {
  "kubebuilder:validation:ExactlyOneOf": { ...ONE_OF, help: "Exactly one of these fields is set." },
  "kubebuilder:validation:AtMostOneOf": { ...ONE_OF, help: "At most one of these fields is set." },
  "kubebuilder:validation:AtLeastOneOf": { ...ONE_OF, help: "At least one of these fields is set." },
  "k8s:enum": { on: TYPE, help: "The allowed values are the type's string constants." },
  enum: { on: TYPE, value: MAYBE_RAW, help: "As `+k8s:enum`, for clients only. A value is ignored." },
  listType: {
    on: BOTH,
    value: { type: "string", choices: ["atomic", "set", "map"] },
    aliases: ["k8s:listType"],
    help: "How server-side apply merges a list.",
  },
  listMapKey: {
    on: BOTH,
    value: STRING,
    repeats: true,
    aliases: ["k8s:listMapKey"],
    help: "A key of a list whose type is `map`.",
  },
  mapType: { on: BOTH, value: MAP_TYPE, help: "How server-side apply merges a map." },
  structType: { on: BOTH, value: MAP_TYPE, help: "How server-side apply merges a struct." },
  "kubebuilder:title": { on: BOTH, value: STRING, help: "The schema's title." },
  "kubebuilder:externalDocs": {
    on: BOTH,
    arguments: { url: STRING, description: MAYBE_STRING },
    help: "A link to more documentation.",
  },
} as const satisfies Section;

export const SECTIONS = {
  Packages: PACKAGES,
  Clients: CLIENTS,
  Kinds: KINDS,
  Fields: FIELDS,
  Validation: VALIDATION,
  "Shapes and documentation": SHAPES,
} as const satisfies Record<string, Section>;

export const MARKERS = { ...PACKAGES, ...CLIENTS, ...KINDS, ...FIELDS, ...VALIDATION, ...SHAPES };

export type MarkerName = keyof typeof MARKERS;

export interface Spelling {
  name: MarkerName;
  definition: MarkerDefinition;
  /** True if it applies to a list's elements. */
  items: boolean;
}

/** Every way to write a marker. */
export const SPELLINGS: ReadonlyMap<string, Spelling> = new Map(
  (Object.entries(MARKERS) as [MarkerName, MarkerDefinition][]).flatMap(([name, definition]) => {
    const plain = [name, ...(definition.aliases ?? [])].map((text): [string, Spelling] => [
      text,
      { name, definition, items: false },
    ]);
    if (!(name in VALIDATION)) return plain;
    return [...plain, [name.replace(VALIDATION_PREFIX, ITEMS_PREFIX), { name, definition, items: true }]];
  }),
);
