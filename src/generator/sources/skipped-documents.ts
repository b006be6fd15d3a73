// A document that is no CRD is skipped. This reports those that would have changed the output.
import { basename, dirname, join, resolve } from "node:path";
import { kindOf } from "../../runtime/index.js";
import type { Diagnostics, Problem } from "../common/diagnostics.js";
import { displayPath, isInside } from "../common/paths.js";
import { isObject } from "../../core/index.js";
import { readSourceFile } from "./code/source-file.js";
import type { Document } from "./documents/parse.js";
import { entriesOf, statOf } from "./folders.js";
import { isKustomizationFile, mayHoldCrd, mayPatchCrd, referencesIn } from "./render/kustomization.js";
import { displayInput } from "./resolve/names.js";

const CRD = "CustomResourceDefinition";
/** Kinds from which a controller makes a CRD, and the name of each one's project. */
const CRD_MAKERS: ReadonlyMap<string, string> = new Map([
  ["CompositeResourceDefinition", "Crossplane"],
  ["ResourceGraphDefinition", "kro"],
  ["ConstraintTemplate", "Gatekeeper"],
  ["APIResourceSchema", "kcp"],
]);
const PATCH_FIELDS = ["patches", "patchesStrategicMerge", "patchesJson6902"];
const PROGRAM_FIELDS = ["replacements", "transformers", "generators", "helmCharts"];

type Fields = Record<string, unknown>;
type Finding = Required<Pick<Problem, "message" | "fix">> & {
  at?: (string | number)[];
  /** True if the kinds that were read would be wrong, rather than some left out. */
  isError?: boolean;
};

/** What a run read. */
export interface Reading {
  skipped: readonly Document[];
  /** The ids of all manifests, and of those that define a kind. */
  all: ReadonlySet<string>;
  useful: ReadonlySet<string>;
}

export function checkSkippedDocuments(reading: Reading, diagnostics: Diagnostics): void {
  const kustomizations = reading.skipped.filter(isKustomization);
  const listed = new Set(
    kustomizations.flatMap(({ value, path = "" }) =>
      referencesIn(value as Fields).map(({ target }) => resolve(dirname(path), target)),
    ),
  );
  for (const document of reading.skipped) {
    const { value, path } = document;
    // Its kustomization speaks for a patch.
    const isListed = path !== undefined && listed.has(path);
    if (!isObject(value)) continue;
    const finding = isKustomization(document)
      ? inKustomization(value, path, reading, listed)
      : path !== undefined && basename(path) === "Chart.yaml"
        ? inChart(value, dirname(path))
        : (inCrdMaker(value) ?? inWrapper(value) ?? (isListed ? undefined : inLoosePatch(value)));
    if (finding === undefined) continue;
    const { at = [], isError, ...problem } = finding;
    diagnostics.add({ severity: isError ? "error" : "warning", location: document.locate(at), ...problem });
  }
}

function isKustomization({ value, path }: Document): boolean {
  if (!isObject(value)) return false;
  // Flux has a kind of the same name.
  if (typeof value.apiVersion === "string") return value.apiVersion.startsWith("kustomize.config.k8s.io/");
  return path !== undefined && isKustomizationFile(path);
}

