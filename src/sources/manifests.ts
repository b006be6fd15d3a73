import type { Diagnostics } from "../model/diagnostics.js";
import type { Model } from "../model/model.js";
import { isCrd, readCrd } from "./crd/index.js";
import { BlockYamlReader } from "./documents/block-yaml.js";
import { kindOf, unpackLists } from "./documents/lists.js";
import type { Document } from "./documents/parse.js";
import { readDocuments } from "./documents/read.js";
import { combineModels } from "./merge.js";
import { isOpenApiInput } from "./openapi/detect.js";
import type { LoadedModel, SourceRequest } from "./request.js";

export interface LoadedManifests extends LoadedModel {
  /** OpenAPI documents refer to each other, so they are only collected. */
  openApi: Document[];
  /** The sources that hold a CRD or an OpenAPI document. */
  useful: Set<string>;
}

/** Reads YAML and JSON from absolute paths, URLs and `-`. */
export async function loadManifests(
  sources: ReadonlySet<string>,
  { cwd, onProgress }: SourceRequest,
  diagnostics: Diagnostics,
): Promise<LoadedManifests> {
  const watchPaths: string[] = [];
  const useful = new Set<string>();
  const models: Model[] = [];
  const skipped = new Map<string, number>();
  const openApi: Document[] = [];
  const shortcut = new BlockYamlReader();
  const soundSchemas = new Set<object>();
  let done = 0;
  for (const source of sources) {
    for (const document of (await readDocuments(source, cwd, diagnostics, shortcut)).flatMap(unpackLists)) {
      if (isCrd(document.value)) {
        const model = await readCrd(document, diagnostics, soundSchemas);
        models.push(model);
        useful.add(source);
        watchPaths.push(...model.files);
      } else if (isOpenApiInput(document.value)) {
        openApi.push(document);
        useful.add(source);
      } else {
        const kind = kindOf(document.value) ?? "(no kind)";
        skipped.set(kind, (skipped.get(kind) ?? 0) + 1);
      }
    }
    onProgress?.(++done, sources.size);
  }
  return { model: combineModels(models), skipped, watchPaths, openApi, useful };
}
