// A failed download or redirect leaves an empty file, and generating without it would delete its kinds.
import { readFileSync } from "node:fs";
import { Diagnostics, type Problem } from "../../model/diagnostics.js";
import { unpackLists } from "../documents/lists.js";
import { documentsIn } from "../documents/read.js";
import { statOf } from "../folders.js";
import { SourceError } from "./source.js";

/** More than a licence in comments takes. */
const LARGEST_EMPTY_BYTES = 4096;

export function emptyInput(name: string): SourceError {
  return new SourceError(
    name,
    "this input is empty",
    "restore its content, or remove it if its kinds are meant to go",
  );
}

/** For a file that helm or kustomize reads, since they pass over an empty one. */
export function refuseIfEmpty(path: string, name: string): void {
  const stats = statOf(path);
  if (!stats?.isFile() || stats.size > LARGEST_EMPTY_BYTES) return;
  const diagnostics = new Diagnostics();
  const documents = documentsIn(readFileSync(path), { name }, diagnostics).flatMap(unpackLists);
  if (documents.length === 0 && !diagnostics.hasErrors) throw emptyInput(name);
}

export function noKinds(name: string, lacks = "CustomResourceDefinition"): Problem {
  return {
    location: { file: name },
    message: `holds no ${lacks}`,
    fix: "check it, or remove it from the inputs",
  };
}
