import { compileFaults } from "../../../runtime/validation/cel/programs.js";
import { type Fault, forbidden, invalid, required } from "../../../runtime/validation/faults.js";
import type { Schema } from "../../../runtime/schema.js";
import { isEqual } from "../objects.js";
import { type Crd, shapeOf } from "./crd.js";

/** The commonest reasons for which a server refuses a CRD's schemas. */
export function checkSchemas({ spec }: Crd, old: Crd | undefined): Fault[] {
  const versions = spec.versions ?? [];
  // The server names a schema that all versions share by its place in the older API.
  const isShared = versions.every(({ schema }) => isEqual(schema, versions[0]!.schema));
  return versions.flatMap((version, index) => {
    const own = `spec.versions[${index}].schema.openAPIV3Schema`;
    const schema = version.schema?.openAPIV3Schema;
    if (schema === undefined) return [required(own)];
    if (old?.spec.versions?.some((earlier) => isEqual(earlier.schema, version.schema))) return [];
    const at = isShared ? "spec.validation.openAPIV3Schema" : own;
    const faults = checkStructure(schema, at);
    if (faults.length > 0) return faults;
    return compileFaults(shapeOf(version)).map(({ path, rule, cause }) =>
      invalid(at, rule, `compilation failed at ${path || "the root"}: ${cause}`),
    );
  });
}

function checkStructure(schema: Schema, at: string): Fault[] {
  const { $ref, type, properties = {}, additionalProperties: values, items } = schema;
  if ($ref !== undefined) return [forbidden(`${at}.$ref`, "$ref is not supported")];
  const faults: Fault[] = [];
  const mayLackType = schema["x-kubernetes-preserve-unknown-fields"] || schema["x-kubernetes-int-or-string"];
  if (type === undefined && !mayLackType) faults.push(required(`${at}.type`, "must not be empty"));
  if (type === "array" && items === undefined) faults.push(required(`${at}.items`, "must be specified"));
  if (values !== undefined && values !== true && Object.keys(properties).length > 0)
    faults.push(
      forbidden(`${at}.additionalProperties`, "additionalProperties and properties are mutual exclusive"),
    );
  return [
    ...faults,
    ...Object.entries(properties).flatMap(([name, field]) =>
      checkStructure(field, `${at}.properties[${name}]`),
    ),
    ...(typeof values === "object" ? checkStructure(values, `${at}.additionalProperties`) : []),
    ...(items ? checkStructure(items, `${at}.items`) : []),
  ];
}
