import { childPath } from "../../core/index.js";
import type { LinkedSchema } from "../linked-schema.js";

/** One part of a CRD's schema. */
export interface Place {
  shape: LinkedSchema;
  /** Its path in the schema, such as `.properties[spec].items`. */
  at: string;
  /** Its path in an object, such as `spec[]`. */
  field: string;
  /** Inside a list whose items have no keys, where a value has no earlier self. */
  isInPlainList: boolean;
  /** The server checks no default inside the values of a map. */
  isInMap: boolean;
}

/** The root, and then every part inside it. */
export function placesOf(shape: LinkedSchema): Place[] {
  return withInner({ shape, at: "", field: "", isInPlainList: false, isInMap: false });
}

function withInner(place: Place): Place[] {
  const { shape, at, field } = place;
  const { properties = [], items, additionalProperties: values } = shape;
  const inner = [...properties].map(([key, property]) => ({
    ...place,
    shape: property,
    at: `${at}.properties[${key}]`,
    field: childPath(field, key),
  }));
  const each = { ...place, field: `${field}[]` };
  const isInPlainList = place.isInPlainList || shape["x-kubernetes-list-type"] !== "map";
  if (items) inner.push({ ...each, shape: items, at: `${at}.items`, isInPlainList });
  if (typeof values === "object")
    inner.push({ ...each, shape: values, at: `${at}.additionalProperties`, isInMap: true });
  return [place, ...inner.flatMap(withInner)];
}
