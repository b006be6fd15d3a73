import {
  canonicalJson,
  fieldOf,
  isEqual,
  isObject,
  type JsonObject,
  type JsonPatchOperation,
} from "../../core/index.js";

type Patch = JsonPatchOperation[];
type List = readonly unknown[];

// These three keep the work, and the patch, in proportion to the object.
/** Every operation repeats its path, so a changed value at a longer one is replaced whole. */
const LONGEST_PATH = 256;
/** A value that takes more is replaced whole. */
const MOST_OPERATIONS = 1000;
/** Matching a list's items reads all of them, so those of lists that are nested deeper are paired in order. */
const MATCHED_LIST_LEVELS = 4;

interface Place {
  readonly path: string;
  /** How many lists hold the value. */
  readonly lists: number;
}

/** The JSON patch that turns `before` into `after`. An undefined field is absent. */
export function diffJson(before: unknown, after: unknown): Patch {
  const patch: Patch = [];
  diffValues(before, after, { path: "", lists: 0 }, patch);
  return patch;
}

function diffValues(before: unknown, after: unknown, place: Place, patch: Patch): void {
  if (before === after) return;
  const { path } = place;
  const start = patch.length;
  const isShort = path.length <= LONGEST_PATH;
  if (isShort && Array.isArray(before) && Array.isArray(after)) diffLists(before, after, place, patch);
  else if (isShort && isObject(before) && isObject(after)) diffObjects(before, after, place, patch);
  else if (!isEqual(before, after ?? null)) patch.push({ op: "replace", path, value: after ?? null });
  if (path !== "" && patch.length - start > MOST_OPERATIONS)
    patch.splice(start, Infinity, { op: "replace", path, value: after });
}

function diffObjects(before: JsonObject, after: JsonObject, { path, lists }: Place, patch: Patch): void {
  for (const key of Object.keys(before)) {
    const value = fieldOf(after, key);
    if (value === undefined) patch.push({ op: "remove", path: pointer(path, key) });
    else if (value !== before[key])
      diffValues(before[key], value, { path: pointer(path, key), lists }, patch);
  }
  for (const key of Object.keys(after)) {
    const value = after[key];
    if (value !== undefined && !Object.hasOwn(before, key))
      patch.push({ op: "add", path: pointer(path, key), value });
  }
}

function pointer(path: string, key: string): string {
  return `${path}/${/[~/]/.test(key) ? key.replaceAll("~", "~0").replaceAll("/", "~1") : key}`;
}

/** Walks both lists once. Two items are paired unless one of them has its match further on in the other list. */
function diffLists(before: List, after: List, { path, lists }: Place, patch: Patch): void {
  const isMatched = lists < MATCHED_LIST_LEVELS && before.length + after.length > 2;
  const [oldIds, newIds] = isMatched ? [before.map(identityOf), after.map(identityOf)] : [[], []];
  const [lastOld, lastNew] = [lastIndexes(oldIds), lastIndexes(newIds)];
  for (let from = 0, to = 0; from < before.length || to < after.length;) {
    const itemPath = `${path}/${to}`;
    const differ = oldIds[from] !== newIds[to];
    const newComesLater = differ && (lastOld.get(newIds[to]) ?? -1) > from;
    const oldComesLater = differ && (lastNew.get(oldIds[from]) ?? -1) > to;
    if (to === after.length || (newComesLater && !oldComesLater)) {
      patch.push({ op: "remove", path: itemPath });
      from++;
    } else if (from === before.length || (oldComesLater && !newComesLater)) {
      patch.push({ op: "add", path: itemPath, value: after[to++] ?? null });
    } else {
      diffValues(before[from++], after[to++], { path: itemPath, lists: lists + 1 }, patch);
    }
  }
}

function identityOf(item: unknown): string {
  return canonicalJson(fieldOf(item, "name") ?? item);
}

function lastIndexes(identities: readonly string[]): Map<string | undefined, number> {
  return new Map(identities.map((identity, index) => [identity, index]));
}
