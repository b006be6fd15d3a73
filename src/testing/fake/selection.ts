import { labelMatcher, parseFieldSelector } from "../../runtime/client/selectors.js";
import { messageOf } from "../../runtime/rest/errors.js";
import { fieldAt } from "../../runtime/json-values.js";
import { shapeOfField, type LinkedSchema } from "../../runtime/validation/linked-schema.js";
import type { Call } from "./call.js";
import type { ApiObject } from "./objects.js";
import type { Resource } from "./resource.js";
import { failure } from "./status.js";

/** Built-in selectable fields that are not named after their paths. */
const FIELD_PATHS = new Map([
  ["events source", "source.component"],
  ["jobs.batch status.successful", "status.succeeded"],
]);

/** Compiles a call's label and field selectors into a test of objects in the call's version. */
export function selectorOf({ resource, query }: Call): (object: ApiObject) => boolean {
  try {
    const matchesLabels = labelMatcher(query["labelSelector"]);
    const terms = parseFieldSelector(query["fieldSelector"] ?? "").map(({ field, operator, value }) => {
      const read = fieldReader(resource, field);
      return (object: ApiObject) => (read(object) === value) === (operator === "=");
    });
    return (object) => matchesLabels(object.metadata.labels) && terms.every((holds) => holds(object));
  } catch (error) {
    throw failure(400, messageOf(error));
  }
}

function fieldReader(
  { descriptor, collection, shape }: Resource,
  field: string,
): (object: ApiObject) => string {
  const { builtin, scope, selectableFields } = descriptor;
  const common = ["metadata.name", ...(scope === "Namespaced" ? ["metadata.namespace"] : [])];
  if (!common.includes(field) && !selectableFields.includes(field)) {
    throw new Error(`field label not supported: ${field}`);
  }
  const path = (FIELD_PATHS.get(`${collection} ${field}`) ?? field).split(".");
  // A Go field that is not set still has a value.
  const type = builtin ? path.reduce<LinkedSchema | undefined>(shapeOfField, shape)?.type : undefined;
  const unset = type === "boolean" ? false : type === "integer" ? 0 : "";
  return (object) => String((fieldAt(object, path) as string | number | boolean | undefined) ?? unset);
}

export function isInScope({ namespace }: Call, object: ApiObject): boolean {
  return namespace === undefined || object.metadata.namespace === namespace;
}
