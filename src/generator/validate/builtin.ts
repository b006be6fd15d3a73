// Takes a manifest of a built-in kind through the server's steps, with the code that the fake server uses.
import { distinct, type Fault, fieldOf, isObject, withBigInts, withoutValue } from "../../core/index.js";
import {
  addJobSelector,
  type ApiObject,
  applyGoDefaults,
  asCreated,
  checkBuiltin,
  checkNodePorts,
  keyRule,
  type KindSchema,
  overTheWire,
  type PortRange,
  readAsGo,
  rulesOf,
  segmentsOf,
} from "../../schema/index.js";
import type { ValuePath } from "../sources/documents/parse.js";

/** Stands for the one that the server gives a new object. */
const NEW_UID = "00000000-0000-0000-0000-000000000000";

export interface PlacedFault extends Fault {
  /** Where the manifest has the field, if the path does not say. */
  readonly place?: ValuePath;
}

export function builtinFaults(
  manifest: unknown,
  stored: unknown,
  schema: KindSchema,
  nodePorts: PortRange | undefined,
): PlacedFault[] {
  const { kind } = schema.descriptor;
  const mistyped = kind === "Secret" ? checkSecretEntries(manifest) : [];
  if (mistyped.length > 0) return mistyped;
  return checkManifest(manifest, stored, schema, nodePorts).map((fault) => ({
    ...fault,
    place: segmentsOf(asInManifest(fault.path, kind), manifest),
  }));
}

/** A slip such as `{ user:hunter2 }` or `user: {hunter2}` puts a value in a key, which a fault's path would show. */
function checkSecretEntries(secret: unknown): PlacedFault[] {
  return ["data", "stringData"].flatMap((field) => {
    const entries = fieldOf(secret, field);
    return Object.entries(isObject(entries) ? entries : {}).flatMap(([key, value]) => {
      const [place, problem] = [[field, key], keyRule(key)];
      if (problem) return [{ ...withoutValue(field, problem), place }];
      if (typeof value !== "object" || value === null) return [];
      return [
        { ...withoutValue(`${field}.${key}`, "must be of type string", "FieldValueTypeInvalid"), place },
      ];
    });
  });
}

function checkManifest(
  manifest: unknown,
  stored: unknown,
  schema: KindSchema,
  nodePorts: PortRange | undefined,
): Fault[] {
  const { descriptor } = schema;
  const { object, faults } = read(manifest, schema, true);
  if (object === undefined) return faults;
  const before = stored === undefined ? undefined : read(stored, schema, false);
  if (before && before.object === undefined)
    return before.faults.map((fault) => ({ ...fault, message: `the old object: ${fault.message}` }));
  const old = before?.object;

  object.metadata.uid = old?.metadata.uid ?? NEW_UID;
  if (old?.["status"] !== undefined) object["status"] = old["status"];
  // An apply keeps the selector and labels that the server gave a job.
  if (old && descriptor.kind === "Job") addJobSelector(object);
  rulesOf(descriptor)?.prepare?.(object, old);
  return distinct([
    ...faults,
    ...checkBuiltin(object, old, descriptor, schema.shape(), schema.kubernetes),
    ...(descriptor.kind === "Service" ? checkNodePorts(object, nodePorts) : []),
  ]);
}

/** Decodes and defaults a copy. There is no object if a value fits no Go type. */
function read(
  value: unknown,
  schema: KindSchema,
  isWritten: boolean,
): { object?: ApiObject; faults: Fault[] } {
  const { object: sent, fault } = overTheWire(value);
  if (fault) return { faults: [fault] };
  const decoded = withBigInts(sent);
  const faults = readAsGo(decoded, schema.shape(), schema.kubernetes);
  if (faults.some(({ reason }) => reason !== "FieldUnknown")) return { faults };
  const object = isWritten ? asCreated(decoded, schema.descriptor) : decoded;
  applyGoDefaults(object, schema.shape(), schema.kubernetes);
  return { object: object as ApiObject, faults };
}

/** The server names some fields by their places in its own types. This is where a manifest has them. */
function asInManifest(path: string, kind: string): string {
  if (kind !== "CustomResourceDefinition")
    return path.replace(/\btemplate\.(labels|annotations)$/, "template.metadata.$1");
  return path
    .replace(/^spec\.validation\b/, "spec.versions[0].schema")
    .replace(/^spec\.(subresources|additionalPrinterColumns)\b/, "spec.versions[0].$1");
}
