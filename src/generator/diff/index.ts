import type { PlannedKind } from "../model/declarations.js";
import { Diagnostics } from "../common/diagnostics.js";
import type { Kind, Model } from "../sources/model.js";
import type { Overrides } from "../model/overrides.js";
import { type Plan, planClientset } from "../model/plan.js";
import { apiVersionOf, compareText, isEqual } from "../../core/index.js";
import { referencesOf } from "../../schema/index.js";
import { asCrds, meetsItsCrds, optionsBehind } from "./as-crds.js";
import { type ApiDiff, BUMPS, type Change, type Finding, highestBump, major } from "./change.js";
import { compareKinds, compareServing } from "./kinds.js";
import { compareKindNames, TypeNames } from "./names.js";
import { serverSchemaOf } from "./pruning.js";
import { SchemaComparer } from "./schemas.js";
import { compareStorage, compareUnserved, type Versions } from "./storage.js";
import { type CodeBreak, type Placed, TypeComparer } from "./types.js";
import { compareUnknownParts } from "./unknown-parts.js";

export type { ApiDiff, Bump } from "./change.js";

/** One side of a comparison. */
export interface Api {
  model: Model;
  overrides?: Overrides | undefined;
}

/** Every change from one API to the next: by kind, and within a kind the gravest first. */
export function compareApis(before: Api, after: Api): ApiDiff {
  const comparable = (api: Api, { model: other }: Api): Api =>
    meetsItsCrds(api.model, other) ? { ...api, model: asCrds(api.model, optionsBehind(other)) } : api;
  const changes = findChanges(comparable(before, after), comparable(after, before)).sort(
    (a, b) =>
      compareText(a.kind, b.kind) ||
      Number(a.breaks.length === 0) - Number(b.breaks.length === 0) ||
      BUMPS.indexOf(b.bump) - BUMPS.indexOf(a.bump) ||
      compareText(a.path, b.path) ||
      compareText(a.message, b.message),
  );
  return { bump: highestBump(changes), changes };
}

interface Side {
  plan: Plan;
  kinds: Map<string, Kind>;
  planned: Map<Kind, Placed<PlannedKind>>;
}

function sideOf({ model, overrides }: Api): Side {
  // An override may well name something that only the other side has.
  const plan = planClientset(model, overrides, new Diagnostics());
  return {
    plan,
    kinds: new Map(model.kinds.map((kind) => [nameOf(kind), kind])),
    planned: new Map(
      plan.modules.flatMap((module) => module.kinds.map((value) => [value.kind, { module, value }])),
    ),
  };
}

function findChanges(oldApi: Api, newApi: Api): Change[] {
  const [before, after] = [sideOf(oldApi), sideOf(newApi)];
  const schemas = new SchemaComparer(oldApi.model, newApi.model);
  const types = new TypeComparer(before.plan, after.plan);
  const typeNames = new TypeNames(new TypeComparer(before.plan, after.plan));
  const hasNamedTypes = oldApi.model.types.size + newApi.model.types.size > 0;
  const namesItsTypes = (kind: Kind): boolean =>
    hasNamedTypes && (kind.typeId !== undefined || referencesOf(kind.schema).length > 0);

  const compareVersions = (old: Kind, now: Kind): Finding[] => {
    const [oldSchema, newSchema] = [serverSchemaOf(old), serverSchemaOf(now)];
    // Most kinds of a release are as they were, and this is the quickest way to tell.
    const isSame = !hasNamedTypes && isEqual(oldSchema, newSchema);
    const findings: Finding[] = [
      ...compareKinds(old, now).map((verdict) => ({ path: "", ...verdict })),
      ...(isSame ? [] : schemas.compare(oldSchema, newSchema)),
    ];
    if (!old.served) return compareUnserved(findings);
    const [oldCode, newCode] = [before.planned.get(old), after.planned.get(now)];
    if (oldCode === undefined || newCode === undefined) return findings;
    const { breaks, uses } = types.compare(oldCode, newCode);
    return [
      ...withCodeBreaks(findings, breaks),
      ...compareKindNames(oldCode, newCode),
      // Names from paths and names from a source are two spellings of one API.
      ...(namesItsTypes(old) === namesItsTypes(now) ? typeNames.compare(oldCode, newCode, uses) : []),
    ];
  };

  const [oldKinds, newKinds] = [versionsByKind(oldApi.model), versionsByKind(newApi.model)];
  const changeOf = (kind: string, { path, message, bump, breaks }: Finding): Change => ({
    kind,
    path,
    message,
    bump,
    breaks,
  });
  const ofVersions = [...new Map([...before.kinds, ...after.kinds])].flatMap(([name, either]) => {
    const [old, now] = [before.kinds.get(name), after.kinds.get(name)];
    const hasOtherVersion = [oldKinds, newKinds].every((side) =>
      side.get(groupKindOf(either))?.kinds.some(({ served }) => served),
    );
    const findings =
      old && now && old.served === now.served
        ? compareVersions(old, now)
        : compareServing(old, now, hasOtherVersion).map((verdict) => ({ path: "", ...verdict }));
    // A version that comes into service may hold objects already.
    if (old && now && !old.served && now.served)
      findings.push(...compareVersions(old, now).filter(({ path }) => path !== ""));
    if (old && now) findings.push(...compareUnknownParts(old, now));
    return findings.map((finding) => changeOf(name, finding));
  });
  const ofStorage = [...oldKinds].flatMap(([key, old]) => {
    const now = newKinds.get(key);
    return (now ? compareStorage(old, now) : []).map(({ version, ...finding }) =>
      changeOf(nameOf({ ...old.kinds[0], version }), finding),
    );
  });
  return [...ofVersions, ...ofStorage];
}

function nameOf(kind: Kind): string {
  return `${apiVersionOf(kind)}/${kind.kind}`;
}

function groupKindOf({ group, kind }: Kind): string {
  return `${kind}.${group}`;
}

function versionsByKind(model: Model): Map<string, Versions> {
  const byKind = new Map<string, Versions>();
  for (const kind of model.kinds) {
    const others = byKind.get(groupKindOf(kind))?.kinds ?? [];
    byKind.set(groupKindOf(kind), { model, kinds: [kind, ...others] });
  }
  return byKind;
}

/** Marks the change that explains each break. One that nothing explains becomes a change of its own. */
function withCodeBreaks(findings: Finding[], breaks: readonly CodeBreak[]): Finding[] {
  const explanations = new Map(findings.map((finding) => [`${finding.aspect} ${finding.path}`, finding]));
  const unexplained = breaks.flatMap(({ path, message, causes }) => {
    const cause = causes.map((aspect) => explanations.get(`${aspect} ${path}`)).find(Boolean);
    if (cause === undefined) return [{ path, ...major(message, "code") }];
    cause.bump = "major";
    if (!cause.breaks.includes("code")) cause.breaks = ["code", ...cause.breaks];
    return [];
  });
  return [...findings, ...unexplained];
}
