import { kindOf } from "../../runtime/index.js";
import { Diagnostics } from "../common/diagnostics.js";
import type { Model } from "./model.js";
import { isCrd, readCrd } from "./crd/index.js";
import { BlockYamlReader } from "./documents/block-yaml.js";
import { unpackLists } from "./documents/lists.js";
import type { Document } from "./documents/parse.js";
import { combineModels } from "./merge.js";
import { isOpenApiInput } from "./openapi/detect.js";
import type { LoadedModel, SourceRequest } from "./request.js";
import { emptyInput, standInFor } from "./resolve/empty.js";
import type { Manifest } from "./resolve/source.js";

export interface LoadedManifests extends LoadedModel {
  /** OpenAPI documents refer to each other, so they are only collected. */
  openApi: Document[];
  /** The ids of the manifests that hold a CRD or an OpenAPI document. */
  useful: Set<string>;
}

export async function loadManifests(
  manifests: readonly Manifest[],
  { onProgress, expansion }: SourceRequest,
  diagnostics: Diagnostics,
): Promise<LoadedManifests> {
  const byId = new Map(manifests.map((manifest) => [manifest.id, manifest]));
  const watchPaths: string[] = [];
  const useful = new Set<string>();
  const models: Model[] = [];
  const others: Document[] = [];
  const openApi: Document[] = [];
  const shortcut = new BlockYamlReader(expansion);
  const soundSchemas = new Set<object>();
  const empty: Manifest[] = [];
  let done = 0;
  for (const [id, manifest] of byId) {
    const found = new Diagnostics();
    const documents = (await manifest.read(found, shortcut)).flatMap(unpackLists);
    for (const diagnostic of found.all) diagnostics.add(diagnostic);
    if (documents.length === 0 && !found.hasErrors) empty.push(manifest);
    const standIn =
      documents.length === 1 && manifest.name !== undefined ? standInFor(documents[0]!) : undefined;
    if (standIn !== undefined) diagnostics.error(standIn);
    for (const document of documents) {
      if (isCrd(document.value)) {
        const model = await readCrd(document, diagnostics, soundSchemas);
        models.push(model);
        useful.add(id);
        watchPaths.push(...model.files);
      } else if (isOpenApiInput(document.value)) {
        openApi.push(document);
        useful.add(id);
      } else others.push(document);
    }
    onProgress?.(++done, byId.size);
  }
  // A folder with no CRD at all is read for its packages, or reported as a whole.
  const foldersOfCrds = new Set([...useful].map((id) => byId.get(id)?.folder));
  for (const { name, folder } of empty)
    if (name !== undefined && (folder === undefined || foldersOfCrds.has(folder)))
      diagnostics.error(emptyInput(name).problem);
  if (others.length > 0) {
    const { checkSkippedDocuments } = await import("./skipped-documents.js");
    checkSkippedDocuments({ skipped: others, all: new Set(byId.keys()), useful }, diagnostics);
  }
  return { model: combineModels(models), skipped: countByKind(others), watchPaths, openApi, useful };
}

function countByKind(documents: readonly Document[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { value } of documents) {
    const kind = kindOf(value) ?? "(no kind)";
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  return counts;
}
