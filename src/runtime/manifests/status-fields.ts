// What the rules of readiness read from an object, and what they answer.
import { fieldAt, fieldOf } from "../../core/index.js";

export interface ObjectStatus {
  /** `Current` means ready. */
  readonly status: "Current" | "InProgress" | "Failed" | "Terminating";
  /** Why, for people to read. */
  readonly message: string;
}

export interface Condition {
  readonly type?: string;
  readonly status?: string;
  readonly reason?: string;
  readonly message?: string;
}

export const current = (message: string): ObjectStatus => ({ status: "Current", message });
export const inProgress = (message: string): ObjectStatus => ({ status: "InProgress", message });
export const failed = (message: string): ObjectStatus => ({ status: "Failed", message });

export function integerAt(object: object, path: string): number | undefined {
  const value = fieldAt(object, path.split("."));
  return Number.isInteger(value) ? (value as number) : undefined;
}

/** Empty if there is none. */
export function textAt(object: unknown, path: string): string {
  const value = fieldAt(object, path.split("."));
  return typeof value === "string" ? value : "";
}

export function conditionsOf(object: object): Condition[] {
  const conditions = fieldOf(fieldOf(object, "status"), "conditions");
  return Array.isArray(conditions) ? conditions.filter(Boolean) : [];
}

/** The first condition of one of these types that is true. */
export function trueCondition(object: object, ...types: string[]): Condition | undefined {
  return conditionsOf(object).find(({ type = "", status }) => status === "True" && types.includes(type));
}

export function describeCondition({ type, status, reason, message }: Condition): string {
  return [`${type} is ${status}`, reason, message].filter(Boolean).join(": ");
}
