// Takes a manifest of a built-in kind through the server's steps, with the code that the fake server uses.
import { withBigInts } from "../runtime/rest/exact-integers.js";
import { applyGoDefaults } from "../runtime/validation/builtin/defaults.js";
import { readAsGo } from "../runtime/validation/builtin/encoding.js";
import { addJobSelector } from "../runtime/validation/builtin/jobs.js";
import type { ApiObject } from "../runtime/validation/builtin/objects.js";
import { checkBuiltin, rulesOf } from "../runtime/validation/builtin/rules.js";
import { checkNodePorts, type PortRange } from "../runtime/validation/builtin/services.js";
import { distinct, type Fault } from "../runtime/validation/faults.js";
import type { KindSchema } from "../runtime/validation/kind-schema.js";
import { asCreated, overTheWire } from "../runtime/validation/validate.js";

/** Stands for the one that the server gives a new object. */
const NEW_UID = "00000000-0000-0000-0000-000000000000";

export function builtinFaults(
  manifest: unknown,
  stored: unknown,
  schema: KindSchema,
  nodePorts: PortRange | undefined,
): Fault[] {
  const { descriptor } = schema;
  const { object, faults } = read(manifest, schema, true);
  if (object === undefined) return faults;
  // Admission and the scheduler add to a pod what no manifest has, so it cannot be compared with one.
  const before = stored === undefined || descriptor.kind === "Pod" ? undefined : read(stored, schema, false);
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
    ...checkBuiltin(object, old, descriptor, schema.shape()),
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
  const faults = readAsGo(decoded, schema.shape());
  if (faults.some(({ reason }) => reason !== "FieldUnknown")) return { faults };
  const object = isWritten ? asCreated(decoded, schema.descriptor) : decoded;
  applyGoDefaults(object, schema.shape());
  return { object: object as ApiObject, faults };
}

/** The server names some fields by their places in its own types. This is where a manifest has them. */
export function asInManifest(path: string, kind: string): string {
  if (kind !== "CustomResourceDefinition")
    return path.replace(/\btemplate\.(labels|annotations)$/, "template.metadata.$1");
  return path
    .replace(/^spec\.validation\b/, "spec.versions[0].schema")
    .replace(/^spec\.(subresources|additionalPrinterColumns)\b/, "spec.versions[0].$1");
}
