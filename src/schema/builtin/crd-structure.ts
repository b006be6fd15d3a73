// The commonest ways in which a CRD's schema is not structural.
import { RE2JS } from "re2js";
import { type Fault, fieldOf, forbidden, invalid, isEmpty, required, type Schema } from "../../core/index.js";
import { checkOneOf, faultIf } from "./checks.js";

const TYPES = ["array", "boolean", "integer", "number", "object", "string"];
const UNSUPPORTED = [
  "$ref",
  "$schema",
  "id",
  "additionalItems",
  "patternProperties",
  "definitions",
  "dependencies",
];
/** A branch may only narrow values. */
const NOT_IN_BRANCHES = ["type", "default", "description", "title", "nullable", "x-kubernetes-validations"];

const PRESERVES = "x-kubernetes-preserve-unknown-fields";
const LIST_TYPE = "x-kubernetes-list-type";
const LIST_KEYS = "x-kubernetes-list-map-keys";

export function checkStructure(root: Schema, at: string): Fault[] {
  const { type: _type, properties = {}, ...limits } = root.properties?.["metadata"] ?? {};
  const limitsMetadata =
    Object.keys(limits).length > 0 ||
    Object.keys(properties).some((key) => key !== "name" && key !== "generateName");
  return [
    ...faultIf(
      root.type && root.type !== "object",
      invalid(`${at}.type`, root.type, "must be object at the root"),
    ),
    ...faultIf(
      limitsMetadata,
      forbidden(`${at}.properties[metadata]`, "must not specify anything other than name and generateName"),
    ),
    ...checkNode(root, at, false),
  ];
}

function checkNode(schema: Schema, at: string, isInBranch: boolean): Fault[] {
  const { properties = {}, additionalProperties: values, items } = schema;
  const unsupported = UNSUPPORTED.filter((key) => !isEmpty(fieldOf(schema, key)));
  if (unsupported.length > 0)
    return unsupported.map((key) => forbidden(`${at}.${key}`, `${key} is not supported`));
  if (Array.isArray(items))
    return [forbidden(`${at}.items`, "items must be a schema object and not an array")];
  return [
    ...(isInBranch ? checkBranch(schema, at) : [...checkType(schema, at), ...checkList(schema, at)]),
    ...checkKeywords(schema, at),
    ...Object.entries(properties).flatMap(([name, field]) =>
      checkNode(field, `${at}.properties[${name}]`, isInBranch),
    ),
    ...(typeof values === "object" ? checkNode(values, `${at}.additionalProperties`, isInBranch) : []),
    ...(items ? checkNode(items, `${at}.items`, isInBranch) : []),
    ...(["allOf", "anyOf", "oneOf"] as const).flatMap((key) =>
      key === "anyOf" && isIntOrString(schema[key])
        ? []
        : (schema[key] ?? []).flatMap((branch, index) => checkNode(branch, `${at}.${key}[${index}]`, true)),
    ),
    ...(schema.not ? checkNode(schema.not, `${at}.not`, true) : []),
  ];
}

/** The one union whose branches may have types. */
function isIntOrString(branches: Schema[] = []): boolean {
  return JSON.stringify(branches) === '[{"type":"integer"},{"type":"string"}]';
}

function checkBranch(schema: Schema, at: string): Fault[] {
  return NOT_IN_BRANCHES.filter((key) => fieldOf(schema, key)).map((key) =>
    forbidden(`${at}.${key}`, "must be empty to be structural"),
  );
}

function checkType(schema: Schema, at: string): Fault[] {
  const { type, items, properties } = schema;
  const mayLackType = schema[PRESERVES] || schema["x-kubernetes-int-or-string"];
  return [
    ...faultIf(!type && !mayLackType, required(`${at}.type`, "must not be empty")),
    ...checkOneOf(`${at}.type`, type, TYPES),
    ...faultIf(type === "array" && items === undefined, required(`${at}.items`, "must be specified")),
    ...faultIf(
      schema["x-kubernetes-embedded-resource"] && !schema[PRESERVES] && isEmpty(properties),
      required(`${at}.properties`, `must not be empty in an embedded resource without ${PRESERVES}`),
    ),
  ];
}

function checkKeywords(schema: Schema, at: string): Fault[] {
  const { properties, additionalProperties: values = true, uniqueItems, pattern } = schema;
  return [
    ...faultIf(
      values !== true && !isEmpty(properties),
      forbidden(`${at}.additionalProperties`, "additionalProperties and properties are mutual exclusive"),
    ),
    ...faultIf(uniqueItems, forbidden(`${at}.uniqueItems`, `cannot be true; use ${LIST_TYPE}: set`)),
    ...faultIf(
      schema[PRESERVES] === false,
      invalid(`${at}.${PRESERVES}`, false, "must be true or undefined"),
    ),
    ...(pattern ? checkPattern(pattern, `${at}.pattern`) : []),
  ];
}

function checkPattern(pattern: string, path: string): Fault[] {
  try {
    RE2JS.compile(pattern);
    return [];
  } catch (error) {
    return [invalid(path, pattern, `must be a valid regular expression: ${(error as Error).message}`)];
  }
}

function checkList(
  { type, items = {}, [LIST_TYPE]: listType, [LIST_KEYS]: keys = [] }: Schema,
  at: string,
): Fault[] {
  if (listType !== undefined && type !== "array")
    return [invalid(`${at}.type`, type, `must be array if ${LIST_TYPE} is specified`)];
  if (listType === "map") return checkListKeys(items, keys, at);
  const mapType = items["x-kubernetes-map-type"];
  return [
    ...checkOneOf(`${at}.${LIST_TYPE}`, listType, ["atomic", "set", "map"]),
    ...faultIf(keys.length > 0, required(`${at}.${LIST_TYPE}`, `must be map if ${LIST_KEYS} is non-empty`)),
    ...faultIf(
      listType === "set" && items.type === "object" && mapType !== "atomic",
      invalid(`${at}.items.x-kubernetes-map-type`, mapType, "must be atomic in the items of a set"),
    ),
  ];
}

function checkListKeys(items: Schema, keys: readonly string[], at: string): Fault[] {
  if (keys.length === 0) return [required(`${at}.${LIST_KEYS}`, `must not be empty if ${LIST_TYPE} is map`)];
  return keys.flatMap((key) => {
    const field = fieldOf(items.properties, key) as Schema | undefined;
    const path = `${at}.items.properties[${key}]`;
    if (field === undefined)
      return [invalid(`${at}.${LIST_KEYS}`, keys, "entries must all be names of item properties")];
    if (field.type === "array" || field.type === "object")
      return [invalid(`${path}.type`, field.type, "must be a scalar type in the key of a list")];
    return faultIf(
      field.default === undefined && !items.required?.includes(key),
      required(`${path}.default`, "the key of a list must have a default or be a required property"),
    );
  });
}
