// A CRD's schemas: their structure, their defaults and their CEL rules.
import { copyJson, type Fault, invalid, isEqual, required } from "../../core/index.js";
import { Unevaluable } from "../cel/errors.js";
import { asResource } from "../cel/field-names.js";
import { engine } from "../cel/index.js";
import { programsOf } from "../cel/programs.js";
import { checkKeywords } from "../keywords.js";
import type { LinkedSchema } from "../linked-schema.js";
import { decode } from "../normalize.js";
import { ruleSitesOf } from "../rule-sites.js";
import { faultIf } from "./checks.js";
import { type Crd, shapeOf } from "./crd.js";
import { checkStructure } from "./crd-structure.js";

/** The server names a schema that all versions share by its place in the older API. */
const SHARED_SCHEMA = "spec.validation.openAPIV3Schema";

interface Place {
  shape: LinkedSchema;
  at: string;
  /** Inside a list whose items have no keys, where a value has no earlier self. */
  isInPlainList: boolean;
  /** The server checks no default inside the values of a map. */
  isInMap: boolean;
}

export function checkSchemas({ spec }: Crd, old: Crd | undefined): Fault[] {
  const versions = spec.versions ?? [];
  const isShared = versions.every(({ schema }) => isEqual(schema, versions[0]!.schema));
  return versions.flatMap((version, index) => {
    const own = `spec.versions[${index}].schema.openAPIV3Schema`;
    const schema = version.schema?.openAPIV3Schema;
    if (schema === undefined) return [required(own)];
    if (isShared && index > 0) return [];
    if (old?.spec.versions?.some((earlier) => isEqual(earlier.schema, version.schema))) return [];
    const at = isShared ? SHARED_SCHEMA : own;
    const faults = checkStructure(schema, at);
    if (faults.length > 0) return faults;
    const shape = shapeOf(version);
    const root = { shape, at, isInPlainList: false, isInMap: false };
    return [
      ...checkRules({ ...root, shape: asResource(shape) }),
      ...placesIn(root).flatMap((place) => [...checkRules(place), ...checkDefault(place)]),
    ];
  });
}

function placesIn(place: Place): Place[] {
  const { shape, at } = place;
  const { properties = [], items, additionalProperties: values } = shape;
  const inner = [...properties].map(([key, field]) => ({
    ...place,
    shape: field,
    at: `${at}.properties[${key}]`,
  }));
  const isInPlainList = place.isInPlainList || shape["x-kubernetes-list-type"] !== "map";
  if (items) inner.push({ ...place, shape: items, at: `${at}.items`, isInPlainList });
  if (typeof values === "object")
    inner.push({ ...place, shape: values, at: `${at}.additionalProperties`, isInMap: true });
  return inner.flatMap((each) => [each, ...placesIn(each)]);
}

function checkRules({ shape, at, isInPlainList }: Place): Fault[] {
  const rules = shape["x-kubernetes-validations"];
  if (rules === undefined) return [];
  return programsOf(shape).flatMap(({ source, test, usesOldSelf }) => {
    const path = `${at}.x-kubernetes-validations[${rules.indexOf(source)}].rule`;
    if (test instanceof Unevaluable)
      return [invalid(path, source.rule, `compilation failed: ${test.message}`)];
    const rule = "oldSelf cannot be used inside a list whose x-kubernetes-list-type is not map";
    return faultIf(usesOldSelf && isInPlainList, invalid(path, source.rule, rule));
  });
}

function checkDefault({ shape, at, isInMap }: Place): Fault[] {
  if (shape.default == null || isInMap) return [];
  const [path, value] = [`${at}.default`, shape.default];
  const undecoded = decode({ value: copyJson(value) }, { properties: new Map([["value", shape]]) });
  if (undecoded.length > 0) return [invalid(path, value, "must not have unknown fields")];
  const faults = checkKeywords(value, shape, path);
  return faults.length > 0 ? faults : engine.evaluate(ruleSitesOf(value, shape, path, undefined)).faults;
}
