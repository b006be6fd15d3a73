import { fieldAt, fieldOf, isObject } from "../../core/index.js";
import { BUILTIN_RULES } from "./builtin-status.js";
import { groupKindOf } from "./object-name.js";
import {
  conditionsOf,
  current,
  describeCondition,
  failed,
  inProgress,
  integerAt,
  type ObjectStatus,
  textAt,
  trueCondition,
} from "./status-fields.js";

/** Whether an object from the server is ready, by the rules of kstatus. */
export function statusOf(object: object): ObjectStatus {
  const [apiVersion, kind] = [textAt(object, "apiVersion"), textAt(object, "kind")];
  if (!apiVersion || !kind) throw new TypeError("statusOf takes an object with an apiVersion and a kind");
  if (textAt(object, "metadata.deletionTimestamp"))
    return { status: "Terminating", message: "it is being deleted" };
  const rule = fieldOf(BUILTIN_RULES, groupKindOf({ apiVersion, kind })) as
    typeof byReadyCondition | undefined;
  return byGeneration(object) ?? byStandardConditions(object) ?? (rule ?? byReadyCondition)(object);
}

function byGeneration(object: object): ObjectStatus | undefined {
  const generation = integerAt(object, "metadata.generation");
  const observed = fieldAt(object, ["status", "observedGeneration"]) ?? generation;
  if (generation === undefined || observed === generation) return undefined;
  if (typeof observed !== "number") return inProgress("status.observedGeneration is not a number");
  return inProgress(`its controller has seen generation ${observed}, and not yet ${generation}`);
}

function byStandardConditions(object: object): ObjectStatus | undefined {
  if (!hasReadableConditions(object)) return inProgress("status.conditions is not a list of conditions");
  const condition = trueCondition(object, "Reconciling", "Stalled");
  return condition && (condition.type === "Stalled" ? failed : inProgress)(describeCondition(condition));
}

function hasReadableConditions(object: object): boolean {
  const status = fieldOf(object, "status") ?? {};
  const conditions = fieldOf(status, "conditions") ?? [];
  const isReadable = (condition: unknown): boolean =>
    isObject(condition ?? {}) &&
    ["type", "status", "reason", "message"].every(
      (key) => typeof (fieldOf(condition, key) ?? "") === "string",
    );
  return isObject(status) && Array.isArray(conditions) && conditions.every(isReadable);
}

function byReadyCondition(object: object): ObjectStatus {
  const ready = conditionsOf(object).find(
    ({ type, status = "" }) => type === "Ready" && ["True", "False", "Unknown"].includes(status),
  );
  if (ready === undefined) return current("it reports nothing to wait for");
  return (ready.status === "True" ? current : inProgress)(describeCondition(ready));
}
