import { basename } from "node:path";
import type { Diagnostic, Problem } from "../model/diagnostics.js";
import type { Fault, FaultReason } from "../runtime/validation/faults.js";
import { segmentsOf } from "../runtime/validation/paths.js";
import type { Document, ValuePath } from "../sources/documents/parse.js";
import type { Catalog } from "./catalog.js";
import type { LiveObjects } from "./live.js";
import { groupOf, type Identity, identityOf } from "./manifests.js";

/** A diagnostic about one object. */
export interface Finding extends Diagnostic {
  object?: Identity;
  /** The field, as the server names it. */
  path?: string;
  reason?: FaultReason;
}

export interface Verdict {
  outcome: "valid" | "invalid" | "skipped";
  isUpdate?: boolean;
  findings: Finding[];
}

export interface Judging {
  catalog: Catalog;
  live: LiveObjects;
  ignoreMissingSchemas: boolean;
}

/** These lie among manifests, and are never sent to a server. */
const TOOL_FILE = /^(?:kustomization\.(?:ya?ml|json)|kgen\.config\.\w+)$/;
const TOOL_GROUP = "kustomize.config.k8s.io";

export function judge(document: Document, { catalog, live, ignoreMissingSchemas }: Judging): Verdict {
  const object = identityOf(document);
  const { apiVersion, kind } = object;
  const group = groupOf(object);
  const subject = kind === undefined ? "the document" : `${kind}/${object.name ?? "(unnamed)"}`;
  const refuse = (at: ValuePath, problem: Problem): Verdict => ({
    outcome: "invalid",
    findings: [{ severity: "error", ...problem, location: document.locate(at, "column"), object }],
  });
  const skipped: Verdict = { outcome: "skipped", findings: [] };

  if (group === TOOL_GROUP || TOOL_FILE.test(basename(document.path ?? ""))) return skipped;
  if (apiVersion === undefined || kind === undefined) {
    const missing = (["apiVersion", "kind"] as const).filter((key) => object[key] === undefined);
    if (missing.length === 2 && ignoreMissingSchemas) return skipped;
    return refuse([], {
      message: `${subject} has no ${missing.join(" and no ")}`,
      fix:
        missing.length === 2
          ? "if it is no manifest, leave the file out or add --ignore-missing-schemas"
          : undefined,
    });
  }
  const known = catalog.find(apiVersion, group, kind);
  if (!("validate" in known)) {
    if (ignoreMissingSchemas && !known.refused) return skipped;
    return refuse(["apiVersion"], { message: `${subject}: ${known.message}`, fix: known.fix });
  }
  const { old, problem } = live.match(object, known.scope);
  if (problem) return refuse(["metadata", "name"], { ...problem, message: `${subject} ${problem.message}` });

  const result = known.validate(document.value, old && { old: old.value });
  const about = (severity: Finding["severity"], path: string, message: string): Finding => ({
    severity,
    location: document.locate(segmentsOf(path, document.value), "column"),
    message: `${subject}${path && ` ${path}`}: ${message}`,
    object,
    path,
  });
  const ofFault = (severity: Finding["severity"], { path, reason, message }: Fault): Finding => ({
    ...about(severity, path, message),
    reason,
  });
  // The server too leaves the rules of a faulty object alone, which is no news.
  const unevaluated = result.valid ? result.unevaluatedRules : [];
  const findings = [
    ...result.faults.map((fault) => ofFault("error", fault)),
    ...result.warnings.map((fault) => ofFault("warning", fault)),
    ...unevaluated.map(({ path, rule, cause }) =>
      about(
        "warning",
        path,
        `the rule ${JSON.stringify(rule)} was not evaluated${cause ? `: ${cause}` : ""}`,
      ),
    ),
  ];
  return {
    outcome: result.valid ? "valid" : "invalid",
    isUpdate: old !== undefined,
    findings: findings.sort((a, b) => (a.location?.line ?? 0) - (b.location?.line ?? 0)),
  };
}
