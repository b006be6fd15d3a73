import { fieldAt, labelMatcher, parseFieldSelector } from "../../core/index.js";
import { messageOf } from "../../runtime/index.js";
import { isAtLeast, type LinkedSchema, shapeOfField } from "../../schema/index.js";
import type { Call } from "./call.js";
import type { ApiObject } from "./objects.js";
import type { Resource } from "./resource.js";
import { shardMatcher, shardSelectorOf } from "./shards.js";
import { failure } from "./status.js";

/** The built-in fields that are not named after their paths, by collection. The first path that is set counts. */
const FIELD_PATHS = new Map([
  ["events source", ["source.component", "reportingComponent"]],
  ["jobs.batch status.successful", ["status.succeeded"]],
]);

/** Fields that the server still takes and that no generated client offers. */
const LEGACY_FIELD_PATHS = new Map([
  ["pods spec.host", ["spec.nodeName"]],
  // Accepted, but always empty.
  ["pods status.podIPs", []],
]);

/** Namespaced, and yet the server's list of their fields lacks `metadata.namespace`. */
const WITHOUT_NAMESPACE_FIELD = new Set(["podcertificaterequests.certificates.k8s.io"]);

/** Compiles a call's label, field and shard selectors into a test of objects in the call's version. */
export function selectorOf(call: Call): (object: ApiObject) => boolean {
  const { resource, query, kubernetes } = call;
  try {
    const matchesLabels = labelMatcher(query["labelSelector"]);
    if (!isAtLeast(kubernetes, "1.35")) checkPairedCommas(query["labelSelector"] ?? "");
    // The server drops a term that is only a sign.
    const terms = parseFieldSelector(query["fieldSelector"] ?? "")
      .filter(({ field, value }) => field !== "" || value !== "")
      .map(({ field, operator, value }) => {
        const read = fieldReader(resource, field);
        return (object: ApiObject) => (read(object) === value) === (operator === "=");
      });
    terms.push(shardMatcher(shardSelectorOf(call)));
    return (object) => matchesLabels(object.metadata.labels) && terms.every((holds) => holds(object));
  } catch (error) {
    throw failure(400, messageOf(error));
  }
}

/** Before 1.35 the server reads the commas of a set in pairs, and wants a value after each pair. */
function checkPairedCommas(selector: string): void {
  for (const [run] of selector.replace(/\s/g, "").matchAll(/,+\)?/g)) {
    if (run.endsWith(")") && (run.length - 1) % 2 === 0)
      throw new Error(`invalid label selector ${JSON.stringify(selector)}: a value must follow ",,"`);
  }
}

function fieldReader(resource: Resource, field: string): (object: ApiObject) => string {
  const paths = pathsOf(resource, field).map((path) => path.split("."));
  // A Go field that is not set still has a value.
  const type = resource.descriptor.builtin
    ? paths[0]?.reduce<LinkedSchema | undefined>(shapeOfField, resource.shape)?.type
    : undefined;
  const unset = type === "boolean" ? false : type === "integer" ? 0 : "";
  return (object) => {
    const value = paths.map((path) => fieldAt(object, path)).find((found) => found != null);
    return String((value as string | number | boolean | undefined) ?? unset);
  };
}

function pathsOf({ descriptor, collection }: Resource, field: string): string[] {
  const { builtin, scope, selectableFields } = descriptor;
  const key = `${collection} ${field}`;
  // A built-in kind with no selectors of its own takes a namespace, whatever its scope.
  const takesNamespace =
    (scope === "Namespaced" && !WITHOUT_NAMESPACE_FIELD.has(collection)) ||
    (builtin && selectableFields.length === 0);
  const fields = ["metadata.name", ...(takesNamespace ? ["metadata.namespace"] : []), ...selectableFields];
  const paths = fields.includes(field) ? (FIELD_PATHS.get(key) ?? [field]) : LEGACY_FIELD_PATHS.get(key);
  if (paths === undefined) throw new Error(`field label not supported: ${field}`);
  return paths;
}

export function isInScope({ namespace }: Call, object: ApiObject): boolean {
  return namespace === undefined || object.metadata.namespace === namespace;
}
