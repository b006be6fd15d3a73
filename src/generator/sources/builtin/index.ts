import type { Diagnostics, Problem } from "../../common/diagnostics.js";
import { type Model, typesUsedBy } from "../model.js";
import { closest } from "../../common/suggest.js";
import {
  addBuiltinTypes,
  builtinKinds,
  type BuiltinPackage,
  builtinPackages,
  type KubernetesVersion,
  servedPackages,
} from "../../../schema/index.js";
import { kindsOfBuiltin } from "./kinds.js";

/** The kinds of the GroupVersions that `--builtin` names, and every type that they use. */
export function readBuiltin(
  names: readonly string[],
  kubernetes: KubernetesVersion,
  diagnostics: Diagnostics,
): Model {
  const chosen = new Map<string, BuiltinPackage>();
  for (const name of names.flatMap((list) => list.split(",")).map((each) => each.trim())) {
    if (name === "") continue;
    const found = servedPackages(kubernetes).filter(
      (each) => name === "all" || spellingsOf(each).includes(name),
    );
    if (found.length === 0)
      diagnostics.error(servedElsewhere(name, kubernetes) ?? unknownName(name, kubernetes));
    for (const each of found) chosen.set(each.importPath, each);
  }
  const model: Model = {
    kinds: [...chosen.values()].flatMap((each) => kindsOfBuiltin(each, kubernetes)),
    types: new Map(),
  };
  addBuiltinTypes(model.types, model.kinds.flatMap(typesUsedBy), kubernetes);
  return model;
}

function fullNameOf({ group, version }: BuiltinPackage): string {
  return `${group || "core"}/${version}`;
}

/** The apiVersion, the group's first label, and the folder in k8s.io/api. */
function spellingsOf(found: BuiltinPackage): string[] {
  const { group, version, importPath } = found;
  if (group === "") return [fullNameOf(found), version];
  return [fullNameOf(found), `${group.split(".")[0]}/${version}`, importPath.split("/").slice(-2).join("/")];
}

export function howToChoose(kubernetes: KubernetesVersion): string {
  return `set kubernetes: "${kubernetes}" in the config or pass --kubernetes ${kubernetes}`;
}

function servedElsewhere(name: string, kubernetes: KubernetesVersion): Problem | undefined {
  const found = builtinPackages().find(
    (each) => each.servedIn.length > 0 && spellingsOf(each).includes(name),
  );
  if (found === undefined) return undefined;
  const { group, servedIn } = found;
  const others = servedPackages(kubernetes)
    .filter((each) => each.group === group)
    .map(fullNameOf);
  const setting = howToChoose(servedIn[0]!);
  return {
    message: `--builtin ${name}: Kubernetes ${kubernetes} does not serve this GroupVersion, which is in ${servedIn.join(", ")}`,
    fix: others.length === 0 ? setting : `${setting}; or use ${others.join(" or ")}`,
  };
}

function unknownName(name: string, kubernetes: KubernetesVersion): Problem {
  const served = servedPackages(kubernetes);
  const groupOf = (spelling: string): string => spelling.split("/")[0] ?? "";
  const sameGroup = served.filter((each) => spellingsOf(each).map(groupOf).includes(groupOf(name)));
  const kinds = (): BuiltinPackage[] =>
    served.filter((each) =>
      builtinKinds(each, kubernetes).some(({ singular, plural }) =>
        [singular, plural].includes(name.toLowerCase()),
      ),
    );
  const near = closest(name, ["all", ...served.flatMap(spellingsOf)]);
  const related = (sameGroup.length > 0 ? sameGroup : kinds()).map(fullNameOf);
  const suggestion = related.length > 0 ? related.join(" or ") : near;
  return {
    message: `--builtin ${name}: Kubernetes ${kubernetes} serves no such GroupVersion`,
    fix:
      suggestion === undefined
        ? `use all or some of ${served.map(fullNameOf).toSorted().join(", ")}; read other APIs with --from-cluster`
        : `did you mean ${suggestion}?`,
  };
}
