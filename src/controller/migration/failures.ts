// What a migration says when it fails. It names fields, and never their values.
import { type ApiError, isApiError, isForbidden, isUnauthorized } from "../../runtime/index.js";
import { type FieldPath, nameOf, stepsOf } from "../objects/field-sets.js";

const MOST_NAMED = 10;

/** An object that was not migrated. */
export interface MigrationFailure {
  readonly namespace: string | undefined;
  readonly name: string;
  readonly reason: string;
}

/** Some objects could not be migrated. All others were, and `status.storedVersions` is as before. */
export class StorageMigrationError extends Error {
  override readonly name = "StorageMigrationError";
  readonly failures: readonly MigrationFailure[];

  constructor(subject: string, failures: readonly MigrationFailure[]) {
    const lines = failures.map(
      ({ namespace, name, reason }) => `${namespace ? `${namespace}/` : ""}${name}: ${reason}`,
    );
    const count = failures.length === 1 ? "1 object was" : `${failures.length} objects were`;
    super(`${subject}: ${count} not migrated, so no version can be removed yet\n  ${someOf(lines, "\n  ")}`);
    this.failures = failures;
  }
}

/** The reason why one object is not migrated. */
export class Refusal extends Error {}

export function someOf(texts: readonly string[], separator = ", "): string {
  const distinct = [...new Set(texts)];
  const rest = distinct.length > MOST_NAMED ? [`and ${distinct.length - MOST_NAMED} more`] : [];
  return [...distinct.slice(0, MOST_NAMED), ...rest].join(separator);
}

/** Without the keys of list items, which are values. */
export function nameFields(paths: readonly FieldPath[]): string {
  const nameStep = (step: string): string => (nameOf(step) === undefined ? "[]" : `.${nameOf(step)}`);
  return someOf(paths.map((path) => stepsOf(path).map(nameStep).join("").slice(1)));
}

/** Whether an admission webhook or policy refused the request, or could not be called. */
export function isFromAdmission({ status }: ApiError): boolean {
  return /admission webhook|failed calling webhook|AdmissionPolicy/.test(status.message ?? "");
}

/** Whether the server refused for a reason that may hold for this object alone. */
export function isAboutObject(error: unknown): error is ApiError {
  if (!isApiError(error)) return false;
  if (isFromAdmission(error)) return true;
  const isUnauthorised = isForbidden(error) && / cannot \w+ resource /.test(error.message);
  return !isUnauthorised && !isUnauthorized(error) && error.code <= 500 && error.code !== 429;
}

/** The server's own message is left out, since validation and webhooks quote the object. */
export function summarize({ code, reason, status }: ApiError): string {
  const webhook = /conversion webhook|(?:webhook|AdmissionPolicy) ["'][\w.-]+["']/.exec(status.message ?? "");
  const fields = (status.details?.causes ?? []).flatMap(({ field }) => field || []);
  return [
    `the server answered ${code}`,
    reason,
    webhook && `because of the ${webhook[0]}`,
    fields.length > 0 && `at ${someOf(fields)}`,
  ]
    .filter(Boolean)
    .join(" ");
}
