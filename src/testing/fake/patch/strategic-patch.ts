import { canonicalJson, fieldOf, isObject, type JsonObject, setField } from "../../../core/index.js";
import { type LinkedSchema, shapeOfField } from "../../../schema/index.js";
import { failure, unclassified } from "../status.js";

const ORDER = "$setElementOrder/";
const DELETIONS = "$deleteFromPrimitiveList/";

type Identify = (item: unknown) => string;

/** A strategic merge patch, with its directives. The target is not changed. */
export function strategicPatch(
  target: JsonObject,
  patch: JsonObject,
  shape: LinkedSchema | undefined,
): JsonObject {
  const { $patch: directive, $retainKeys: retained, ...fields } = patch;
  if (directive === "replace") return withoutDirectives(fields) as JsonObject;
  if (directive === "delete") return {};
  if (directive !== undefined) throw unclassified(`unknown patch type: ${canonicalJson(directive)}`);
  const merged = retained === undefined ? { ...target } : retain(target, fields, retained);
  for (const [key, value] of Object.entries(fields)) {
    if (key.startsWith(ORDER) || key.startsWith(DELETIONS)) continue;
    const result = mergeValue(fieldOf(merged, key), value, shapeOfField(shape, key));
    if (result === undefined) delete merged[key];
    else setField(merged, key, result);
  }
  for (const [key, argument] of Object.entries(fields)) {
    const prefix = [ORDER, DELETIONS].find((candidate) => key.startsWith(candidate));
    const name = key.slice(prefix?.length);
    const items = fieldOf(merged, name);
    if (prefix === undefined || !Array.isArray(items)) continue;
    if (!Array.isArray(argument)) throw failure(400, `invalid patch: ${key} must be a list`);
    const original = fieldOf(target, name);
    const identify = identifierOf(shapeOfField(shape, name));
    const result =
      prefix === ORDER
        ? arrange(items, argument, Array.isArray(original) ? original : [], identify)
        : items.filter((item) => !argument.includes(item));
    setField(merged, name, result);
  }
  return merged;
}

function retain(target: JsonObject, fields: JsonObject, retained: unknown): JsonObject {
  const written = Object.keys(fields).filter((key) => fields[key] !== null && !key.startsWith("$"));
  if (!Array.isArray(retained) || !written.every((key) => retained.includes(key))) {
    throw failure(400, "invalid patch: $retainKeys must list every field that the patch sets");
  }
  return Object.fromEntries(Object.entries(target).filter(([key]) => retained.includes(key)));
}

/** Undefined removes the field. */
function mergeValue(current: unknown, patch: unknown, shape: LinkedSchema | undefined): unknown {
  const strategies = shape?.["x-kubernetes-patch-strategy"]?.split(",") ?? [];
  if (patch === null) return undefined;
  if (isObject(current) && isObject(patch)) {
    return strategies.includes("replace") ? patch : strategicPatch(current, patch, shape);
  }
  if (Array.isArray(current) && Array.isArray(patch)) {
    return strategies.includes("merge") ? mergeList(current, patch, shape!) : patch;
  }
  return withoutDirectives(patch);
}

/** For a part of the patch that meets nothing to merge with. */
function withoutDirectives(patch: unknown): unknown {
  if (Array.isArray(patch)) return patch.map(withoutDirectives).filter((item) => item !== undefined);
  if (!isObject(patch)) return patch;
  if (patch["$patch"] !== undefined) return undefined;
  const fields = Object.entries(patch).map(([key, value]) => [key, withoutDirectives(value)] as const);
  return Object.fromEntries(fields.filter(([, value]) => value != null));
}

function identifierOf(shape: LinkedSchema | undefined): Identify {
  const key = shape?.["x-kubernetes-patch-merge-key"];
  return (item) => {
    if (key === undefined || !isObject(item)) return canonicalJson(item);
    if (item[key] !== undefined) return canonicalJson(item[key]);
    throw unclassified(`map: ${canonicalJson(item)} does not contain declared merge key: ${key}`);
  };
}

function mergeList(current: unknown[], patch: unknown[], shape: LinkedSchema): unknown[] {
  const identify = identifierOf(shape);
  const withDirective = (directive: unknown): unknown[] =>
    patch.filter((item) => fieldOf(item, "$patch") === directive);
  const plain = withDirective(undefined);
  if (withDirective("replace").length > 0) return plain;
  const deleted = withDirective("delete").map(identify);
  if (deleted.length + plain.length < patch.length) throw unclassified("unknown patch type in a list");
  const kept = current.filter((item) => !deleted.includes(identify(item)));
  const merged = [...kept];
  for (const item of plain) {
    const index = merged.findIndex((candidate) => identify(candidate) === identify(item));
    if (index < 0) merged.push(item);
    else merged[index] = mergeValue(merged[index], item, shape.items);
  }
  return arrange(merged, plain, kept, identify);
}

/** Items that `wanted` names take its order. The others stay ahead of whatever they preceded in `original`. */
function arrange(items: unknown[], wanted: unknown[], original: unknown[], identify: Identify): unknown[] {
  const positionIn = (list: unknown[]): ((item: unknown) => number) => {
    const identities = list.map(identify);
    return (item) => identities.indexOf(identify(item));
  };
  const [wantedAt, originalAt] = [positionIn(wanted), positionIn(original)];
  const others = items.filter((item) => wantedAt(item) < 0);
  const named = items.filter((item) => wantedAt(item) >= 0).sort((a, b) => wantedAt(a) - wantedAt(b));
  const arranged = named.flatMap((item) => {
    const ahead = others.findLastIndex(
      (other) => originalAt(other) >= 0 && originalAt(other) < originalAt(item),
    );
    return [...others.splice(0, ahead + 1), item];
  });
  return [...arranged, ...others];
}
