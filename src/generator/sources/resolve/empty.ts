// A failed download or redirect leaves an empty file, and generating without it would delete its kinds.
import { readFileSync } from "node:fs";
import { Diagnostics, type Problem } from "../../common/diagnostics.js";
import { isObject } from "../../../core/index.js";
import { unpackLists } from "../documents/lists.js";
import type { Document } from "../documents/parse.js";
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

/** What a failed download or checkout leaves in place of a file: `404: Not Found`, a page, or a pointer. */
export function standInFor(document: Document): Problem | undefined {
  const { value } = document;
  const isStatus = isObject(value) && /^[45]\d\d$/.test(Object.keys(value).join());
  if (typeof value !== "string" && !isStatus) return undefined;
  const [message, fix] =
    typeof value === "string" && value.startsWith("version https://git-lfs.")
      ? ["this is a Git LFS pointer, not the file", "run `git lfs pull` in a clone, and name the file there"]
      : ["this is plain text, as from a failed download, and no manifest", "fetch it again, or remove it"];
  return { location: document.locate([]), message, fix };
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
