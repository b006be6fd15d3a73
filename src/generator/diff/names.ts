// Generated names. A newcomer can take a name that something else had, and a source can rename its types.
import type { Declaration, PlannedKind } from "../model/declarations.js";
import type { PathName, PathRoot } from "../model/path-names.js";
import type { Module } from "../model/plan.js";
import { type Finding, major } from "./change.js";
import type { Placed, TypeComparer, TypeUse } from "./types.js";

const renamed = (path: string, what: string, before: string, after: string): Finding[] =>
  before === after ? [] : [{ path, ...major(`${what} ${before} is now called ${after}`, "code") }];

/** The names that a kind has whatever its fields are. */
export function compareKindNames(before: Placed<PlannedKind>, after: Placed<PlannedKind>): Finding[] {
  const [old, now] = [before.value, after.value];
  const [oldClient, newClient] = [before.module.client!, after.module.client!];
  const roles = Object.keys(old.exports) as (keyof PlannedKind["exports"])[];
  // A name that is derived from another moves with it, and needs no line of its own.
  return [
    ...renamed("", "the accessor", `${old.accessor}()`, `${now.accessor}()`),
    ...(oldClient.accessor === newClient.accessor
      ? (["client", "informers"] as const).flatMap((key) =>
          renamed("", "the class", oldClient[key].name, newClient[key].name),
        )
      : renamed("", "the accessor", `${oldClient.accessor}()`, `${newClient.accessor}()`)),
    ...(old.name === now.name
      ? roles.flatMap((role) => renamed("", "the export", old.exports[role].name, now.exports[role].name))
      : renamed("", "the type", old.name, now.name)),
  ];
}

export class TypeNames {
  readonly #byRoot = new Map<Module, Map<object, Map<string, PathName>>>();
  readonly #types: TypeComparer;

  constructor(types: TypeComparer) {
    this.#types = types;
  }

  /** The names of the types below a kind: those made from paths, and those that its source gives. */
  compare(before: Placed<PlannedKind>, after: Placed<PlannedKind>, uses: readonly TypeUse[]): Finding[] {
    return [
      ...this.#comparePaths("", before, after),
      ...uses.flatMap(({ path, before: old, after: now }): Finding[] => {
        const { name } = old.value;
        if (now?.value.name === name && now.module.folder === old.module.folder)
          return this.#comparePaths(path, old, now);
        const home = now?.module.folder === old.module.folder ? now.module : after.module;
        const heir =
          home.folder === old.module.folder && [...home.named.values()].find((other) => other.name === name);
        // The field has another type of the same form, and the old one is still there.
        if (heir && sourceName(home, heir) === sourceName(old.module, old.value)) return [];
        if (now === undefined) return [{ path, ...major(`the type ${name} is no longer exported`, "code") }];
        if (now.value.name !== name) return renamed(path, "the type", name, now.value.name);
        return [
          {
            path,
            ...major(`the type ${name} moved from ${old.module.folder} to ${now.module.folder}`, "code"),
          },
        ];
      }),
    ];
  }

  #comparePaths(start: string, before: Placed<object>, after: Placed<object>): Finding[] {
    const now = this.#namesBelow(after);
    const checked = new Set<string>();
    return [...this.#namesBelow(before)].flatMap(([path, { name, shape }]) => {
      const place = start === "" || /^[[{]/.test(path) ? start + path : `${start}.${path}`;
      const successor = now.get(path);
      const findings = renamed(place, "the type", name, successor?.name ?? name);
      const declared = before.module.nested.get(shape)!;
      // A path that is gone is a change of its own.
      if (!declared.hasKubernetesName || successor === undefined || checked.has(declared.name))
        return findings;
      checked.add(declared.name);
      if (after.module.nested.get(successor.shape)!.name === declared.name) return findings;
      return [...findings, ...this.#compareNamesake(place, { ...before, value: declared }, after.module)];
    });
  }

  /** A name of Kubernetes' that has left a path breaks nothing while an equal type has it. */
  #compareNamesake(path: string, before: Placed<Declaration>, module: Module): Finding[] {
    const { name } = before.value;
    const value = [...module.nested.values()].find((other) => other.name === name);
    if (value !== undefined && this.#types.compare(before, { module, value }).breaks.length === 0) return [];
    const change = value === undefined ? "is no longer exported" : "now stands for another type";
    return [{ path, ...major(`the name ${name} ${change}`, "code") }];
  }

  /** Path → name. */
  #namesBelow({ module, value }: Placed<object>): ReadonlyMap<string, PathName> {
    let roots = this.#byRoot.get(module);
    if (roots === undefined) {
      this.#byRoot.set(module, (roots = new Map<PathRoot, Map<string, PathName>>()));
      for (const named of module.paths)
        roots.set(named.root, (roots.get(named.root) ?? new Map()).set(named.path, named));
    }
    return roots.get(value) ?? new Map();
  }
}

function sourceName(module: Module, declaration: object): string | undefined {
  return [...module.named]
    .find(([, other]) => other === declaration)?.[0]
    .split(".")
    .at(-1);
}
