// Reads the two sides of `kgen diff`.
import { Diagnostics } from "../common/diagnostics.js";
import type { Model } from "../sources/model.js";
import { checkExpansion } from "../sources/expansion.js";
import { filterModel, refuseUnread } from "../sources/filter.js";
import { loadModel, type SourceRequest } from "../sources/index.js";
import { combineModels } from "../sources/merge.js";
import { meetsItsCrds } from "./as-crds.js";

export type Filter = Pick<SourceRequest, "include" | "exclude">;

/** The models of two sources, made comparable. Gives nothing if either has an error. */
export async function loadSides(
  requests: readonly [SourceRequest, SourceRequest],
  filter: Filter,
  diagnostics: readonly [Diagnostics, Diagnostics],
): Promise<[Model, Model] | undefined> {
  const [{ model: before }, { model: after }] = await Promise.all([
    loadModel({ ...requests[0], filtersLater: true }, diagnostics[0]),
    loadModel({ ...requests[1], filtersLater: true }, diagnostics[1]),
  ]);
  if (diagnostics.some(({ hasErrors }) => hasErrors)) return undefined;

  // A pattern may well match on one side only: that is what a new kind is.
  const chosen = new Set(filterModel(combineModels([before, after]), filter, diagnostics[1]).kinds);
  const narrow = async (model: Model, other: Model, side: 0 | 1): Promise<Model> => {
    // A cluster serves much besides the API in question.
    const isNarrowed = requests[side].cluster && !requests[1 - side]!.cluster && filter.include === undefined;
    const groups = new Set(other.kinds.map(({ group }) => group));
    const wanted = model.kinds.filter((kind) => chosen.has(kind) && (!isNarrowed || groups.has(kind.group)));
    refuseUnread(wanted, diagnostics[side]);
    if (!meetsItsCrds(model, other)) return { ...model, kinds: wanted };
    const crds = await loadAsCrds(requests[side], model);
    if (crds === model) checkExpansion(model, "crds", diagnostics[side]);
    const names = new Set(wanted.map(({ group, version, kind }) => `${group}/${version}/${kind}`));
    return {
      ...crds,
      kinds: crds.kinds.filter(({ group, version, kind }) => names.has(`${group}/${version}/${kind}`)),
    };
  };
  const sides: [Model, Model] = [await narrow(before, after, 0), await narrow(after, before, 1)];
  return diagnostics.some(({ hasErrors }) => hasErrors) ? undefined : sides;
}

/** Where controller-gen and the wire disagree, a CRD follows controller-gen. Some packages make no CRD at all. */
async function loadAsCrds(request: SourceRequest, fallback: Model): Promise<Model> {
  const diagnostics = new Diagnostics();
  const { model } = await loadModel({ ...request, purpose: "crds" }, diagnostics);
  return diagnostics.hasErrors || model.kinds.length < fallback.kinds.length ? fallback : model;
}
