import { fieldAt, labelMatcher, parseFieldSelector } from "../../core/index.js";
import type { Cached } from "../../runtime/index.js";

export interface Selectors {
  readonly labelSelector?: string | undefined;
  readonly fieldSelector?: string | undefined;
}

/** Whether the server would send an object to a watch with these selectors. */
export function selectorMatcher({ labelSelector, fieldSelector }: Selectors): (object: Cached) => boolean {
  const matchesLabels = labelMatcher(labelSelector ?? "");
  const fields = parseFieldSelector(fieldSelector ?? "");
  return (object) =>
    matchesLabels(object.metadata.labels) &&
    fields.every(({ field, operator, value }) => {
      const actual = fieldAt(object, field.split(".")) as string | number | boolean | undefined;
      // Built-in kinds leave zero values out.
      const isEqual = actual == null ? ["", "false", "0"].includes(value) : String(actual) === value;
      return isEqual === (operator === "=");
    });
}
