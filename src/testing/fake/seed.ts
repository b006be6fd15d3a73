import { deepCopy } from "../../runtime/client/deep-copy.js";
import { messageOf } from "../../runtime/rest/errors.js";
import { stringifyJson } from "../../runtime/rest/json.js";
import { fieldAt, fieldOf } from "../../runtime/json-values.js";
import { validate } from "./admission.js";
import type { Backend, Call } from "./call.js";
import type { Catalog } from "./catalog.js";
import { replacement } from "./edits.js";
import { type ApiObject, parseBody, setAt } from "./objects.js";
import { notModelled } from "./status.js";
import { insert, prepareNew } from "./writes.js";

/** What a create would discard, and a test may want in place from the start. */
const KEPT = [["status"], ["metadata", "creationTimestamp"], ["metadata", "generation"]];

/** Stores objects as a create does, but with their status and server-owned metadata. */
export function seed(
  backend: Backend,
  catalog: Catalog,
  objects: readonly object[],
  namespace: string,
): void {
  for (const [index, object] of objects.entries()) {
    try {
      seedOne(backend, catalog, parseBody(stringifyJson(object)), namespace);
    } catch (cause) {
      throw new Error(`FakeServer cannot store objects[${index}]: ${messageOf(cause)}`, { cause });
    }
  }
}

function seedOne(backend: Backend, catalog: Catalog, body: unknown, defaultNamespace: string): void {
  const [apiVersion, kind] = [fieldOf(body, "apiVersion"), fieldOf(body, "kind")];
  if (typeof apiVersion !== "string" || typeof kind !== "string")
    throw new Error("it needs an apiVersion and a kind");
  const resource = catalog.find(apiVersion, "kind", kind);
  if (resource === undefined) throw new Error(`schemas has no ${kind} in ${apiVersion}`);
  if (resource.strategy.unmodelled) throw notModelled(resource.strategy.unmodelled);
  const namespace = fieldAt(body, ["metadata", "namespace"]) || defaultNamespace;
  const call: Call = {
    ...backend,
    ignoreCelRules: true,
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
  const { given, perform } = replacement(call, resource, "CreateOptions");
  const original = deepCopy(given) as ApiObject;
  const object = prepareNew(call, perform(resource.blank()), given.metadata.uid);
  for (const path of stated) setAt(object, path, fieldAt(original, path));
  if (object.metadata.deletionTimestamp) object.metadata.deletionGracePeriodSeconds ??= 0;
  validate(call, object, undefined);
  insert(call, object);
}
