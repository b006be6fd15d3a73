// What a kind has besides its schema.
import type { Kind, Method } from "../sources/model.js";
import { canonicalJson, isEqual } from "../../core/index.js";
import { excerpt, major, minor, patch, type Verdict, without } from "./change.js";
import { compareSubresources } from "./subresources.js";

const STANDARD_VERBS = "create get list watch update patch apply delete deleteCollection".split(" ");

/** For a kind that is only on one side, or served only on one. */
export function compareServing(
  before: Kind | undefined,
  after: Kind | undefined,
  hasOtherVersion: boolean,
): Verdict[] {
  const noun = hasOtherVersion ? "version" : "kind";
  if (before?.served) return [major(after ? "no longer served" : `${noun} removed`, "code", "objects")];
  if (after?.served) return [minor(before ? "now served" : `${noun} added`)];
  // A whole CRD takes its objects with it.
  if (before?.storage && !hasOtherVersion) return [major("kind removed", "objects")];
  return [patch(`unserved version ${before ? "removed" : "added"}`)];
}

export function compareKinds(before: Kind, after: Kind): Verdict[] {
  const changed = (
    key: "scope" | "plural" | "singular" | "listKind",
    ...breaks: Verdict["breaks"]
  ): Verdict[] =>
    before[key] === after[key]
      ? []
      : [major(`${key} changed from ${before[key]} to ${after[key]}`, ...breaks)];
  const [oldColumns, newColumns] = [before, after].map(({ printerColumns }) =>
    canonicalJson(printerColumns.map((column) => ({ ...column, priority: column.priority ?? 0 }))),
  );
  return [
    ...changed("scope", "code", "objects"),
    ...changed("plural", "code", "objects"),
    ...changed("singular"),
    ...changed("listKind"),
    ...compareSubresources(before, after),
    ...compareMethods(before, after),
    ...compareLists("selectable field", before.selectableFields, after.selectableFields, minor, "code"),
    ...compareLists("short name", before.shortNames, after.shortNames, patch),
    ...compareLists("category", before.categories, after.categories, patch),
    ...(oldColumns === newColumns ? [] : [patch("printer columns changed")]),
    ...(!before.storage && after.storage ? [patch("now the stored version")] : []),
    ...compareDeprecation(before, after),
  ];
}

function compareLists(
  noun: string,
  before: readonly string[],
  after: readonly string[],
  addition: (message: string) => Verdict,
  ...breaks: Verdict["breaks"]
): Verdict[] {
  return [
    ...without(before, after).map((name) => major(`${noun} ${excerpt(name)} removed`, ...breaks)),
    ...without(after, before).map((name) => addition(`${noun} ${excerpt(name)} added`)),
  ];
}

function compareMethods(before: Kind, after: Kind): Verdict[] {
  const names = (kind: Kind, other: Kind): string[] => [
    ...(
      kind.verbs ?? [
        ...STANDARD_VERBS,
        ...(kind.subresources.status ? ["updateStatus", "applyStatus"] : []),
        ...(kind.subresources.scale ? ["getScale", "updateScale", "applyScale"] : []),
      ]
    ).filter(
      // A subresource that comes or goes has its own line.
      (verb) =>
        (!verb.endsWith("Status") || other.subresources.status) &&
        (!verb.endsWith("Scale") || other.subresources.scale),
    ),
    ...(kind.methods ?? []).map(({ name }) => name),
  ];
  const signature = ({ verb, subresource, input, result }: Method): string =>
    canonicalJson([
      verb,
      subresource,
      ...[input, result].map((body) => (typeof body === "object" ? body.type.split(".").at(-1) : body)),
    ]);
  const altered = (before.methods ?? []).filter((method) =>
    after.methods?.some((other) => other.name === method.name && signature(other) !== signature(method)),
  );
  return [
    ...compareLists("method", names(before, after), names(after, before), minor, "code"),
    ...altered.map(({ name }) => major(`method ${name} takes or returns something else`, "code")),
    ...(before.builtin && !after.builtin ? [major("no longer takes strategic merge patches", "code")] : []),
  ];
}

function compareDeprecation({ deprecated: before }: Kind, { deprecated: after }: Kind): Verdict[] {
  if (isEqual(before, after)) return [];
  if (after === undefined) return [patch("no longer deprecated")];
  return [patch(after.warning ? `deprecated: ${excerpt(after.warning, 200)}` : "deprecated")];
}
