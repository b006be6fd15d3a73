import { type Clock, systemClock } from "../../runtime/index.js";

export type ConditionStatus = "True" | "False" | "Unknown";

/** apimachinery's `metav1.Condition`. */
export interface Condition<Type extends string = string> {
  type: Type;
  status: ConditionStatus;
  reason: string;
  message: string;
  lastTransitionTime: string;
  observedGeneration?: number | undefined;
}

/** What is true now. The time of the last transition is worked out from what was true before. */
export interface ConditionUpdate<Type extends string = string> {
  type: Type;
  status: ConditionStatus | boolean;
  /** In CamelCase, for programs. */
  reason: string;
  /** For people. Default: empty. */
  message?: string | undefined;
  observedGeneration?: number | undefined;
}

/** What every kind's conditions have, including those of the built-in kinds. */
export interface ConditionLike {
  readonly type?: string | undefined;
  readonly status?: string | undefined;
  readonly lastTransitionTime?: string | null | undefined;
}

type Conditions<Item> = readonly Item[] | null | undefined;

export function findCondition<Item extends ConditionLike>(
  conditions: Conditions<Item>,
  type: string,
): Item | undefined {
  return conditions?.find((condition) => condition.type === type);
}

export function isConditionTrue(conditions: Conditions<ConditionLike>, type: string): boolean {
  return findCondition(conditions, type)?.status === "True";
}

/** A new list with the condition added or replaced. `lastTransitionTime` moves only when the status does. */
export function withCondition<Type extends string, Item extends ConditionLike = never>(
  conditions: Conditions<Item>,
  update: ConditionUpdate<Type>,
  clock: Clock = systemClock,
): (Item | Condition<Type>)[] {
  const next = nextCondition(conditions, update, clock);
  const list = (conditions ?? []).map((condition) => (condition.type === update.type ? next : condition));
  return list.includes(next) ? list : [...list, next];
}

/** A new list without the condition. */
export function withoutCondition<Item extends ConditionLike>(
  conditions: Conditions<Item>,
  type: string,
): Item[] {
  return (conditions ?? []).filter((condition) => condition.type !== type);
}

export function nextCondition<Type extends string>(
  conditions: Conditions<ConditionLike>,
  { type, status: given, reason, message = "", observedGeneration }: ConditionUpdate<Type>,
  clock: Clock,
): Condition<Type> {
  const status = given === true ? "True" : given === false ? "False" : given;
  const before = findCondition(conditions, type);
  const lastTransitionTime = (before?.status === status && before.lastTransitionTime) || timestamp(clock);
  return {
    type,
    status,
    reason,
    message,
    lastTransitionTime,
    ...(observedGeneration !== undefined && { observedGeneration }),
  };
}

/** In whole seconds, as the server keeps a time. */
export function timestamp(clock: Clock): string {
  return `${new Date(clock.now()).toISOString().slice(0, 19)}Z`;
}
