// From the names on a command line to a kind.
import { compareText } from "../../core/index.js";
import type { Diagnostics } from "../common/diagnostics.js";
import { closest, editDistance } from "../common/suggest.js";
import type { Kind } from "../sources/model.js";

export interface KindName {
  group: string;
  version: string;
  kind: string;
}

export function groupNameOf({ group }: Pick<Kind, "group">): string {
  return group || "core";
}

/** Takes `networking` for `networking.k8s.io`, as Kubebuilder does, but a group's whole name comes first. */
export function kindsNamed(kinds: readonly Kind[], { group, version, kind }: KindName): Kind[] {
  const found = kinds.filter((each) => each.kind === kind && each.version === version && isIn(each, group));
  const exact = found.filter((each) => groupNameOf(each) === group);
  return exact.length > 0 ? exact : found;
}

function isIn(kind: Kind, group: string): boolean {
  return `${groupNameOf(kind)}.`.startsWith(`${group}.`);
}

/** `place` says where the kinds are from, and `otherwise` what to do if none is alike. */
export function findKind(
  kinds: readonly Kind[],
  name: KindName,
  { place, otherwise }: { place: string; otherwise: string },
  diagnostics: Diagnostics,
): Kind | undefined {
  const found = kindsNamed(kinds, name);
  const groups = [...new Set(found.map(groupNameOf))].sort(compareText);
  if (groups.length === 1) return found[0];
  if (groups.length > 1) {
    return void diagnostics.error({
      message: `--group ${name.group} may mean ${groups.join(" or ")}, which each have a ${name.kind}`,
      fix: "give the group's whole name",
    });
  }
  const near = nearest(kinds, name);
  const flags = near && `--group ${groupNameOf(near)} --version ${near.version} --kind ${near.kind}`;
  return void diagnostics.error({
    message: `there is no ${name.kind} in ${name.group}/${name.version} among ${place}`,
    fix: flags === undefined ? otherwise : `did you mean ${flags}? If not, ${otherwise}`,
  });
}

function nearest(kinds: readonly Kind[], { group, version, kind }: KindName): Kind | undefined {
  const among = (candidates: readonly Kind[]): string | undefined =>
    closest(
      kind,
      candidates.map((each) => each.kind),
    );
  const meant = kinds.some((each) => each.kind === kind)
    ? kind
    : (among(kinds.filter((each) => isIn(each, group))) ?? among(kinds));
  const distanceOf = (each: Kind): number =>
    (isIn(each, group) ? 0 : 100 * editDistance(group.slice(0, 64), groupNameOf(each))) +
    (each.version === version ? 0 : each.version.length);
  return kinds.filter((each) => each.kind === meant).sort((a, b) => distanceOf(a) - distanceOf(b))[0];
}
