import {
  distinct,
  type Fault,
  type KindDescriptor,
  type Status,
  type StatusDetails,
} from "../../core/index.js";
import { ApiError, reasonForCode } from "../../runtime/index.js";

type Named = Pick<KindDescriptor, "group" | "kind" | "plural">;

/** A server's own 410 says Expired. Kubernetes has no reason for the 501 that only the fake sends. */
function usualReason(code: number): string | undefined {
  return code === 410 ? "Expired" : code === 501 ? "NotImplemented" : reasonForCode(code);
}

export function failure(
  code: number,
  message: string,
  { reason = usualReason(code), details }: { reason?: string | undefined; details?: StatusDetails } = {},
): ApiError {
  const status: Status = { kind: "Status", apiVersion: "v1", metadata: {}, status: "Failure", message, code };
  return new ApiError({ ...status, ...(reason && { reason }), ...(details && { details }) });
}

/** A failure that the server does not classify, so it has no reason. */
export function unclassified(message: string): ApiError {
  return failure(500, message, { reason: "" });
}

export function internalError(cause: string): ApiError {
  return failure(500, `Internal error occurred: ${cause}`, { details: { causes: [{ message: cause }] } });
}

/** What the real server would do and the fake cannot. */
export function notModelled(feature: string, advice = "use startTestCluster for this test"): ApiError {
  return failure(501, `FakeServer does not model ${feature}; ${advice}`);
}

export function qualified(name: string, group: string): string {
  return group === "" ? name : `${name}.${group}`;
}

export function detailsOf({ group, plural }: Named, name: string): StatusDetails {
  return { name, ...(group && { group }), kind: plural };
}

function subject({ group, plural }: Named, name: string): string {
  return `${qualified(plural, group)} ${JSON.stringify(name)}`;
}

export function notFound(kind: Named, name: string): ApiError {
  return failure(404, `${subject(kind, name)} not found`, { details: detailsOf(kind, name) });
}

export function alreadyExists(kind: Named, name: string, isBeingDeleted: boolean): ApiError {
  const message = `${isBeingDeleted ? "object is being deleted: " : ""}${subject(kind, name)} already exists`;
  return failure(409, message, { reason: "AlreadyExists", details: detailsOf(kind, name) });
}

export function conflict(kind: Named, name: string, cause: string): ApiError {
  const message = `Operation cannot be fulfilled on ${subject(kind, name)}: ${cause}`;
  return failure(409, message, { details: detailsOf(kind, name) });
}

export function refused(kind: Named, name: string, cause: string): ApiError {
  return failure(403, `${subject(kind, name)} is forbidden: ${cause}`, { details: detailsOf(kind, name) });
}

export function invalidObject(
  { group, kind }: Omit<Named, "plural">,
  name: string,
  faults: Fault[],
): ApiError {
  const causes = distinct(faults).map(({ reason, message, path }) => ({
    reason,
    message,
    field: path || "<nil>",
  }));
  const list = causes.map(({ field, message }) => `${field}: ${message}`).join(", ");
  const message = `${qualified(kind, group)} ${JSON.stringify(name)} is invalid: ${causes.length > 1 ? `[${list}]` : list}`;
  return failure(422, message, { details: { ...(name && { name }), ...(group && { group }), kind, causes } });
}

/** `kind` is the options' own, such as `ListOptions`. */
export function checkOptions(kind: string, faults: Fault[]): void {
  if (faults.length > 0) throw invalidObject({ group: "meta.k8s.io", kind }, "", faults);
}
