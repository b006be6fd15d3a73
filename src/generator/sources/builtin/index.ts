import type { Diagnostics, Problem } from "../../common/diagnostics.js";
import { type Model, typesUsedBy } from "../model.js";
import { closest } from "../../common/suggest.js";
import {
  addBuiltinTypes,
  builtinKinds,
  type BuiltinPackage,
  builtinPackages,
  builtinRelease,
} from "../../../schema/index.js";
import { kindsOfBuiltin } from "./kinds.js";

/** The kinds of the GroupVersions that `--builtin` names, and every type that they use. */
export function readBuiltin(names: readonly string[], diagnostics: Diagnostics): Model {
  const chosen = new Map<string, BuiltinPackage>();
  for (const name of names.flatMap((list) => list.split(",")).map((each) => each.trim())) {
    if (name === "") continue;
    const found = servedPackages().filter((each) => name === "all" || spellingsOf(each).includes(name));
    if (found.length === 0) diagnostics.error(unknownName(name));
    for (const each of found) chosen.set(each.importPath, each);
  }
  const model: Model = { kinds: [...chosen.values()].flatMap(kindsOfBuiltin), types: new Map() };
  addBuiltinTypes(model.types, model.kinds.flatMap(typesUsedBy));
  return model;
}

/** What `--builtin` takes besides `all`, such as `core/v1` and `networking.k8s.io/v1`. */
function builtinGroupVersions(): string[] {
  return servedPackages().map(fullNameOf).toSorted();
}

function servedPackages(): BuiltinPackage[] {
  return builtinPackages().filter(({ served }) => served);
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

function unknownName(name: string): Problem {
  const served = servedPackages();
  const groupOf = (spelling: string): string => spelling.split("/")[0] ?? "";
  const sameGroup = served.filter((each) => spellingsOf(each).map(groupOf).includes(groupOf(name)));
  const kinds = (): BuiltinPackage[] =>
    served.filter((each) =>
      builtinKinds(each).some(({ singular, plural }) => [singular, plural].includes(name.toLowerCase())),
    );
  const near = closest(name, ["all", ...served.flatMap(spellingsOf)]);
  const related = (sameGroup.length > 0 ? sameGroup : kinds()).map(fullNameOf);
  const suggestion = related.length > 0 ? related.join(" or ") : near;
  return {
    message: `--builtin ${name}: Kubernetes ${builtinRelease()} serves no such GroupVersion`,
    fix:
      suggestion === undefined
        ? `use all or some of ${builtinGroupVersions().join(", ")}; read other APIs with --from-cluster`
        : `did you mean ${suggestion}?`,
  };
}
