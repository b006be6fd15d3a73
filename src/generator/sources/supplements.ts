import type { Diagnostics } from "../common/diagnostics.js";
import { apiVersionOf } from "../../core/index.js";
import type { Kind, Model } from "./model.js";
import type { Document } from "./documents/parse.js";
import { combineModels } from "./merge.js";
import type { SourceRequest } from "./request.js";
import { NEWEST_KUBERNETES } from "../../schema/index.js";

/** Adds the kinds of OpenAPI files, of a cluster, and the built-in ones. The first definition of a kind stands. */
export async function addSupplements(
  inputs: Model,
  openApi: readonly Document[],
  request: SourceRequest,
  diagnostics: Diagnostics,
): Promise<Model> {
  const { kubernetes = NEWEST_KUBERNETES } = request;
  let model = inputs;
  if (openApi.length > 0) {
    const { readSavedOpenApi } = await import("./openapi/saved.js");
    model = supplement(model, readSavedOpenApi(openApi, kubernetes, diagnostics));
  }
  if (request.cluster !== undefined) {
    const { readCluster } = await import("./openapi/cluster.js");
    model = supplement(model, await readCluster(request, kubernetes, diagnostics));
  }
  if (request.builtin !== undefined && request.builtin.length > 0) {
    const { readBuiltin } = await import("./builtin/index.js");
    model = supplement(model, readBuiltin(request.builtin, kubernetes, diagnostics));
  }
  return model;
}

function supplement(model: Model, more: Model): Model {
  // The versions of a CRD are one definition; those of a built-in kind are separate.
  const keyOf = (kind: Kind): string => `${kind.builtin ? apiVersionOf(kind) : kind.group} ${kind.kind}`;
  const defined = new Set(model.kinds.flatMap((kind) => [keyOf(kind), `${apiVersionOf(kind)} ${kind.kind}`]));
  return combineModels([model, { ...more, kinds: more.kinds.filter((kind) => !defined.has(keyOf(kind))) }]);
}
