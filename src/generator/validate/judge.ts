import { basename } from "node:path";
import type { Diagnostic, Problem } from "../common/diagnostics.js";
import { type PortRange, rulesOf, segmentsOf, validatorFor } from "../../schema/index.js";
import type { FaultReason } from "../../core/index.js";
import type { Document, ValuePath } from "../sources/documents/parse.js";
import { builtinFaults, type PlacedFault } from "./builtin.js";
import type { Catalog } from "./catalog.js";
import type { LiveObjects, Match } from "./live.js";
import { groupOf, type Identity, identityOf } from "./manifests.js";

/** A diagnostic about one object. */
export interface Finding extends Diagnostic {
  object?: Identity;
  /** The field, as the server names it. */
  path?: string;
  reason?: FaultReason;
}

export interface Verdict {
  /** `schemaOnly` fits the schema of a built-in kind whose other rules kgen does not know. */
  outcome: "valid" | "schemaOnly" | "invalid" | "skipped";
  isUpdate?: boolean;
  findings: Finding[];
}

export interface Judging {
  catalog: Catalog;
  live: LiveObjects;
  ignoreMissingSchemas: boolean;
  allowUnevaluatedRules: boolean;
  nodePorts: PortRange | undefined;
}

/** These lie among manifests, and are never sent to a server. */
const TOOL_FILE = /^(?:kustomization\.(?:ya?ml|json)|kgen\.config\.\w+)$/;
const TOOL_GROUP = "kustomize.config.k8s.io";
const NODE_PORT_FIX = "if your cluster has another range, pass it with --node-port-range";

export function judge(document: Document, judging: Judging): Verdict {
  const { catalog, live, ignoreMissingSchemas, allowUnevaluatedRules, nodePorts } = judging;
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
  if (!("schema" in known)) {
    if (ignoreMissingSchemas && !known.refused) return skipped;
    return refuse(["apiVersion"], { message: `${subject}: ${known.message}`, fix: known.fix });
  }
  const { descriptor } = known.schema;
  // Admission and the scheduler add to a pod what no manifest has, so it cannot be compared with one.
  const { old, problem }: Match =
    descriptor.builtin && kind === "Pod" ? {} : live.match(object, descriptor.scope);
  if (problem) return refuse(["metadata", "name"], { ...problem, message: `${subject} ${problem.message}` });

  const result = descriptor.builtin
    ? {
        faults: builtinFaults(document.value, old?.value, known.schema, nodePorts),
        warnings: [],
        unevaluatedRules: [],
      }
    : validatorFor(known.schema)(document.value, old && { old: old.value });
  const about = (
    severity: Finding["severity"],
    path: string,
    message: string,
    place?: ValuePath,
  ): Finding => ({
    severity,
    location: document.locate(place ?? segmentsOf(path, document.value), "column"),
    message: `${subject}${path && ` ${path}`}: ${message}`,
    object,
    path,
  });
  const ofFault = (
    severity: Finding["severity"],
    { path, reason, message, place }: PlacedFault,
  ): Finding => ({
    ...about(severity, path, message, place),
    reason,
    ...(descriptor.builtin &&
      path.endsWith(".nodePort") &&
      message.includes("between") && { fix: NODE_PORT_FIX }),
  });
  // The server too leaves the rules of a faulty object alone, which is no news.
  const unevaluated = result.faults.length === 0 ? result.unevaluatedRules : [];
  const findings = [
    ...result.faults.map((fault) => ofFault("error", fault)),
    ...result.warnings.map((fault) => ofFault("warning", fault)),
    ...unevaluated.map(({ path, rule, cause }): Finding => {
      const message = `the rule ${JSON.stringify(rule)} was not evaluated${cause ? `: ${cause}` : ""}`;
      if (allowUnevaluatedRules) return about("warning", path, message);
      const fix = "mend the rule, or leave it to the server with --allow-unevaluated-rules";
      return { ...about("error", path, message), fix };
    }),
  ];
  const passed = descriptor.builtin && rulesOf(descriptor) === undefined ? "schemaOnly" : "valid";
  return {
    outcome: findings.some(({ severity }) => severity === "error") ? "invalid" : passed,
    isUpdate: old !== undefined,
    findings: findings.sort((a, b) => (a.location?.line ?? 0) - (b.location?.line ?? 0)),
  };
}
