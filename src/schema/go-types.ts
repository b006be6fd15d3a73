import { childPath, type Fault, readQuantity, withoutValue, wrongType } from "../core/index.js";
import { matchesFormat } from "./formats.js";
import { checkKeywords } from "./keywords.js";
import { type LinkedSchema, walk } from "./linked-schema.js";
import { omittedFieldsOf } from "./optional-on-write.js";

export function isQuantity(shape: LinkedSchema): boolean {
  return shape["x-kubernetes-int-or-string"] === true && shape.pattern !== undefined;
}

export function isScalar(value: unknown): value is string | number | bigint {
  return ["string", "number", "bigint"].includes(typeof value);
}

/** Go skips line breaks, with which base64(1) wraps its output. */
export function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, "");
  return joined === "" || matchesFormat("byte", joined);
}

/** `checkKeywords` for a built-in kind, which the server reads into Go types instead of checking a schema. */
export function checkGoValue(value: unknown, shape: LinkedSchema, at: string, kind = ""): Fault[] {
  const faults: Fault[] = [];
  const excused = new Set<string>();
  const visit = (inner: unknown, innerShape: LinkedSchema, path: string): void => {
    const { format, type } = innerShape;
    // An empty string is an enum that was not set.
    if (inner === "" && type === "string" && format !== "date-time") excused.add(path);
    if (isQuantity(innerShape) && isScalar(inner) && readQuantity(inner)) excused.add(path);
    if (format === "byte" && typeof inner === "string") {
      excused.add(path);
      // Bytes are a Secret's data, or keys.
      if (!isBase64(inner)) faults.push(withoutValue(path, "must be base64", "FieldValueTypeInvalid"));
    }
    for (const [name] of omittedFieldsOf(inner, innerShape, path, kind)) excused.add(childPath(path, name));
    const isInt32 = format === "int32" && (typeof inner === "bigint" || Number.isInteger(inner));
    if (isInt32 && (Number(inner) | 0) !== Number(inner)) {
      excused.add(path);
      faults.push(wrongType(path, "int32", String(inner)));
    }
  };
  walk(value, shape, visit, at);
  return [...faults, ...checkKeywords(value, shape, at).filter(({ path }) => !excused.has(path))];
}
