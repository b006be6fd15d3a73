import type { Diagnostics, Problem } from "../common/diagnostics.js";
import { apiVersionOf } from "../../core/index.js";
import { type Kind, type Model, typesUsedBy } from "./model.js";
import { closest } from "../common/suggest.js";
import type { SourceRequest } from "./request.js";
import { reachableTypes } from "../../schema/index.js";

/** Keeps the kinds that match an `include`, if there is one, and no `exclude`, with the types that they use. */
export function filterModel(
  model: Model,
  request: Pick<SourceRequest, "include" | "exclude">,
  diagnostics: Diagnostics,
): Model {
  const include = patternsOf(request.include);
  const exclude = patternsOf(request.exclude);
  if (model.kinds.length === 0 || include.length + exclude.length === 0) return model;

  const select = (patterns: string[], report: (pattern: string) => void): Set<Kind> =>
    new Set(
      patterns.flatMap((pattern) => {
        const matched = kindsMatching(pattern, model.kinds);
        if (matched.length === 0) report(pattern);
        return matched;
      }),
    );
  const included = select(include, (pattern) =>
    diagnostics.error(unmatched("--include", pattern, model.kinds)),
  );
  // Only a warning: one configuration may serve clusters with and without the excluded group.
  const excluded = select(exclude, (pattern) =>
    diagnostics.warn(unmatched("--exclude", pattern, model.kinds)),
  );

  const candidates = model.kinds.filter((kind) => include.length === 0 || included.has(kind));
  const kinds = candidates.filter((kind) => !excluded.has(kind));
  if (kinds.length === 0 && candidates.length > 0) {
    diagnostics.error({
      message: `--exclude ${exclude.join(",")} leaves no kind to generate`,
      fix: "exclude less",
    });
  }
  return { kinds, types: reachableTypes(kinds.flatMap(typesUsedBy), (id) => model.types.get(id)) };
}

/** For the kinds that are left once every filter has been applied. */
export function refuseUnread(kinds: readonly Kind[], diagnostics: Diagnostics): void {
  for (const { unread } of kinds) if (unread !== undefined) diagnostics.error(unread);
}

function patternsOf(lists: readonly string[] = []): string[] {
  const patterns = lists.flatMap((list) => list.split(",")).map((pattern) => pattern.trim());
  return patterns.filter((pattern) => pattern !== "");
}

/** kubectl's looser spellings count only when no exact one matches: `apps` is the group before it is a plural. */
function kindsMatching(pattern: string, kinds: readonly Kind[]): Kind[] {
  const source = pattern.replaceAll(/[^*\w/]/g, String.raw`\$&`).replaceAll(/\*+/g, "[^/]*");
  const exact = new RegExp(`^${source}$`);
  const matched = kinds.filter((kind) => exactNames(kind).some((name) => exact.test(name)));
  if (matched.length > 0) return matched;
  const loose = new RegExp(exact, "i");
  return kinds.filter((kind) => [...exactNames(kind), ...looseNames(kind)].some((name) => loose.test(name)));
}

function exactNames(kind: Kind): string[] {
  const group = kind.group || "core";
  const prefixes = [group, `${group}/${kind.version}`];
  return [...prefixes, kind.version, kind.kind, ...prefixes.map((prefix) => `${prefix}/${kind.kind}`)];
}

function looseNames(kind: Kind): string[] {
  const group = kind.group || "core";
  const label = group.split(".")[0] ?? group;
  const prefixes = [group, label, `${group}/${kind.version}`, `${label}/${kind.version}`, apiVersionOf(kind)];
  const names = [kind.kind, kind.plural].flatMap((name) => [
    name,
    `${name}.${group}`,
    `${name}.${kind.version}.${group}`,
    ...prefixes.map((prefix) => `${prefix}/${name}`),
  ]);
  return [...prefixes, ...names];
}

function unmatched(flag: string, pattern: string, kinds: readonly Kind[]): Problem {
  const near = closest(pattern, new Set([...kinds.flatMap(exactNames), ...kinds.flatMap(looseNames)]));
  const known = [...new Set(kinds.map(({ group, version }) => `${group || "core"}/${version}`))].toSorted();
  const more = known.length > 8 ? ` and ${known.length - 8} more` : "";
  return {
    message: `${flag} ${pattern} matches no group, version or kind`,
    fix:
      near === undefined ? `the inputs have ${known.slice(0, 8).join(", ")}${more}` : `did you mean ${near}?`,
  };
}
