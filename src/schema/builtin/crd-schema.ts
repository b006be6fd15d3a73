// A CRD's schemas: their structure, their defaults and their CEL rules.
import { copyJson, type Fault, invalid, isEqual, required } from "../../core/index.js";
import { engine } from "../cel/index.js";
import { checkKeywords } from "../keywords.js";
import type { KubernetesVersion } from "../kubernetes-version.js";
import { decode } from "../normalize.js";
import { ruleSitesOf } from "../rule-sites.js";
import { type Crd, shapeOf } from "./crd.js";
import { type Place, placesOf } from "./crd-places.js";
import { refusedRules } from "./crd-rules.js";
import { checkStructure } from "./crd-structure.js";

/** The server names a schema that all versions share by its place in the older API. */
const SHARED_SCHEMA = "spec.validation.openAPIV3Schema";

export function checkSchemas({ spec }: Crd, old: Crd | undefined, kubernetes: KubernetesVersion): Fault[] {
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
    const refused = refusedRules(shape, kubernetes, old?.spec.versions?.map(shapeOf));
    return [
      ...refused.map((rule) => invalid(at + rule.at, rule.source[rule.part], rule.cause)),
      ...placesOf(shape)
        .slice(1)
        .flatMap((place) => checkDefault({ ...place, at: at + place.at }, kubernetes)),
    ];
  });
}

function checkDefault({ shape, at, isInMap }: Place, kubernetes: KubernetesVersion): Fault[] {
  if (shape.default == null || isInMap) return [];
  const [path, value] = [`${at}.default`, shape.default];
  const undecoded = decode({ value: copyJson(value) }, { properties: new Map([["value", shape]]) });
  if (undecoded.length > 0) return [invalid(path, value, "must not have unknown fields")];
  const faults = checkKeywords(value, shape, path, kubernetes);
  return faults.length > 0
    ? faults
    : engine.evaluate(ruleSitesOf(value, shape, path, undefined), kubernetes).faults;
}
