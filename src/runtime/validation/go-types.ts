import { childPath } from "../json-values.js";
import { type Fault, wrongType } from "./faults.js";
import { checkKeywords } from "./keywords.js";
import { type LinkedSchema, walk } from "./linked-schema.js";
import { omittedFieldsOf } from "./optional-on-write.js";

export function isQuantity(shape: LinkedSchema): boolean {
  return shape["x-kubernetes-int-or-string"] === true && shape.pattern !== undefined;
}

/** `checkKeywords` for a built-in kind, which the server reads into Go types instead of checking a schema. */
export function checkGoValue(value: unknown, shape: LinkedSchema, at: string, kind = ""): Fault[] {
  const faults: Fault[] = [];
  const excused = new Set<string>();
  const visit = (inner: unknown, innerShape: LinkedSchema, path: string): void => {
    const { format, type } = innerShape;
    // An empty string is no bytes, or an enum that was not set. A quantity may be any number.
    if (inner === "" && type === "string" && format !== "date-time") excused.add(path);
    if (typeof inner === "number" && isQuantity(innerShape)) excused.add(path);
    for (const [name] of omittedFieldsOf(inner, innerShape, path, kind)) excused.add(childPath(path, name));
    const isInt32 = format === "int32" && (typeof inner === "bigint" || Number.isInteger(inner));
    if (isInt32 && (Number(inner) | 0) !== Number(inner))
      faults.push(wrongType(path, "int32", String(inner)));
  };
  walk(value, shape, visit, at);
  return [...faults, ...checkKeywords(value, shape, at).filter(({ path }) => !excused.has(path))];
}
