// Markers → schema keywords.
import type { Diagnostics } from "../../common/diagnostics.js";
import type { CelRule, Schema } from "../../../core/index.js";
import { boundsNothing, faultOfBound } from "./bounds.js";
import { MarkerSyntaxError, parseAsWritten, parseValue } from "./grammar.js";
import { reportIgnored } from "./ignored.js";
import { type Marker, type Markers, reportContradiction } from "./markers.js";
import { ruleLocations } from "./rule-locations.js";
import { ITEMS_PREFIX, type MarkerName, VALIDATION_PREFIX } from "./table.js";
import { checkValues, typedValue } from "./values.js";

export interface KeywordContext {
  purpose: "clients" | "crds";
  diagnostics: Diagnostics;
  /** A schema with the keywords of what it refers to. */
  expand: (schema: Schema) => Schema;
  /** The value of the constant in `+default=ref(Name)`, where that is honoured. */
  constant?: ((name: string) => unknown) | undefined;
}

type ValueCategory = "number" | "string" | "list" | "object";

/** Markers whose value is a keyword's, and what they apply to. */
const PLAIN: Partial<Record<MarkerName, readonly [keyword: keyof Schema, shape?: ValueCategory]>> = {
  "kubebuilder:validation:Minimum": ["minimum", "number"],
  "kubebuilder:validation:Maximum": ["maximum", "number"],
  "kubebuilder:validation:ExclusiveMinimum": ["exclusiveMinimum", "number"],
  "kubebuilder:validation:ExclusiveMaximum": ["exclusiveMaximum", "number"],
  "kubebuilder:validation:MultipleOf": ["multipleOf", "number"],
  "kubebuilder:validation:MinLength": ["minLength", "string"],
  "kubebuilder:validation:MaxLength": ["maxLength", "string"],
  "kubebuilder:validation:Pattern": ["pattern", "string"],
  "kubebuilder:validation:MinItems": ["minItems", "list"],
  "kubebuilder:validation:MaxItems": ["maxItems", "list"],
  "kubebuilder:validation:UniqueItems": ["uniqueItems", "list"],
  "kubebuilder:validation:MinProperties": ["minProperties", "object"],
  "kubebuilder:validation:MaxProperties": ["maxProperties", "object"],
  "kubebuilder:validation:Enum": ["enum"],
  "kubebuilder:validation:Format": ["format"],
  "kubebuilder:validation:XPreserveUnknownFields": ["x-kubernetes-preserve-unknown-fields"],
  "kubebuilder:validation:XEmbeddedResource": ["x-kubernetes-embedded-resource"],
  "kubebuilder:title": ["title"],
  "kubebuilder:externalDocs": ["externalDocs"],
  "kubebuilder:example": ["example"],
  nullable: ["nullable"],
  listType: ["x-kubernetes-list-type", "list"],
  mapType: ["x-kubernetes-map-type", "object"],
  structType: ["x-kubernetes-map-type", "object"],
};

const BOUNDS = [
  ["kubebuilder:validation:Minimum", "kubebuilder:validation:Maximum"],
  ["kubebuilder:validation:MinLength", "kubebuilder:validation:MaxLength"],
  ["kubebuilder:validation:MinItems", "kubebuilder:validation:MaxItems"],
  ["kubebuilder:validation:MinProperties", "kubebuilder:validation:MaxProperties"],
] as const;

/** A copy of the schema with the keywords that the markers ask for. */
export function applyMarkers(base: Schema, markers: Markers, context: KeywordContext): Schema {
  if (markers.list.length === 0 && markers.items === undefined) return base;
  const schema = overrideType(base, markers, context);
  const expanded = context.expand(schema);
  for (const marker of markers.list) applyPlain(schema, expanded, marker, markers, context);
  if (markers.has("kubebuilder:validation:Maximum") && schema.maximum === undefined)
    delete schema.exclusiveMaximum;
  if (markers.has("kubebuilder:validation:Minimum") && schema.minimum === undefined)
    delete schema.exclusiveMinimum;
  applyListKeys(schema, expanded, markers, context);
  applyDefault(schema, markers, context);
  addRules(schema, rulesOf(markers));
  checkBounds(markers, context.diagnostics);
  checkValues(schema, markers, context.expand, context.diagnostics);
  if (markers.items !== undefined) applyToItems(schema, expanded, markers.items, context);
  return schema;
}

export function addRules(schema: Schema, rules: readonly CelRule[]): void {
  if (rules.length > 0) {
    schema["x-kubernetes-validations"] = [...(schema["x-kubernetes-validations"] ?? []), ...rules];
  }
}

function overrideType(base: Schema, markers: Markers, context: KeywordContext): Schema {
  const type = markers.last("kubebuilder:validation:Type")?.value;
  const intOrString = markers.has("kubebuilder:validation:XIntOrString");
  const schema = type === undefined ? { ...base } : withType(base, type, context);
  if (intOrString) schema["x-kubernetes-int-or-string"] = true;
  return schema;
}

function withType(base: Schema, type: NonNullable<Schema["type"]> | "", context: KeywordContext): Schema {
  const { type: actual, description } = context.expand(base);
  if (type === actual) return { ...base };
  const typed: Schema = type === "" ? {} : { type };
  if (context.purpose === "crds" && (base.$ref === undefined || actual === undefined || type === "")) {
    const { type: _replaced, ...rest } = base;
    return { ...rest, ...typed };
  }
  // What was true of the old type, its fields and its format, says nothing of the new one.
  if (description !== undefined) typed.description = description;
  if (base.nullable === true) typed.nullable = true;
  if (actual === undefined && type === "object") typed["x-kubernetes-preserve-unknown-fields"] = true;
  return typed;
}

