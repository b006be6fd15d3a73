import type { Diagnostics } from "../model/diagnostics.js";
import type { Model } from "../model/model.js";
import { isObject } from "../runtime/json-values.js";
import { isCrd, readCrd } from "./crd/index.js";
import { BlockYamlReader } from "./documents/block-yaml.js";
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
        const model = readCrd(document, diagnostics, soundSchemas);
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

function kindOf(value: unknown): string | undefined {
  return isObject(value) && typeof value.kind === "string" ? value.kind : undefined;
}

/** The items of a `kubectl get` list or of a bare array; any other document as it is. */
function unpackLists(document: Document): Document[] {
  const { value } = document;
  const kind = kindOf(value);
  const list = isObject(value) && kind?.endsWith("List") ? value : undefined;
  const items: unknown = list === undefined ? value : list.items;
  if (!Array.isArray(items)) return [document];
  // The server leaves apiVersion and kind out of the items of a typed list.
  const typeMeta =
    kind === undefined || kind === "List" ? {} : { apiVersion: list?.apiVersion, kind: kind.slice(0, -4) };
  return items.flatMap((item: unknown, index) =>
    unpackLists({
      path: document.path,
      value: isObject(item) ? { ...typeMeta, ...item } : item,
      locate: (path) => document.locate([...(list === undefined ? [] : ["items"]), index, ...path]),
    }),
  );
}
