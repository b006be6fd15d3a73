import { deepCopy, fieldAt, fieldOf } from "../../core/index.js";
import { messageOf } from "../../runtime/index.js";
import { checkHome, NAMESPACES, validate } from "./admission.js";
import type { Backend, Call } from "./call.js";
import { CRDS } from "./crds/crd.js";
import { establish } from "./crds/naming.js";
import { claim, readBody } from "./edits.js";
import { type ApiObject, fromWire, setAt } from "./objects.js";
import { notModelled } from "./status.js";
import { keyOf } from "./storage.js";
import { checkAbsent, prepareNew, store } from "./writes.js";

/** What a create would discard, and a test may want in place from the start. */
const KEPT = [["status"], ["metadata", "creationTimestamp"], ["metadata", "generation"]];

/** Stores objects as a create does, but with their status and server-owned metadata. */
export function seed(backend: Backend, objects: readonly object[], namespace: string): void {
  const namespaces = objects.flatMap((object, index) => {
    try {
      return seedOne(backend, fromWire(object), namespace).metadata.namespace ?? [];
    } catch (cause) {
      throw new Error(`FakeServer cannot store objects[${index}]: ${messageOf(cause)}`, { cause });
    }
  });
  // Last, since the objects may include their own Namespace.
  seedNamespaces(backend, namespaces);
}

/** Creates those that are missing. */
export function seedNamespaces(backend: Backend, names: readonly string[]): void {
  for (const name of names) {
    if (backend.storage.get(NAMESPACES.plural, keyOf({ name })) === undefined)
      seedOne(backend, { apiVersion: "v1", kind: "Namespace", metadata: { name } }, name);
  }
}

function seedOne(backend: Backend, body: unknown, defaultNamespace: string): ApiObject {
  const [apiVersion, kind] = [fieldOf(body, "apiVersion"), fieldOf(body, "kind")];
  if (typeof apiVersion !== "string" || typeof kind !== "string")
    throw new Error("it needs an apiVersion and a kind");
  const resource = backend.catalog.find(apiVersion, "kind", kind);
  if (resource === undefined) throw new Error(`schemas has no ${kind} in ${apiVersion}`);
  if (resource.strategy.unmodelled) throw notModelled(resource.strategy.unmodelled);
  const namespace = fieldAt(body, ["metadata", "namespace"]) || defaultNamespace;
  const call: Call = {
    ...backend,
    ignoreCelRules: true,
    requireNamespaces: false,
    user: { name: "seed" },
    resource,
    namespace: resource.descriptor.scope === "Cluster" ? undefined : (namespace as string),
    name: "",
    subresource: undefined,
    query: { fieldManager: "seed", fieldValidation: "Strict" },
    contentType: "application/json",
    body,
    warnings: [],
  };
  const stated = KEPT.filter((path) => fieldAt(body, path) != null);
  const given = readBody(call, resource, "CreateOptions");
  const original = deepCopy(given) as ApiObject;
  claim(call, given);
  checkHome(call, given);
  const object = prepareNew(call, given, given.metadata.uid);
  for (const path of stated) setAt(object, path, fieldAt(original, path));
  if (object.metadata.deletionTimestamp) object.metadata.deletionGracePeriodSeconds ??= 0;
  if (resource.collection === CRDS) {
    // Generators write an empty status into CRD files. The objects after this one may be of its kind.
    resource.strategy.prepare?.(object, undefined, backend.storage);
    establish(call, object);
  }
  validate(call, object, undefined);
  checkAbsent(call, object);
  return store(call, object, undefined);
}
