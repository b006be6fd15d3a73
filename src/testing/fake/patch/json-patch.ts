import { deepCopy, fieldOf, isEqual, isObject, type JsonObject, setField } from "../../../core/index.js";
import type { ApiError } from "../../../runtime/index.js";
import { failure } from "../status.js";

/** A place in a document, which need not hold a value. */
type Slot = { list: unknown[]; index: number | "end" } | { object: JsonObject; key: string };

/**
 * RFC 6902, with the server's leniencies: negative indexes count from the end, an absent field tests equal to
 * null, and `replace` may add a field.
 */
export function jsonPatch(target: unknown, operations: unknown): unknown {
  if (!Array.isArray(operations) || !operations.every(isObject)) {
    throw failure(400, "error decoding patch: a JSON patch is a list of operations");
  }
  const holder = { document: deepCopy(target) };
  for (const operation of operations) perform(holder, operation);
  return holder.document;
}

function perform(holder: JsonObject, { op, path, from, value = null }: JsonObject): void {
  const at = (pointer: unknown): Slot => locate(holder, pointer);
  if (op === "add") insert(at(path), value);
  else if (op === "remove") remove(at(path));
  else if (op === "replace") replace(at(path), value);
  else if (op === "copy") insert(at(path), deepCopy(read(at(from))));
  else if (op === "move") {
    const moved = remove(at(from));
    insert(at(path), moved);
  } else if (op !== "test") throw rejected(`${JSON.stringify(op)} is not an operation`);
  else if (!isEqual(read(at(path)), value)) throw rejected(`the test of ${String(path)} failed`);
}

function rejected(cause: string): ApiError {
  return failure(422, `the server rejected our request due to an error in our request: ${cause}`);
}

function locate(holder: JsonObject, pointer: unknown): Slot {
  if (typeof pointer !== "string" || !/^(?:$|\/)/.test(pointer)) {
    throw rejected(`${JSON.stringify(pointer)} is not a JSON pointer`);
  }
  let slot: Slot = { object: holder, key: "document" };
  for (const segment of pointer.split("/").slice(1)) {
    const container = read(slot);
    if (isObject(container))
      slot = { object: container, key: segment.replaceAll("~1", "/").replaceAll("~0", "~") };
    else if (Array.isArray(container) && /^(?:-|[+-]?\d+)$/.test(segment)) {
      slot = { list: container, index: segment === "-" ? "end" : Number(segment) };
    } else throw rejected(`the object has no ${pointer}`);
  }
  return slot;
}

/** `room` is 1 where the place after the last item counts. */
function indexIn({ list, index }: Extract<Slot, { list: unknown }>, room: 0 | 1): number {
  const size = list.length + room;
  const position = index === "end" ? list.length : index < 0 ? size + index : index;
  if (position < 0 || position >= size) throw rejected(`a list of ${list.length} has no index ${index}`);
  return position;
}

function read(slot: Slot): unknown {
  return "list" in slot ? slot.list[indexIn(slot, 0)] : (fieldOf(slot.object, slot.key) ?? null);
}

function insert(slot: Slot, value: unknown): void {
  if ("list" in slot) slot.list.splice(indexIn(slot, 1), 0, value);
  else setField(slot.object, slot.key, value);
}

function replace(slot: Slot, value: unknown): void {
  if ("list" in slot) slot.list[indexIn(slot, 0)] = value;
  else setField(slot.object, slot.key, value);
}

function remove(slot: Slot): unknown {
  const value = read(slot);
  if ("list" in slot) slot.list.splice(indexIn(slot, 0), 1);
  else if (Object.hasOwn(slot.object, slot.key)) delete slot.object[slot.key];
  else throw rejected(`there is no field ${JSON.stringify(slot.key)} to remove`);
  return value;
}