function fits(shape: ValueCategory, { type, "x-kubernetes-int-or-string": intOrString }: Schema): boolean {
  if (shape === "string" && intOrString === true) return true;
  // A type that is still being read, or one that takes any value, has no type to contradict.
  if (type === undefined) return intOrString !== true;
  return shape === "number"
    ? type === "integer" || type === "number"
    : type === (shape === "list" ? "array" : shape);
}

function applyPlain(
  schema: Schema,
  expanded: Schema,
  marker: Marker,
  markers: Markers,
  context: KeywordContext,
): void {
  const [keyword, shape] = PLAIN[marker.name] ?? [];
  if (keyword === undefined) return;
  if (shape !== undefined && !fits(shape, expanded)) return reportWrongType(marker, shape, expanded, context);
  if (shape === "number") {
    if (boundsNothing(marker, expanded, markers)) return;
    const format = markers.last("kubebuilder:validation:Format")?.value ?? expanded.format ?? "";
    const fault = faultOfBound(marker, { ...expanded, format });
    if (fault !== undefined) return reportIgnored(context.diagnostics, fault);
  }
  const { value, written } = marker;
  if (keyword === "enum")
    schema.enum = typedValue(value, written, { items: expanded }, context.expand) as unknown[];
  else if (keyword === "example") schema.example = typedValue(value, written, expanded, context.expand);
  else if (value === false || value === "") delete schema[keyword];
  else Object.assign(schema, { [keyword]: value });
}

function applyListKeys(schema: Schema, expanded: Schema, markers: Markers, context: KeywordContext): void {
  const keys = markers.all("listMapKey");
  if (keys[0] === undefined) return;
  if ((schema["x-kubernetes-list-type"] ?? expanded["x-kubernetes-list-type"]) !== "map") {
    const { label, location } = keys[0];
    return reportIgnored(context.diagnostics, {
      message: `${label} needs +listType=map`,
      location,
      fix: "add that",
    });
  }
  schema["x-kubernetes-list-map-keys"] = [...new Set(keys.map(({ value }) => value))];
}

function applyDefault(schema: Schema, markers: Markers, context: KeywordContext): void {
  const { value, written } =
    markers.last("kubebuilder:default") ?? jsonDefault(markers.last("default"), context);
  if (value !== undefined && value !== null)
    schema.default = typedValue(value, written, schema, context.expand);
}

function jsonDefault(
  marker: Marker<"default"> | undefined,
  context: KeywordContext,
): { value?: unknown; written?: unknown } {
  if (marker === undefined) return {};
  const constant = /^ref\((.*)\)$/.exec(marker.value)?.[1];
  if (constant !== undefined) {
    const value = context.constant?.(constant);
    return { value, written: value };
  }
  try {
    return { value: parseValue(marker.value, "json"), written: parseAsWritten(marker.value, "json") };
  } catch (error) {
    if (!(error instanceof MarkerSyntaxError)) throw error;
    const { label, location } = marker;
    reportIgnored(context.diagnostics, {
      message: `${label}: ${error.message}`,
      location,
      fix: "write it as JSON",
    });
    return {};
  }
}

function rulesOf(markers: Markers): CelRule[] {
  const count = (keys: string[]): string => keys.map((key) => `(has(self.${key})?1:0)`).join("+");
  const among = (keys: string[]): string => `one of the fields in [${keys.join(" ")}]`;
  return [
    ...markers.all("kubebuilder:validation:XValidation").map(({ value, location }) => {
      const rule = {
        rule: "",
        ...Object.fromEntries(Object.entries(value).filter(([, part]) => part !== "")),
      };
      ruleLocations.set(rule, location);
      return rule;
    }),
    ...(markers.has("k8s:immutable") ? [{ rule: "self == oldSelf", message: "field is immutable" }] : []),
    ...markers.all("kubebuilder:validation:AtMostOneOf").map(({ value }) => ({
      rule: `${count(value)} <= 1`,
      message: `at most ${among(value)} may be set`,
    })),
    ...markers.all("kubebuilder:validation:ExactlyOneOf").map(({ value }) => ({
      rule: `${count(value)} == 1`,
      message: `exactly ${among(value)} must be set`,
    })),
    ...markers.all("kubebuilder:validation:AtLeastOneOf").map(({ value }) => ({
      rule: value.map((key) => `has(self.${key})`).join("||"),
      message: `at least ${among(value)} must be set`,
    })),
  ];
}

function checkBounds(markers: Markers, diagnostics: Diagnostics): void {
  for (const [lower, upper] of BOUNDS) {
    const [least, most] = [markers.last(lower), markers.last(upper)];
    if (least !== undefined && most !== undefined && least.value > most.value) {
      reportContradiction(least, most, diagnostics);
    }
  }
}

function applyToItems(schema: Schema, expanded: Schema, markers: Markers, context: KeywordContext): void {
  if (expanded.type === "array" && expanded.items !== undefined) {
    schema.items = applyMarkers(expanded.items, markers, context);
    return;
  }
  for (const marker of markers.list) reportWrongType(marker, "list", expanded, context);
}

function reportWrongType(
  marker: Marker,
  shape: ValueCategory,
  { type }: Schema,
  context: KeywordContext,
): void {
  const article = shape === "object" ? "an" : "a";
  const twin = marker.name.replace(VALIDATION_PREFIX, ITEMS_PREFIX);
  reportIgnored(context.diagnostics, {
    message: `${marker.label} applies to ${article} ${shape}, but this is of type ${type ?? "any"}`,
    location: marker.location,
    fix:
      type === "array" && twin !== marker.name
        ? `for its elements, write +${twin}`
        : "remove it, or change the type",
  });
}
