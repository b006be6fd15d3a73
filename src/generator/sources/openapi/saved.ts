import type { Diagnostics } from "../../common/diagnostics.js";
import type { Model } from "../model.js";
import type { Document } from "../documents/parse.js";
import type { Located, OpenApiDocument, ResourceList } from "./document.js";
import { readOpenApi } from "./index.js";
import { resourcesOf } from "./resources.js";
import { describeMismatch, discoveryMismatch, documentMismatch } from "./mismatches.js";
import type { KubernetesVersion } from "../../../schema/index.js";

const SAVE = "save a GroupVersion's document with `kubectl get --raw /openapi/v3/apis/<group>/<version>`";

/** Reads the input documents for which `isOpenApiInput` is true. */
export function readSavedOpenApi(
  inputs: readonly Document[],
  kubernetes: KubernetesVersion,
  diagnostics: Diagnostics,
): Model {
  const documents: Located<OpenApiDocument>[] = [];
  const discovery: Located<ResourceList>[] = [];
  for (const input of inputs) {
    const value = input.value as Record<string, unknown>;
    const location = { file: input.locate([]).file };
    const isDiscovery = value.kind === "APIResourceList";
    const mismatch = isDiscovery ? discoveryMismatch(value) : documentMismatch(value);
    if ("swagger" in value) {
      diagnostics.error({
        location,
        message: "this is OpenAPI v2, and kgen reads v3",
        fix: `${SAVE}, or leave this file out of the inputs`,
      });
    } else if (mismatch !== undefined) {
      diagnostics.error({
        location: input.locate(mismatch.path),
        message: describeMismatch(mismatch),
        fix: SAVE,
      });
    } else if (isDiscovery) {
      discovery.push({ value: input.value as ResourceList, location });
    } else {
      documents.push({ value, location });
      if (resourcesOf(value).length > 0) continue;
      diagnostics.warn({
        location,
        message: "this OpenAPI document has no path of a Kubernetes resource",
        fix: SAVE,
      });
    }
  }
  return readOpenApi(documents, discovery, kubernetes, diagnostics);
}
