// What a schema asks of a value besides its type, as Markdown.
import { canonicalJson } from "../../core/index.js";
import type { PluginSchema } from "../plugin/index.js";
import { code, item, text } from "./markdown.js";

const literal = (value: unknown): string => code(canonicalJson(value));
const names = (fields: readonly string[]): string => fields.map(code).join(", ");

export function elementOf({ items, additionalProperties }: PluginSchema): PluginSchema | undefined {
  return items ?? (typeof additionalProperties === "object" ? additionalProperties : undefined);
}

/** A list, or nothing. */
export function constraintsOf(schema: PluginSchema, outer: readonly PluginSchema[] = []): string {
  const items = demandsOf(schema).map(([label, value]) => item(`${label}: ${value}`));
  const element = elementOf(schema);
  const inner = element && !outer.includes(element) ? constraintsOf(element, [...outer, element]) : "";
  if (inner !== "") items.push(item(`${schema.items ? "Each item" : "Each value"}:\n${inner}`));
  return items.join("\n");
}

function demandsOf(schema: PluginSchema): [label: string, value: string][] {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf, pattern, format, not } = schema;
  const keys = schema["x-kubernetes-list-map-keys"];
  const isSet = schema.uniqueItems || schema["x-kubernetes-list-type"] === "set";
  const keepsUnknown = schema["x-kubernetes-preserve-unknown-fields"] && schema.type !== undefined;
  // These two branches only repeat the type.
  const anyOf = schema["x-kubernetes-int-or-string"]
    ? schema.anyOf?.filter(({ type }) => !type)
    : schema.anyOf;
  const demands: [string, string | false | undefined][] = [
    ["Default", schema.default != null && literal(schema.default)],
    ["Values", schema.enum?.map(literal).join(", ")],
    ["Format", format && code(format)],
    [exclusiveMinimum ? "Greater than" : "Minimum", minimum?.toString()],
    [exclusiveMaximum ? "Less than" : "Maximum", maximum?.toString()],
    ["Multiple of", multipleOf?.toString()],
    ["Length", range(schema.minLength, schema.maxLength)],
    ["Pattern", pattern && code(pattern)],
    ["Items", range(schema.minItems, schema.maxItems)],
    ["Unique by", keys?.length ? names(keys) : isSet && "value"],
    ["Entries", range(schema.minProperties, schema.maxProperties)],
    ["Unknown fields", keepsUnknown && "kept"],
    ["Holds", schema["x-kubernetes-embedded-resource"] && "a whole Kubernetes object"],
    ["All of", branches(schema.allOf?.filter((part) => !part.anyOf?.every(({ type }) => type)))],
    ["At least one of", branches(anyOf)],
    ["Exactly one of", branches(schema.oneOf)],
    ["Not", not && branches([not])],
    ...(schema["x-kubernetes-validations"] ?? []).map(({ rule, message }): [string, string] => [
      "Rule",
      `${message ? `${text(message)}<br>` : ""}${code(rule.trim().replace(/\s*\n\s*/g, " "))}`,
    ]),
  ];
  return demands.flatMap(([label, value]) => (value ? [[label, value]] : []));
}

function range(least: number | undefined, most: number | undefined): string | undefined {
  if (most === undefined) return least ? `at least ${least}` : undefined;
  return least === most ? `exactly ${most}` : least ? `${least} to ${most}` : `at most ${most}`;
}

function branches(list: readonly PluginSchema[] = []): string {
  return list.map((branch) => `(${describeBranch(branch) || "anything"})`).join(", ");
}

function describeBranch(branch: PluginSchema): string {
  const { required = [], properties = {}, items } = branch;
  const parts = Object.entries(properties).map(([name, field]) => [code(name), field] as const);
  if (items) parts.push(["each item", items]);
  return [
    ...(required.length > 0 ? [`has ${names(required)}`] : []),
    ...demandsOf(branch).map(([label, value]) => `${label.toLowerCase()} ${value}`),
    ...parts.flatMap(([name, part]) => {
      const demand = describeBranch(part);
      return demand === "" ? [] : [`${name}: ${demand}`];
    }),
  ].join("; ");
}