function inKustomization(
  content: Fields,
  file: string | undefined,
  { all, useful }: Reading,
  listed: ReadonlySet<string>,
): Finding | undefined {
  const folder = dirname(file ?? ".");
  const fix = "name the kustomization's own folder as the input, or name the CRD files themselves";
  const finding = (at: Finding["at"] & {}, what: string): Finding => ({
    at,
    message: `the kustomization is not built, so ${what}`,
    isError: true,
    fix,
  });
  const entriesIn = (field: string): unknown[] => (Array.isArray(content[field]) ? content[field] : []);

  for (const field of PATCH_FIELDS) {
    const index = entriesIn(field).findIndex((patch) => mayPatchCrd(patch, folder));
    if (index >= 0)
      return finding(
        [field, index],
        "its patches are ignored and the types are those of the unpatched files",
      );
  }
  const field = PROGRAM_FIELDS.find((name) => entriesIn(name).length > 0);
  if (field !== undefined) return finding([field], `its ${field} are ignored`);

  const unread = referencesIn(content).find(({ target, isResource, isRemote }) => {
    if (!isResource || isRemote) return isResource;
    const path = resolve(folder, target);
    return !all.has(path) && ![...all].some((id) => isInside(path, id)) && mayHoldCrd(path);
  });
  if (unread !== undefined) return finding(unread.at, `${displayInput(unread.target)} is not read`);

  // A component lists only what it adds.
  if (file === undefined || content["kind"] === "Component") return undefined;
  const unlisted = [...useful].find((id) => statOf(id)?.isFile() && isInside(folder, id) && !listed.has(id));
  return unlisted === undefined
    ? undefined
    : finding([], `${displayPath(folder, unlisted)} is read although it is not among the resources`);
}

function inChart(content: Fields, folder: string): Finding | undefined {
  const finding = (what: string): Finding => ({
    message: `the chart is not rendered, so ${what}`,
    fix: "name the chart's own folder as the input, or name the CRD files themselves",
    isError: true,
  });
  const template = filesUnder(join(folder, "templates")).find((file) => {
    const text = readSourceFile(file) ?? "";
    return text.includes("{{") && (text.includes(CRD) || /\.Files\b/.test(text));
  });
  if (template !== undefined) return finding(`the actions in ${displayPath(folder, template)} are ignored`);
  const hasArchive = entriesOf(join(folder, "charts")).some(({ name }) => name.endsWith(".tgz"));
  const hasDependencies = Array.isArray(content["dependencies"]) && content["dependencies"].length > 0;
  return hasArchive || hasDependencies ? finding("its dependencies are ignored") : undefined;
}

function filesUnder(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesUnder(path) : entry.isFile() ? [path] : [];
  });
}

function inCrdMaker(content: Fields): Finding | undefined {
  const kind = kindOf(content) ?? "";
  const project = CRD_MAKERS.get(kind);
  if (project === undefined) return undefined;
  return {
    message: `this ${kind}${project === "Crossplane" ? " (XRD)" : ""} is skipped: ${project} makes the CRD from it, and adds fields of its own`,
    fix: `install it in a cluster that runs ${project}, and generate with --from-cluster`,
  };
}

/** A CRD inside a ConfigMap, an OpenShift Template or the like. */
function inWrapper(content: Fields): Finding | undefined {
  const at = pathOfCrd(content, new Set());
  if (at === undefined) return undefined;
  if (at.length === 0)
    return {
      message: "this looks like a CRD, but is skipped for its kind",
      fix: `write kind: ${CRD}`,
      isError: true,
    };
  return {
    at,
    message: `this ${kindOf(content) ?? "document"} is skipped, and with it the ${CRD} inside`,
    fix: "put the CRD in a document of its own, or install it and generate with --from-cluster",
  };
}

function pathOfCrd(value: unknown, seen: Set<unknown>): (string | number)[] | undefined {
  if (typeof value === "string")
    return value.includes(CRD) && value.includes("openAPIV3Schema") ? [] : undefined;
  if (typeof value !== "object" || value === null || seen.has(value)) return undefined;
  seen.add(value);
  const { spec, kind = CRD } = value as Fields;
  if (kind === CRD && isObject(spec) && isObject(spec["names"]) && typeof spec["group"] === "string")
    return [];
  for (const [key, child] of Object.entries(value)) {
    const below = pathOfCrd(child, seen);
    if (below !== undefined) return [Array.isArray(value) ? Number(key) : key, ...below];
  }
  return undefined;
}

function inLoosePatch({ op, path }: Fields): Finding | undefined {
  if (
    typeof op !== "string" ||
    typeof path !== "string" ||
    !/^\/spec\/(?:versions|names|validation)\b/.test(path)
  )
    return undefined;
  return {
    message: "this patch of a CRD is ignored",
    fix: "list it in a kustomization, and name that folder as the input",
  };
}
