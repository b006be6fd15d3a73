import { Diagnostics } from "../common/diagnostics.js";
import { fieldAt, parseApiVersion } from "../../core/index.js";
import { BlockYamlReader } from "../sources/documents/block-yaml.js";
import { findFiles } from "../sources/documents/find.js";
import type { Document } from "../sources/documents/parse.js";
import { isUrl, readDocuments } from "../sources/documents/read.js";

/** What a document says that it is. A part that is missing, or is not text, is undefined. */
export interface Identity {
  apiVersion: string | undefined;
  kind: string | undefined;
  namespace: string | undefined;
  name: string | undefined;
}

/** The documents of files, folders, globs, URLs and `-`, in order. A file that is named twice is read once. */
export async function readManifests(
  inputs: readonly string[],
  cwd: string,
  diagnostics: Diagnostics,
): Promise<Document[]> {
  const sources = new Set<string>();
  for (const input of inputs) {
    const found = input === "-" || isUrl(input) ? [input] : (await findFiles(input, cwd, diagnostics)).files;
    for (const source of found) sources.add(source);
  }
  const shortcut = new BlockYamlReader();
  const files: Document[][] = [];
  const found = new Diagnostics();
  for (const source of sources) files.push(await readDocuments(source, cwd, found, shortcut));
  // The reader only warns of a repeated key in a pipe or a URL, though it loses a value as it does in a file.
  for (const problem of found.all) diagnostics.error(problem);
  return files.flat();
}

export function identityOf({ value }: Document): Identity {
  const text = (...path: string[]): string | undefined => {
    const found = fieldAt(value, path);
    return typeof found === "string" && found !== "" ? found : undefined;
  };
  return {
    apiVersion: text("apiVersion"),
    kind: text("kind"),
    namespace: text("metadata", "namespace"),
    name: text("metadata", "name"),
  };
}

export function groupOf({ apiVersion = "" }: Identity): string {
  return parseApiVersion(apiVersion).group;
}
