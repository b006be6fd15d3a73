// What a kustomization refers to. Building one is left to kustomize.
import { basename, join, resolve } from "node:path";
import { readSourceFile } from "../code/source-file.js";
import { isObject } from "../../../core/index.js";
import { isUrl } from "../documents/read.js";
import { statOf } from "../folders.js";
import { displayInput } from "../resolve/names.js";

const CRD = "CustomResourceDefinition";
const FILE_NAMES: readonly string[] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const RESOURCE_FIELDS: readonly string[] = ["resources", "bases", "components"];
const OTHER_FIELDS: readonly string[] = [
  "patches",
  "patchesStrategicMerge",
  "patchesJson6902",
  "replacements",
  "transformers",
  "generators",
  "validators",
  "configurations",
  "crds",
  "openapi",
];
const LEAVES_TYPES =
  /^(?:apiVersion|kind|metadata|name(?:space|Prefix|Suffix)|labels|common(?:Labels|Annotations)|images|replicas|(?:configMap|secret)Generator|(?:generator|sort)Options|buildMetadata|configurations|crds|openapi)$/;
/** As kustomize tells them: a URL, `git@host:`, or GitHub without a scheme. One letter is a Windows drive. */
const REMOTE = /^(?:git::)?(?:[a-z][a-z\d+.-]+:\/\/|[a-z][\w-]*@[\w.-]+[:/]|github\.com[:/])/i;

export function kustomizationFileIn(folder: string): string | undefined {
  return FILE_NAMES.map((name) => join(folder, name)).find((file) => statOf(file)?.isFile());
}

export function isKustomizationFile(path: string): boolean {
  return FILE_NAMES.includes(basename(path));
}

/** A path or URL in a kustomization. */
export interface Reference {
  /** Where it is written. */
  at: (string | number)[];
  target: string;
  isResource: boolean;
  isRemote: boolean;
}

export function referencesIn(kustomization: Readonly<Record<string, unknown>>): Reference[] {
  return [...RESOURCE_FIELDS, ...OTHER_FIELDS].flatMap((field) => {
    const value = kustomization[field];
    const entries: [unknown, Reference["at"]][] = Array.isArray(value)
      ? value.map((entry, index) => [entry, [field, index]])
      : [[value, [field]]];
    return entries.flatMap(([entry, at]) => {
      const target = isObject(entry) ? entry["path"] : entry;
      // Text of several lines is a patch or a transformer, written in place.
      if (typeof target !== "string" || target.includes("\n")) return [];
      const isResource = RESOURCE_FIELDS.includes(field);
      return {
        at: isObject(entry) ? [...at, "path"] : at,
        target,
        isResource,
        isRemote: REMOTE.test(target),
      };
    });
  });
}

/** A remote reference as a Git input of kgen's. Undefined for the URL of a plain file. */
export function asGitInput(target: string): string | undefined {
  const [address = "", query = ""] = target.replace(/^git::/i, "").split("?");
  const url = address
    .replace(/^github\.com[:/]/i, "https://github.com/")
    // In a URL, a number after the colon would be a port.
    .replace(/^([a-z][\w-]*@[\w.-]+):(?=\d+\/)/i, "$1/")
    .replace(/^(?=[a-z][\w-]*@[\w.-]+[:/])/i, "ssh://");
  const [, start = "", path = ""] =
    /^(ssh:\/\/[^/:]*:(?!\d+\/|[^/]*@)\/?|[^/]*\/\/[^/]*\/)(.*)$/.exec(url) ?? [];
  if (/^http/i.test(start) && /\.(?:ya?ml|json)$/i.test(path) && !/\.git\/|\/\//.test(path)) return undefined;
  // Where nothing marks the repository's end, it is the host's `owner/name`.
  const unmarked = start.startsWith("file:") ? /^(.*)()$/ : /^([^/]*\/?[^/]*)\/?(.*)$/;
  const [, repository, inside] =
    [/^(.*_git\/[^/]+)\/*(.*)$/, /^(.*?)\/\/(.*)$/, /^(.*?\.git)\/(.*)$/, unmarked]
      .map((form) => form.exec(path))
      .find((match) => match !== null) ?? [];
  const ref = /(?:^|&)ref=([^&]+)/.exec(query)?.[1] ?? /(?:^|&)version=([^&]+)/.exec(query)?.[1];
  return `git+${start}${repository}${inside ? `//${inside}` : ""}${ref ? `?ref=${ref}` : ""}`;
}

/** True for an http(s) reference that nothing marks as a repository. */
export function mayBeFile(target: string): boolean {
  return isUrl(target) && !/\.git(?:\/|$)|\/_git\/|[^:]\/\//.test(displayInput(target));
}

/** The first field that only kustomize can apply, and that may change a CRD's types. */
export function fieldToBuild(
  kustomization: Readonly<Record<string, unknown>>,
  folder: string,
): string | undefined {
  return Object.keys(kustomization).find((field) => {
    const entries = [kustomization[field] ?? []].flat();
    if (field.startsWith("patches")) return entries.some((patch) => mayPatchCrd(patch, folder));
    return entries.length > 0 && !RESOURCE_FIELDS.includes(field) && !LEAVES_TYPES.test(field);
  });
}

export function mayPatchCrd(patch: unknown, folder: string): boolean {
  const { target, path, patch: text } = isObject(patch) ? patch : { path: patch, patch };
  if (isObject(target)) {
    // These are regular expressions; one that is more than a name may match anything.
    const admits = (pattern: unknown, name: string): boolean =>
      typeof pattern !== "string" || /^$|[^\w.]/.test(pattern) || pattern === name;
    return admits(target["kind"], CRD) && admits(target["group"], "apiextensions.k8s.io");
  }
  if (typeof text === "string" && (text.includes("\n") || path === undefined)) return text.includes(CRD);
  return typeof path === "string" && mayHoldCrd(resolve(folder, path));
}

/** True unless it is a file that can be seen to hold none. */
export function mayHoldCrd(path: string): boolean {
  return statOf(path)?.isFile() !== true || readSourceFile(path)?.includes(CRD) !== false;
}
