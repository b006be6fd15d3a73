// How `applyAll` fails in each of its stages: applying, waiting and pruning.
import type { StoredUnstructured, Unstructured } from "../dynamic/unstructured.js";
import { brand, hasBrand, isApiError, messageOf, NetworkError } from "../rest/errors.js";
import { withUnprinted } from "../unprinted.js";
import { describeName, type ObjectName } from "./object-name.js";
import type { ObjectStatus } from "./status-fields.js";

export interface ApplyFailure {
  /** Left out when the failure is printed or serialised, since it may be a Secret. */
  readonly manifest: Unstructured;
  readonly error: unknown;
}

/** Some manifests were not applied. Nothing is rolled back. */
export class ApplyError extends Error {
  /** Both lists are in the order of the manifests. */
  readonly failures: readonly ApplyFailure[];
  /** Left out when the error is printed or serialised, since it may hold Secrets. */
  declare readonly applied: readonly StoredUnstructured[];

  constructor(failures: readonly ApplyFailure[], applied: readonly StoredUnstructured[]) {
    const lines = failures.map(({ manifest: { kind, metadata }, error }) => {
      const subject =
        isApiError(error) && error.operation ? "" : `${kind} ${JSON.stringify(metadata.name)}: `;
      return `\n  ${subject}${messageOf(error)}`;
    });
    const count = `${failures.length} of ${failures.length + applied.length}`;
    super(`${count} manifests failed:${lines.join("")}`, { cause: failures[0]?.error });
    this.failures = failures.map(({ manifest, error }) => withUnprinted({ error }, "manifest", manifest));
    withUnprinted(this, "applied", applied);
    brand(this, "ApplyError");
  }
}

/** `applyAll` could not apply every manifest. */
export function isApplyError(error: unknown): error is ApplyError {
  return hasBrand(error, "ApplyError");
}

/** Everything was applied, but the wait failed or timed out. `isTimeout` tells which. Nothing was pruned. */
export interface NotReadyError extends Error {
  /** The object that failed or, after a timeout, each one that is not ready. */
  readonly notReady: readonly (ObjectName & ObjectStatus)[];
}

export function notReadyError(notReady: NotReadyError["notReady"], timeoutMs?: number): NotReadyError {
  const lines = notReady.map((one) => `\n  ${describeName(one)} is ${one.status}: ${one.message}`).join("");
  const error =
    timeoutMs === undefined
      ? new Error(`the manifests were applied, but did not become ready:${lines}`)
      : new NetworkError(
          `the manifests were applied, but the wait timed out after ${timeoutMs} ms:${lines}`,
          {
            code: "ETIMEDOUT",
          },
        );
  return Object.assign(error, { name: "NotReadyError", notReady });
}

/** `applyAll` waited in vain. */
export function isNotReady(error: unknown): error is NotReadyError {
  // A timeout already has the brand that `isTimeout` looks for.
  return (error as Partial<Error> | null | undefined)?.name === "NotReadyError";
}

/** Everything was applied, but not all was pruned. What is left stays in the set, for a later run. */
export class PruneError extends Error {
  /** What was deleted nevertheless or, in a dry run, would be. */
  readonly pruned: readonly ObjectName[];

  constructor(errors: readonly unknown[], pruned: readonly ObjectName[]) {
    const lines = errors.map((error) => `\n  ${messageOf(error)}`).join("");
    super(`the manifests were applied, but pruning is not complete:${lines}`, { cause: errors[0] });
    this.pruned = pruned;
    brand(this, "PruneError");
  }
}

/** `applyAll` could not prune everything. */
export function isPruneError(error: unknown): error is PruneError {
  return hasBrand(error, "PruneError");
}
