import { groupAccessors } from "./accessors.js";
import { type Declarations, declare, type Roots } from "./declarations.js";
import type { Diagnostics } from "../common/diagnostics.js";
import { apiVersionOf, compareText } from "../../core/index.js";
import type { GroupVersion, Kind, Model, TypeId } from "../sources/model.js";
import { type Overrides, placeOverrides, wordsOfInlineTypes } from "./overrides.js";
import { fittingCrds } from "./embedded-types.js";
import { giveOwnNames } from "./own-names.js";
import { ShapeBuilder } from "./shape-builder.js";

/** Every name and shape of one clientset. */
export interface Plan {
  /** Sorted by apiVersion. */
  modules: Module[];
  /** The module that declares a named type, as seen from another that refers to it. */
  moduleOf(id: TypeId, from: Module): Module;
}

/** One GroupVersion. It has no kinds if it is there only for the types that others refer to. */
export interface Module extends GroupVersion, Declarations {
  apiVersion: string;
  /** Relative to the output folder. */
  folder: string;
}

interface Draft extends GroupVersion, Roots {}

/** A group is a folder, and these would hide or collide with the files beside it. */
const ROOT_FILE = /^(?:index|schemas|package|tsconfig)\.(?:d\.ts|ts|js|json)$/;
const SAFE_SEGMENT = /^[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?$/;

export function planClientset(
  model: Model,
  overrides: Overrides | undefined,
  diagnostics: Diagnostics,
): Plan {
  const kinds = model.kinds
    .filter((kind) => kind.served && hasSafeAddress(kind, diagnostics))
    .sort((a, b) => compareText(a.kind, b.kind));
  const kindsByType = new Map(kinds.map((kind) => [kind.typeId, kind]));
  const homeOf = (id: TypeId): GroupVersion | undefined => {
    const home = kindsByType.get(id) ?? model.types.get(id)?.home;
    return home !== undefined && isSafeAddress(home) ? home : undefined;
  };

  const drafts = draftModules({ ...model, kinds }, homeOf, overrides, diagnostics);
  const withKinds = drafts.filter((draft) => draft.kinds.length > 0);
  const requests = withKinds.map((draft) => ({
    ...draft,
    groupIdentifier: draft.kinds[0]?.kind.groupIdentifier,
  }));
  const accessors = groupAccessors(requests, overrides?.groups, diagnostics);

  const reserved = wordsOfInlineTypes(overrides);
  const modules = drafts.map((draft): Module => {
    const { group, version } = draft;
    const apiVersion = apiVersionOf(draft);
    const folder = `${ROOT_FILE.test(group) ? `${group}_` : group || "core"}/${version}`;
    const declarations = declare(draft, accessors.get(apiVersion), diagnostics);
    giveOwnNames(declarations, reserved);
    return { group, version, apiVersion, folder, ...declarations };
  });
  const byApiVersion = new Map(modules.map((module) => [module.apiVersion, module]));
  return { modules, moduleOf: (id, from) => byApiVersion.get(apiVersionOf(homeOf(id) ?? from)) ?? from };
}

/** Builds the kinds' shapes, and then those of every named type that can be reached from them. */
function draftModules(
  { kinds, types }: Model,
  homeOf: (id: TypeId) => GroupVersion | undefined,
  overrides: Overrides | undefined,
  diagnostics: Diagnostics,
): Draft[] {
  const placed = placeOverrides({ kinds, types }, overrides?.types, diagnostics);
  const builder = new ShapeBuilder(types);
  const drafts = new Map<string, Draft>();
  const draftFor = ({ group, version }: GroupVersion): Draft => {
    const key = apiVersionOf({ group, version });
    const draft = drafts.get(key) ?? { group, version, kinds: [], types: new Map() };
    drafts.set(key, draft);
    return draft;
  };
  const pending: [TypeId, from: Draft][] = [];
  const collectReferences = (from: Draft): void => {
    for (const id of builder.references.splice(0)) pending.push([id, from]);
  };

  for (const kind of kinds) {
    const draft = draftFor(kind);
    draft.kinds.push({ kind, overrides: placed.get(kind), ...builder.kind(kind, placed.get(kind)) });
    collectReferences(draft);
    for (const part of kind.methods?.flatMap(({ input, result }) => [input, result]) ?? []) {
      if (typeof part === "object") pending.push([part.type, draft]);
    }
  }

  const kindTypes = new Set(kinds.map((kind) => kind.typeId));
  for (const [id, from] of pending) {
    const type = types.get(id);
    const home = draftFor(homeOf(id) ?? from);
    if (type === undefined || kindTypes.has(id) || home.types.has(id)) continue;
    const context = { openEnums: type.builtin === true, overrides: placed.get(type) };
    home.types.set(id, {
      type,
      overrides: context.overrides,
      ...builder.slot(fittingCrds(id, type.schema), context),
    });
    collectReferences(home);
  }
  return [...drafts].sort(([a], [b]) => compareText(a, b)).map(([, draft]) => draft);
}

function isSafeAddress({ group, version }: GroupVersion): boolean {
  return group !== "core" && SAFE_SEGMENT.test(group || "core") && SAFE_SEGMENT.test(version);
}

function hasSafeAddress(kind: Kind, diagnostics: Diagnostics): boolean {
  if (isSafeAddress(kind) && SAFE_SEGMENT.test(kind.plural)) return true;
  diagnostics.error({
    location: kind.location,
    message: `${JSON.stringify(`${apiVersionOf(kind)}/${kind.plural}`)} is not a group, version and plural that Kubernetes allows`,
    fix: "use lower-case letters, digits and dashes, and dots in the group",
  });
  return false;
}
