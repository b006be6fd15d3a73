import { join, resolve } from "node:path";
import { type Diagnostic, Diagnostics } from "../common/diagnostics.js";
import { isInside } from "../common/paths.js";
import { checkExpansion } from "./expansion.js";
import { filterModel, refuseUnread } from "./filter.js";
import { loadManifests } from "./manifests.js";
import { combineModels, mergeKinds } from "./merge.js";
import type { LoadedModel, SourceRequest } from "./request.js";
import { resolveInputs } from "./resolve/index.js";
import { displayInput, nameOf } from "./resolve/names.js";
import { combinePackages, packagesAt } from "./resolve/packages.js";
import type { Packages, Source } from "./resolve/source.js";
import { resolveModel } from "./resolved-model.js";
import { addSupplements } from "./supplements.js";
import { type KubernetesVersion, NEWEST_KUBERNETES } from "../../schema/index.js";

export type { LoadedModel, SourceRequest };

/** Reads every input into the one model. Problems go to `diagnostics`, and the model holds what was sound. */
export async function loadModel(given: SourceRequest, diagnostics: Diagnostics): Promise<LoadedModel> {
  const request = { ...given, kubernetes: await kubernetesOf(given, diagnostics) };
  return readSources(await resolveInputs(request, diagnostics), request, diagnostics);
}

/** The release to read for. A cluster is asked before any input is resolved, since a chart's templates see it. */
export async function kubernetesOf(
  request: SourceRequest,
  diagnostics: Diagnostics,
): Promise<KubernetesVersion> {
  if (request.kubernetes !== undefined || request.cluster === undefined)
    return request.kubernetes ?? NEWEST_KUBERNETES;
  const { readClusterVersion } = await import("./openapi/cluster.js");
  return (await readClusterVersion(request, diagnostics)) ?? NEWEST_KUBERNETES;
}

/** The second half of `loadModel`, for a caller that resolves the inputs of several requests at once. */
export async function readSources(
  sources: readonly Source[],
  request: SourceRequest,
  diagnostics: Diagnostics,
): Promise<LoadedModel> {
  const manifests = await loadManifests(
    sources.flatMap((source) => source.manifests ?? []),
    request,
    diagnostics,
  );
  // A folder in which no manifest defined a kind means the packages below it.
  const withoutCrds = sources.filter(
    (source) => !source.manifests?.some(({ id }) => manifests.useful.has(id)),
  );
  const below = withoutCrds.map(({ folder }) =>
    folder === undefined ? undefined : packagesAt(join(folder, "...")),
  );
  const empty = withoutCrds.filter((_, index) => below[index] === undefined);
  const folders = combinePackages([...sources.map((source) => source.packages), ...below]);
  const found = new Diagnostics();
  const packages = await loadPackages(folders, request, found);
  for (const diagnostic of found.all) diagnostics.add(withRepositoryName(diagnostic, sources, request.cwd));
  const parts = [...packages, manifests];

  const given = combineModels(parts.map((part) => part.model));
  const all = await addSupplements(given, manifests.openApi, request, diagnostics);
  const chosen = filterModel(all, request, diagnostics);
  if (request.filtersLater !== true) refuseUnread(chosen.kinds, diagnostics);
  const isOnlyCrds = chosen.types.size === 0 && chosen.kinds.every(({ typeId }) => typeId === undefined);
  const combined =
    request.purpose === "crds" || isOnlyCrds
      ? chosen
      : (await import("./builtin/on-the-wire.js")).asOnTheWire(
          chosen,
          request.kubernetes ?? NEWEST_KUBERNETES,
        );
  const model = resolveModel({ ...combined, kinds: mergeKinds(combined.kinds, diagnostics) });
  checkExpansion(model, request.purpose ?? "clients", diagnostics);
  if (!diagnostics.hasErrors) {
    const isFatal = model.kinds.length === 0;
    // That a plain folder has no CRD goes without saying beside the error below.
    for (const source of empty.filter(({ isRendered }) => !isFatal || isRendered)) {
      const problem = await source.explainEmpty?.();
      if (problem !== undefined) diagnostics.error(problem);
    }
    if (isFatal && !diagnostics.hasErrors)
      reportNothingFound(request, manifests, packages.length > 0, diagnostics);
  }
  const watchPaths = [...sources, ...parts]
    .flatMap((part) => part.watchPaths ?? [])
    .filter((path) => !sources.some(({ checkout }) => checkout && isInside(checkout.folder, path)));
  return { model, skipped: manifests.skipped, watchPaths };
}

async function loadPackages(
  { go, typescript }: Packages,
  request: SourceRequest,
  diagnostics: Diagnostics,
): Promise<LoadedModel[]> {
  const parts: LoadedModel[] = [];
  if (typescript.length > 0) {
    const { readTypeScriptPackages } = await import("./typescript/index.js");
    parts.push(readTypeScriptPackages(typescript, request, diagnostics));
  }
  if (go.length > 0) {
    const { readGoPackages } = await import("./go/index.js");
    parts.push(await readGoPackages(go, request, diagnostics));
  }
  return parts;
}

/** The readers of packages know a fetched file only by its path in the cache. */
function withRepositoryName(diagnostic: Diagnostic, sources: readonly Source[], cwd: string): Diagnostic {
  const { location } = diagnostic;
  if (location === undefined) return diagnostic;
  const path = resolve(cwd, location.file);
  const checkout = sources.find(
    (source) => source.checkout && isInside(source.checkout.folder, path),
  )?.checkout;
  return checkout
    ? { ...diagnostic, location: { ...location, file: nameOf(path, { cwd, checkout }) } }
    : diagnostic;
}

function reportNothingFound(
  { inputs }: SourceRequest,
  { skipped }: LoadedModel,
  readPackages: boolean,
  diagnostics: Diagnostics,
): void {
  const places = inputs.map(displayInput).join(", ") || "the inputs";
  if (readPackages) {
    const fix = "put // +genclient or // +kubebuilder:object:root=true above each type that is a kind";
    return diagnostics.error({ message: `no kind found in the packages of ${places}`, fix });
  }
  const others = [...skipped].map(([kind, count]) => `${count} ${kind}`).join(", ");
  diagnostics.error({
    message: `no CustomResourceDefinition found in ${places}${others && ` (skipped ${others})`}`,
    fix: "pass CRD files (.yaml, .yml, .json), annotated Go or TypeScript packages, or a folder that holds some",
  });
}
