// `kgen validate`: manifests in, the server's verdict on each out.
import { Diagnostics } from "../common/diagnostics.js";
import type { Model } from "../sources/model.js";
import type { PortRange } from "../../schema/index.js";
import { isCrd, readCrd } from "../sources/crd/index.js";
import { unpackLists } from "../sources/documents/lists.js";
import type { Document } from "../sources/documents/parse.js";
import { Catalog } from "./catalog.js";
import { type Finding, judge, type Verdict } from "./judge.js";
import { LiveObjects, readOld } from "./live.js";
import { readManifests } from "./manifests.js";
import { loadSchemas, type SchemaChoice } from "./schemas.js";

export interface ValidateRequest extends SchemaChoice {
  manifests: readonly string[];
  old?: readonly string[] | undefined;
  namespace?: string | undefined;
  allowUnevaluatedRules?: boolean | undefined;
  allowEmptyOld?: boolean | undefined;
  nodePorts?: PortRange | undefined;
}

export interface ValidateReport {
  ok: boolean;
  /** Counts of objects. Updates are also counted under their outcomes. */
  summary: Record<Verdict["outcome"] | "updates", number>;
  diagnostics: Finding[];
}

export async function validateManifests(request: ValidateRequest): Promise<ValidateReport> {
  const { cwd, manifests, old = [], namespace, nodePorts } = request;
  const { ignoreMissingSchemas = false, allowUnevaluatedRules = false, allowEmptyOld = false } = request;
  const problems = new Diagnostics();
  const { models: schemas, kubernetes } = await loadSchemas(request, problems);
  const live = new LiveObjects(await readOld(old, cwd, allowEmptyOld, problems), namespace);
  // Without them, every verdict would be in doubt.
  if (problems.hasErrors) return reportOf(problems, []);

  const documents = (await readManifests(manifests, cwd, problems)).flatMap(unpackLists);
  if (documents.length === 0 && !problems.hasErrors)
    problems.error({
      message: "found no manifest",
      fix: "pass YAML or JSON files, or a folder that holds some",
    });
  const crds = await readCrds(documents);
  // A CRD that is applied with its objects replaces the one that the server has.
  const catalog = new Catalog(
    [...[...crds.values()].map(({ model }) => model).toReversed(), ...schemas],
    kubernetes,
  );
  const verdicts = documents.map((document): Verdict => {
    const verdict = judge(document, {
      catalog,
      live,
      ignoreMissingSchemas,
      allowUnevaluatedRules,
      nodePorts,
    });
    const { findings = [] } = crds.get(document) ?? {};
    const isBroken = findings.some(({ severity }) => severity === "error");
    return isBroken && verdict.outcome !== "invalid" ? { ...verdict, outcome: "invalid", findings } : verdict;
  });
  return reportOf(problems, verdicts);
}

async function readCrds(
  documents: readonly Document[],
): Promise<Map<Document, { model: Model; findings: Finding[] }>> {
  const crds = new Map<Document, { model: Model; findings: Finding[] }>();
  const soundSchemas = new Set<object>();
  for (const document of documents.filter(({ value }) => isCrd(value))) {
    const diagnostics = new Diagnostics();
    const located: Document = { ...document, locate: (path) => document.locate(path, "column") };
    const model = await readCrd(located, diagnostics, soundSchemas);
    crds.set(document, { model, findings: diagnostics.all });
  }
  return crds;
}

function reportOf(problems: Diagnostics, verdicts: readonly Verdict[]): ValidateReport {
  const summary = { valid: 0, schemaOnly: 0, invalid: 0, skipped: 0, updates: 0 };
  for (const { outcome, isUpdate } of verdicts) {
    summary[outcome]++;
    if (isUpdate) summary.updates++;
  }
  return {
    ok: !problems.hasErrors && summary.invalid === 0,
    summary,
    diagnostics: [...problems.all, ...verdicts.flatMap(({ findings }) => findings)],
  };
}
