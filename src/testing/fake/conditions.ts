import type { JsonObject } from "../../core/index.js";
import { objectsAt } from "../../schema/index.js";
import { type ApiObject, setAt } from "./objects.js";

export interface NewCondition extends JsonObject {
  type: string;
  status: "True" | "False";
  reason: string;
  message: string;
}

export function conditionOf(object: ApiObject, type: string): JsonObject | undefined {
  return objectsAt(object, "status", "conditions").find((condition) => condition["type"] === type);
}

/** Adds or replaces a condition. Its time moves only when its status does. */
export function setCondition(object: ApiObject, condition: NewCondition, now: string): void {
  const old = conditionOf(object, condition.type);
  const next = {
    ...condition,
    lastTransitionTime: old?.["status"] === condition.status ? old["lastTransitionTime"] : now,
  };
  const conditions = objectsAt(object, "status", "conditions");
  setAt(
    object,
    ["status", "conditions"],
    old ? conditions.with(conditions.indexOf(old), next) : [...conditions, next],
  );
}
