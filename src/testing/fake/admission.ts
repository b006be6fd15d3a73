import { type Fault, forbidden, invalid, type ObjectMeta } from "../../core/index.js";
import { checkBuiltin, checkWrite, engine, RULES_SKIPPED, type WriteFindings } from "../../schema/index.js";
import { type Call, warn } from "./call.js";
import { CRDS } from "./crds/crd.js";
import type { ApiObject } from "./objects.js";
import { invalidObject, notFound, notModelled, refused } from "./status.js";
import { keyOf } from "./storage.js";

export const NAMESPACES = { group: "", kind: "Namespace", plural: "namespaces" };

/** Refuses to create anything whose namespace or CRD is missing or on its way out. */
export function checkHome(call: Call, object: ApiObject): void {
  const { resource, storage } = call;
  if (
    resource.definition &&
    storage.get(CRDS, keyOf({ name: resource.collection }))?.metadata.deletionTimestamp
  ) {
    const cause = "create not allowed while custom resource definition is terminating";
    throw refused(resource.descriptor, call.name, cause);
  }
  checkNamespace(call, object);
}

function checkNamespace({ resource, namespace, storage, requireNamespaces }: Call, object: ApiObject): void {
  if (namespace === undefined) return;
  const home = storage.get(NAMESPACES.plural, keyOf({ name: namespace }));
  if (home === undefined && requireNamespaces) throw notFound(NAMESPACES, namespace);
  if (home?.metadata.deletionTimestamp === undefined) return;
  const { name, generateName = "" } = object.metadata;
  const cause = `unable to create new content in namespace ${namespace} because it is being terminated`;
  const error = refused(resource.descriptor, name ?? generateName, cause);
  const message = `namespace ${namespace} is being terminated`;
  error.status.details!.causes = [{ reason: "NamespaceTerminating", message, field: "metadata.namespace" }];
  throw error;
}

/** Throws unless the server would store `object` in place of `old`. */
export function validate(call: Call, object: ApiObject, old: ApiObject | undefined): void {
  const { descriptor, strategy } = call.resource;
  const name = object.metadata.name ?? "";
  if (object.kind !== descriptor.kind) {
    throw invalidObject(descriptor, name, [invalid("kind", object.kind, `must be ${descriptor.kind}`)]);
  }
  const { faults: found, warnings, unevaluatedRules, rulesSkipped } = checkSchema(call, object, old);
  const faults = [
    ...(old === undefined ? [] : checkMetadataUpdate(object.metadata, old.metadata)),
    ...found,
    ...(strategy.check?.(object, old) ?? []),
    ...(rulesSkipped ? [RULES_SKIPPED] : []),
  ];
  warn(
    call,
    warnings.map(({ path, message }) => `${path || "<nil>"}: ${message}`),
  );
  if (faults.length > 0) throw invalidObject(descriptor, name, faults);
  const [rule] = call.ignoreCelRules ? [] : unevaluatedRules;
  if (rule === undefined) return;
  throw notModelled(
    `${descriptor.kind}'s CEL rule on ${rule.path || "the whole object"} (${rule.rule.trim()}): ${rule.cause}`,
    "pass ignoreCelRules: true to skip all rules, or use startTestCluster",
  );
}

function checkSchema(call: Call, object: ApiObject, old: ApiObject | undefined): WriteFindings {
  const { descriptor, shape } = call.resource;
  if (descriptor.builtin) {
    const faults = checkBuiltin(object, old, descriptor, shape, call.kubernetes);
    return { faults, warnings: [], unevaluatedRules: [], rulesSkipped: false };
  }
  const subresource = call.subresource === "status" ? "status" : undefined;
  // The fake brings the engine, since neither a CRD nor code from an older kgen has one.
  return checkWrite(object, descriptor, shape, {
    old,
    subresource,
    cel: engine,
    kubernetes: call.kubernetes,
    ignoreRules: call.ignoreCelRules,
  });
}

function checkMetadataUpdate(metadata: ObjectMeta, old: ObjectMeta): Fault[] {
  const faults = (["uid", "deletionTimestamp", "deletionGracePeriodSeconds"] as const)
    .filter((key) => metadata[key] !== old[key])
    .map((key) => invalid(`metadata.${key}`, metadata[key], "field is immutable"));
  const added = metadata.finalizers?.filter((finalizer) => !old.finalizers?.includes(finalizer)) ?? [];
  if (old.deletionTimestamp === undefined || added.length === 0) return faults;
  const detail = `no new finalizers can be added if the object is being deleted, found new finalizers ${JSON.stringify(added)}`;
  return [...faults, forbidden("metadata.finalizers", detail)];
}
