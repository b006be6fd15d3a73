import { deepCopy } from "../../../runtime/client/deep-copy.js";
import type { KindDescriptor } from "../../../runtime/client/descriptor.js";
import { type Fault, forbidden, invalid, required } from "../../../runtime/validation/faults.js";
import { fieldAt, isObject, type JsonObject } from "../../../runtime/json-values.js";
import { checkObject } from "../../../runtime/validation/rules.js";
import { type LinkedSchema, walk } from "../../../runtime/validation/linked-schema.js";
import { type ApiObject, isEqual } from "../objects.js";

const STANDARD_FINALIZERS = ["kubernetes", "orphan", "foregroundDeletion"];

/** What a built-in kind's schema says. Go cannot tell an empty field from an absent one, so neither does this. */
export function checkGoObject(object: ApiObject, descriptor: KindDescriptor, shape: LinkedSchema): Fault[] {
  // The server checks little of a status, whatever its schema says.
  const { status: _status, ...sparse } = deepCopy(object) as ApiObject;
  walk(sparse, shape, (struct, { required: names = [] }) => {
    if (!isObject(struct)) return;
    for (const [key, value] of Object.entries(struct)) {
      if (value === null || (value === "" && names.includes(key))) delete struct[key];
    }
  });
  const bare = (object.metadata.finalizers ?? []).filter(
    (name) => !name.includes("/") && !STANDARD_FINALIZERS.includes(name),
  );
  const isStrict = ["", "apps", "batch"].includes(descriptor.group);
  return [
    ...checkObject(sparse, descriptor, shape),
    ...(isStrict ? bare : []).map((name) =>
      invalid(
        `metadata.finalizers[${object.metadata.finalizers!.indexOf(name)}]`,
        name,
        "name is neither a standard finalizer name nor is it fully qualified",
      ),
    ),
  ];
}

export function valueAt(object: unknown, path: string): unknown {
  return fieldAt(object, path.split("."));
}

export function checkPresent(object: JsonObject, paths: readonly string[], at = ""): Fault[] {
  return paths.filter((path) => !valueAt(object, path)).map((path) => required(at + path));
}

export function checkUnchanged(
  object: ApiObject,
  old: ApiObject | undefined,
  paths: readonly string[],
): Fault[] {
  const changed =
    old === undefined ? [] : paths.filter((path) => !isEqual(valueAt(object, path), valueAt(old, path)));
  return changed.map((path) => invalid(path, valueAt(object, path), "field is immutable"));
}

/** For the kinds whose spec may change only in the fields named. */
export function checkOnlyChanged(
  object: ApiObject,
  old: ApiObject | undefined,
  mutable: readonly string[],
): Fault[] {
  const rest = ({ spec }: ApiObject): unknown =>
    Object.fromEntries(Object.entries(spec as JsonObject).filter(([key]) => !mutable.includes(key)));
  if (old === undefined || isEqual(rest(object), rest(old))) return [];
  return [forbidden("spec", `updates to fields other than ${mutable.join(", ")} are forbidden`)];
}

export function checkRange(path: string, value: unknown, least: number, most = Infinity): Fault[] {
  if (typeof value !== "number" || (value >= least && value <= most)) return [];
  const range =
    most === Infinity ? `greater than or equal to ${least}` : `between ${least} and ${most}, inclusive`;
  return [invalid(path, value, `must be ${range}`)];
}
