// The errors of applies to an optional kind whose CRD is missing, or is being deleted.
import { ApiError, isApiError, isNotFound, type SharedInformer } from "../../runtime/index.js";

const causedByRemoval = new WeakSet<object>();

/** The error to throw for an apply that failed, given the kind's optional informer if it has one. */
export function explainFailedApply(optional: SharedInformer | undefined, error: unknown): unknown {
  if (optional === undefined || !isApiError(error)) return error;
  // A missing namespace is a 404 too, but has a name.
  const isUnserved = isNotFound(error) && !error.status.details?.name;
  if (isUnserved && !optional.isInstalled()) {
    const message = `${optional.filter.kind.kind} is not installed; check isInstalled first`;
    return new ApiError({ ...error.status, message }, error.operation);
  }
  if (isUnserved || error.message.includes("custom resource definition is terminating"))
    causedByRemoval.add(error);
  return error;
}

/** Deleting a CRD wakes every owner before the cache can know why. Their failures are no news. */
export function isCausedByRemoval(error: unknown): boolean {
  return causedByRemoval.has(error as object);
}
