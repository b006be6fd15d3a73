// A built-in kind's schema calls a field required if Go always writes it, though the server may not need it.
import { deepCopy, isObject, type JsonObject } from "../core/index.js";
import { type LinkedSchema, walk } from "./linked-schema.js";
import { type Fills, OPTIONAL_EVERYWHERE, OPTIONAL_IN_PLACES } from "./optional-on-write-table.js";

/** Such as `core.Container`, the same in every version. */
export function goTypeName({ id = "" }: LinkedSchema): string {
  return id.replace(/^.*\/([^/]+)\/[^/.]+\./, "$1.");
}

/** Whether the server does without a required field wherever its type stands. */
export function isOptionalOnWrite(id: string, field: string): boolean {
  return OPTIONAL_EVERYWHERE[goTypeName({ id })]?.[field] !== undefined;
}

/** The required fields that a struct lacks and the server does without, each with the value that it gets. */
export function omittedFieldsOf(
  struct: unknown,
  shape: LinkedSchema,
  path: string,
  kind: string,
): [string, unknown][] {
  const missing = isObject(struct)
    ? (shape.required ?? []).filter((name) => !Object.hasOwn(struct, name))
    : [];
  if (missing.length === 0) return [];
  const fills: Fills = {
    ...OPTIONAL_EVERYWHERE[goTypeName(shape)],
    ...OPTIONAL_IN_PLACES[`${kind} ${path.replace(/\[\d+\]/g, "")}`],
  };
  return missing.filter((name) => name in fills).map((name) => [name, fills[name]]);
}

/** Gives a built-in object, in place, the required fields that the server would. */
export function fillAsServer(object: JsonObject, shape: LinkedSchema, kind: string): void {
  walk(object, shape, (struct, inner, path) => {
    for (const [name, fill] of omittedFieldsOf(struct, inner, path, kind))
      if (fill !== null) (struct as JsonObject)[name] = deepCopy(fill);
  });
}

/** For each struct of a built-in kind, the required fields that the server does without in any of its places. */
export function optionalFieldsOf(root: LinkedSchema, kind: string): (shape: LinkedSchema) => string[] {
  const inPlaces = new Map<string, string[]>();
  for (const [place, fills] of Object.entries(OPTIONAL_IN_PLACES)) {
    if (!place.startsWith(`${kind} `)) continue;
    let shape: LinkedSchema | undefined = root;
    for (const name of place.slice(kind.length + 1).match(/[^.]+/g) ?? []) {
      shape = shape?.properties?.get(name);
      shape = shape?.items ?? shape;
    }
    const type = goTypeName(shape ?? {});
    if (type !== "") inPlaces.set(type, [...(inPlaces.get(type) ?? []), ...Object.keys(fills)]);
  }
  return (shape) => [
    ...Object.keys(OPTIONAL_EVERYWHERE[goTypeName(shape)] ?? {}),
    ...(inPlaces.get(goTypeName(shape)) ?? []),
  ];
}
