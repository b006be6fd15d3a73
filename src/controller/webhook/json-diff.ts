import type { JsonPatchOperation } from "../../runtime/index.js";
import { canonicalJson, fieldOf, isObject, type JsonObject } from "../../runtime/json-values.js";
import { stringifyJson } from "../../runtime/rest/json.js";

type Patch = JsonPatchOperation[];
type List = readonly unknown[];

/** The most pairs of elements that are compared with each other, which keeps long lists from costing n². */
const MOST_PAIRS = 400;

/** The JSON patch that turns `before` into `after` and touches nothing else. An undefined field is absent. */
export function diffJson(before: unknown, after: unknown): Patch {
  const patch: Patch = [];
  diffValues(before, after, "", patch);
  return patch;
}

function diffValues(before: unknown, after: unknown, path: string, patch: Patch): void {
  if (Array.isArray(before) && Array.isArray(after)) diffLists(before, after, path, 0, patch);
  else if (isObject(before) && isObject(after)) diffObjects(before, after, path, patch);
  else if (before !== (after ?? null)) patch.push({ op: "replace", path, value: after ?? null });
}

function diffObjects(before: JsonObject, after: JsonObject, path: string, patch: Patch): void {
  for (const key of Object.keys(before)) {
    const value = fieldOf(after, key);
    if (value === undefined) patch.push({ op: "remove", path: pointer(path, key) });
    else if (value !== before[key]) diffValues(before[key], value, pointer(path, key), patch);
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

/** Both are parts of longer lists, whose elements before `offset` have been patched already. */
function diffLists(before: List, after: List, path: string, offset: number, patch: Patch): void {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && isEqual(before[head], after[head])) head++;
  if (head === before.length && head === after.length) return;
  let tail = 0;
  while (head + tail < shorter && isEqual(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const from = before.slice(head, before.length - tail);
  const to = after.slice(head, after.length - tail);
  const diff = isAligned(from, to)
    ? diffInOrder
    : from.length * to.length <= MOST_PAIRS
      ? diffBySearch
      : diffLong;
  diff(from, to, path, offset + head, patch);
}

function isAligned(before: List, after: List): boolean {
  if (before.length === 0 || after.length === 0 || before.length + after.length === 2) return true;
  return before.every((item, index) => {
    const name = fieldOf(item, "name");
    return typeof name === "string" && name === fieldOf(after[index], "name");
  });
}

function diffInOrder(before: List, after: List, path: string, offset: number, patch: Patch): void {
  for (let index = 0; index < Math.max(before.length, after.length); index++) {
    const place = `${path}/${offset + Math.min(index, after.length)}`;
    if (index >= after.length) patch.push({ op: "remove", path: place });
    else if (index >= before.length) patch.push({ op: "add", path: place, value: after[index] ?? null });
    else diffValues(before[index], after[index], place, patch);
  }
}

interface Route {
  readonly bytes: number;
  readonly step: Patch;
  readonly previous?: Route;
}

/** Edit distance, where each way to line up the elements costs the bytes of its patch. */
function diffBySearch(before: List, after: List, path: string, offset: number, patch: Patch): void {
  const extend = (previous: Route, step: Patch): Route => ({
    bytes: step.reduce((sum, operation) => sum + stringifyJson(operation).length, previous.bytes),
    step,
    previous,
  });
  const add = (index: number): Patch => [
    { op: "add", path: `${path}/${offset + index}`, value: after[index] ?? null },
  ];
  const remove = (index: number): Patch => [{ op: "remove", path: `${path}/${offset + index}` }];

  // routes[n] turns the elements of `before` seen so far into the first n of `after`.
  let routes: Route[] = [{ bytes: 0, step: [] }];
  for (let index = 0; index < after.length; index++) routes.push(extend(routes[index]!, add(index)));
  for (const item of before) {
    const next = [extend(routes[0]!, remove(0))];
    for (let index = 0; index < after.length; index++) {
      const edit: Patch = [];
      diffValues(item, after[index], `${path}/${offset + index}`, edit);
      const choices = [
        extend(routes[index]!, edit),
        extend(routes[index + 1]!, remove(index + 1)),
        extend(next[index]!, add(index)),
      ];
      next.push(choices.reduce((best, route) => (route.bytes < best.bytes ? route : best)));
    }
    routes = next;
  }
  const steps: Patch[] = [];
  for (let route = routes.at(-1); route !== undefined; route = route.previous) steps.push(route.step);
  for (const operation of steps.reverse().flat()) patch.push(operation);
}

/** Splits both lists at the shared element nearest the middle, if there is one that occurs once. */
function diffLong(before: List, after: List, path: string, offset: number, patch: Patch): void {
  const places = new Map<string, number | undefined>();
  after.forEach((item, index) => {
    const text = identityOf(item);
    places.set(text, places.has(text) ? undefined : index);
  });
  const middle = before.length >> 1;
  for (let step = 0; step <= middle; step++) {
    const from = middle + (step % 2 === 0 ? step / 2 : -(step + 1) / 2);
    const to = places.get(identityOf(before[from]));
    if (to === undefined) continue;
    diffLists(before.slice(0, from), after.slice(0, to), path, offset, patch);
    diffValues(before[from], after[to], `${path}/${offset + to}`, patch);
    return diffLists(before.slice(from + 1), after.slice(to + 1), path, offset + to + 1, patch);
  }
  diffInOrder(before, after, path, offset, patch);
}

function identityOf(item: unknown): string {
  return canonicalJson(fieldOf(item, "name") ?? item);
}

function isEqual(before: unknown, after: unknown): boolean {
  if (before === after) return true;
  if (Array.isArray(before)) {
    if (!Array.isArray(after) || before.length !== after.length) return false;
    return before.every((item, index) => isEqual(item, after[index]));
  }
  if (!isObject(before) || !isObject(after)) return false;
  let fields = 0;
  for (const key of Object.keys(after)) {
    if (after[key] === undefined) continue;
    if (!Object.hasOwn(before, key) || !isEqual(before[key], after[key])) return false;
    fields++;
  }
  return fields === Object.keys(before).length;
}
