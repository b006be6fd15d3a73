import type { JsonObject } from "../../core/index.js";

/** Deeper parts stay as they are, so that no object can overflow the stack. */
const DEEPEST_SHARED = 64;
/** V8's `JSON.parse` already shares strings up to this length. */
const LONGEST_INTERNED = 10;
/** The largest object stays the model for this many others, so that an odd one does not stay for ever. */
const MODEL_USES = 64;

/**
 * Finds a model for an object that has no last version and no sibling. The previous object is best in a run of
 * alike ones, which have equally many parts. Otherwise a large one is, since it has a counterpart for most parts.
 * Keeping to one model also saves the list of keys that V8 retains for each shape that is enumerated.
 */
export class RecentModels {
  #previous: { object: object; size: number } | undefined;
  #largest: { object: object; size: number } | undefined;
  #usesLeft = 0;

  /** The object may be the model of the next, so it must be frozen before then. */
  modelFor(object: object): object | undefined {
    const size = countParts(object, 0);
    const model = size === this.#previous?.size ? this.#previous : this.#largest;
    this.#previous = { object, size };
    if (size > (this.#largest?.size ?? 0) || --this.#usesLeft === 0) {
      this.#largest = this.#previous;
      this.#usesLeft = MODEL_USES;
    }
    return model?.object;
  }
}

function countParts(value: unknown, depth: number): number {
  if (typeof value !== "object" || value === null || depth > DEEPEST_SHARED) return 1;
  let count = 1;
  if (Array.isArray(value)) for (const element of value) count += countParts(element, depth + 1);
  else for (const key in value) count += countParts((value as JsonObject)[key], depth + 1);
  return count;
}

/**
 * Replaces each part of a freshly parsed object with the part at the same place in the model, where the two are
 * equal, key order included. Varied pods then take under a third of the heap. The model is only read, and no part
 * of it is used twice, so the object is still a tree.
 */
export function shareEqualParts(object: object, model: object): void {
  share(object, model, 0);
}

/** Returns whether the two are equal. If they are not, the value has taken over those members that are. */
function share(value: unknown, model: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) {
    // Two integers beyond 2^53 may differ in digits that their numbers do not hold.
    return typeof value === "number" ? Object.is(value, model) && Math.abs(value) < 2 ** 53 : value === model;
  }
  if (typeof model !== "object" || model === null || depth > DEEPEST_SHARED) return false;
  if (Array.isArray(value)) return Array.isArray(model) && shareElements(value, model, depth + 1);
  return !Array.isArray(model) && shareFields(value as JsonObject, model as JsonObject, depth + 1);
}

function shareElements(array: unknown[], model: readonly unknown[], depth: number): boolean {
  let isEqual = array.length === model.length;
  for (let index = 0; index < array.length && index < model.length; index++) {
    if (share(array[index], model[index], depth)) array[index] = model[index];
    else isEqual = false;
  }
  return isEqual;
}

function shareFields(object: JsonObject, model: JsonObject, depth: number): boolean {
  const modelKeys = Object.keys(model);
  // A write by a computed key is slow, and wasted if the whole object is replaced. So the first ones are put off.
  let equalAtStart = 0;
  let position = 0;
  for (const key in object) {
    let modelKey = modelKeys[position++];
    const isInStep = modelKey === key;
    if (!isInStep) {
      // A key such as `k:{"ip":"10.0.0.1"}` differs in every object, while what is under it does not.
      if (Object.hasOwn(model, key)) modelKey = key;
      else if (modelKey === undefined || Object.hasOwn(object, modelKey)) continue;
    }
    const own = object[key];
    const part = read(model, modelKey as string);
    if (typeof own === "string" ? own !== part : !share(own, part, depth)) continue;
    if (isInStep && equalAtStart === position - 1) equalAtStart++;
    else takeOver(object, key, part);
  }
  if (equalAtStart === position && position === modelKeys.length) return true;
  for (let at = 0; at < equalAtStart; at++) {
    const key = modelKeys[at] as string;
    takeOver(object, key, read(model, key));
  }
  return false;
}

function takeOver(object: JsonObject, key: string, part: unknown): void {
  const takesRoom = typeof part === "string" ? part.length > LONGEST_INTERNED : typeof part === "object";
  if (takesRoom) object[key] = part;
}

/** Written inside the `for…in`, this read makes Node 24 deoptimise the loop without end, which triples the CPU. */
function read(object: JsonObject, key: string): unknown {
  return object[key];
}
