import { isAlreadyExists, isApiError, isInvalid } from "kgen/runtime";
import type { Fault } from "kgen/validation";

/** The validator and the server name a field by the same path. An empty one stands for the whole form. */
export type FieldFault = Pick<Fault, "path" | "message">;

/** The server knows more than the validator: which names are taken, and what its policies and webhooks say. */
export function faultsOf(error: unknown): FieldFault[] {
  if (isAlreadyExists(error)) return [{ path: "metadata.name", message: "A Manor of this name exists." }];
  const causes = (isInvalid(error) && error.status.details?.causes) || [];
  const faults = causes.map(({ field = "", message = "Invalid value" }) => ({ path: field, message }));
  return faults.length > 0 ? faults : [{ path: "", message: messageOf(error) }];
}

export function messageOf(error: unknown): string {
  return (isApiError(error) && error.status.message) || (error as Error).message;
}
