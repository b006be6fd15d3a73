// kustomize prints no origins unless the kustomization asks for them, so a message looks for its own.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { valueAt } from "../../common/value-at.js";
import { Diagnostics, type Location } from "../../common/diagnostics.js";
import { isEqual } from "../../../core/index.js";
import { unpackLists } from "../documents/lists.js";
import type { Document, ValuePath } from "../documents/parse.js";
import { documentsIn } from "../documents/read.js";
import { statOf } from "../folders.js";
import type { Layer, Part } from "./overlay.js";

const parsed = new WeakMap<Part, Document[]>();

/** The document, located in the resource that it was built from, or in the patch that changed the place. */
export function traceOrigin(built: Document, layers: readonly Layer[]): Document {
  const locate = (path: ValuePath): Location => {
    const parts = layers.flatMap((layer) => layer.parts).filter((part) => statOf(part.path)?.isFile());
    const resource = parts
      .filter(({ isResource }) => isResource)
      .flatMap(documentsOf)
      .find(({ value }) => identityOf(value) === identityOf(built.value));
    if (resource === undefined) return built.locate(path);
    const [before, after] = [valueAt(resource.value, path), valueAt(built.value, path)];
    const bothHold = [before, after].every((value) => typeof value === "object" && value !== null);
    if (bothHold || isEqual(before ?? null, after ?? null)) return resource.locate(path);
    return findPatch(layers, path, after) ?? built.locate(path);
  };
  return { ...built, locate };
}

/** The topmost patch that names the last keys of the path, in a file of its own or inside a kustomization. */
function findPatch(layers: readonly Layer[], path: ValuePath, value: unknown): Location | undefined {
  const keys = path.filter((step) => typeof step === "string" && step !== "properties").slice(-2);
  const scalar = typeof value === "object" || value === undefined ? [] : [value as string | number | boolean];
  const words = [...keys, ...scalar].map(String);
  const files = layers.flatMap(({ parts, file, name }) => [
    ...parts.filter((part) => !part.isResource && statOf(part.path)?.isFile()),
    { path: file, name: `${name}/${basename(file)}` },
  ]);
  for (const { path: file, name } of files) {
    const text = readFileSync(file, "latin1");
    if (!words.every((word) => text.includes(word))) continue;
    const lines = text.split("\n");
    const start = lines.findIndex((line) => line.includes(words[0] ?? ""));
    const found = lines.findIndex((line, index) => index >= start && line.includes(words.at(-1) ?? ""));
    return { file: name, line: Math.max(start, found) + 1 };
  }
  return undefined;
}

function documentsOf(part: Part): Document[] {
  let documents = parsed.get(part);
  if (documents === undefined) {
    documents = documentsIn(readFileSync(part.path), { name: part.name }, new Diagnostics()).flatMap(
      unpackLists,
    );
    parsed.set(part, documents);
  }
  return documents;
}

function identityOf(value: unknown): string {
  return JSON.stringify([valueAt(value, ["kind"]), valueAt(value, ["metadata", "name"])]);
}
