import { resourceAccessors } from "./accessors.js";
import type { Diagnostics } from "../common/diagnostics.js";
import type { Documentation } from "./documentation.js";
import { isGlobal, NameScope, pascalCase, typeName } from "../common/identifiers.js";
import type { Kind, NamedType, TypeId } from "../sources/model.js";
import type { KubernetesType } from "./kubernetes-types.js";
import type { OverrideNode } from "./overrides.js";
import { namePaths, type PathName } from "./path-names.js";
import { isInReference } from "./reference-link.js";
import type { TypeShape, Slot } from "./shape.js";
import { compareText } from "../../core/index.js";

interface Root extends Slot {
  overrides: OverrideNode | undefined;
}

/** What one module must declare. */
export interface Roots {
  kinds: (Root & { kind: Kind })[];
  types: Map<TypeId, Root & { type: NamedType }>;
}

/** Something that a file of a module exports. */
export interface Export {
  name: string;
  /** What files call it. Differs from `name` when that would shadow a global, or read badly in a hover. */
  local: string;
  /** Without folder or extension. */
  file: string;
}

export interface Declaration extends Export, Slot {
  /** Set if it is one of Kubernetes' own object types, rather than a CRD's spelling of one. */
  builtin?: KubernetesType | undefined;
  /** It is exported under the name of the Kubernetes type that a CRD spells out, and its paths' names are aliases. */
  hasKubernetesName?: boolean;
}

export interface Alias extends Export {
  target: Declaration;
  documentation: Documentation | undefined;
}

export interface PlannedKind extends Declaration {
  kind: Kind;
  /** `manors`, as in `farmV1().manors()`. */
  accessor: string;
  exports: Record<keyof typeof KIND_EXPORTS | "types", Export>;
}

export interface Declarations {
  kinds: PlannedKind[];
  named: Map<TypeId, Declaration>;
  /** The one declaration of each nested object and enum. */
  nested: Map<TypeShape, Declaration>;
  aliases: Alias[];
  /** Every path to a nested object or enum, with the name that it was given. */
  paths: PathName[];
  /** Undefined in a module without kinds. */
  client: { accessor: string; client: Export; informers: Export } | undefined;
  /** For names that only the module's own files use. */
  scope: NameScope;
}

export const FILES = {
  index: "index",
  client: "client",
  types: "types",
  schemas: "schemas",
} as const;

/** Windows cannot hold a file named after a device. */
const DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)$/;

const KIND_EXPORTS = {
  stored: (name: string) => `Stored${name}`,
  list: (name: string) => `${name}List`,
  client: (name: string) => `${name}Client`,
  lister: (name: string) => `${name}Lister`,
  informer: (name: string) => `${name}Informer`,
  deepCopy: (name: string) => `deepCopy${name}`,
  validate: (name: string) => `validate${name}`,
};

/**
 * Names everything in one module. When names collide, the order of claims decides who keeps the plain one:
 * kinds, what each kind exports, the client, named types, and then paths from the shortest.
 */
export function declare(roots: Roots, accessor: string | undefined, diagnostics: Diagnostics): Declarations {
  const scope = new NameScope();
  const shadowing: Export[] = [];
  const claim = <T extends object>(wanted: string, file: string, rest: T): Export & T => {
    const name = scope.claim(wanted);
    const claimed = Object.assign({ name, local: name, file }, rest);
    if (isGlobal(name)) shadowing.push(claimed);
    return claimed;
  };

  const kinds = declareKinds(roots.kinds, claim, diagnostics);
  const className = accessor === undefined ? "" : typeName(accessor);
  const client =
    accessor === undefined
      ? undefined
      : {
          accessor,
          client: claim(`${className}Client`, FILES.client, {}),
          informers: claim(`${className}Informers`, FILES.client, {}),
        };
  const named = declareNamed(roots.types, scope, claim);
  const paths = namePaths([...kinds, ...named.values()]);
  const { nested, aliases } = declarePaths(paths, claim);
  for (const kind of kinds) kind.exports.types = claim(`${kind.name}Types`, kind.file, {});
  for (const claimed of shadowing) claimed.local = scope.claim(`${claimed.name}Kind`);
  return { kinds, named, nested, aliases, paths, client, scope };
}

type Claim = <T extends object>(wanted: string, file: string, rest: T) => Export & T;

function declareKinds(roots: Roots["kinds"], claim: Claim, diagnostics: Diagnostics): (PlannedKind & Root)[] {
  const accessors = resourceAccessors(roots.map(({ kind }) => kind));
  const files = new NameScope(Object.values(FILES));
  const wanted = ({ kind, overrides }: Roots["kinds"][number]): string =>
    overrides?.name ?? typeName(kind.kind);
  // A kind that is spelled as its identifier keeps it, ahead of one that only turns into it.
  const ordered = roots.toSorted(
    (a, b) => Number(wanted(a) !== a.kind.kind) - Number(wanted(b) !== b.kind.kind),
  );
  const kinds = ordered.map((root) => {
    const plural = root.kind.plural.toLowerCase();
    const file = files.claim(DEVICE.test(plural) ? `${plural}_` : plural);
    const exports = {} as PlannedKind["exports"];
    const planned = claim(wanted(root), file, {
      ...root,
      accessor: accessors.get(root.kind) ?? plural,
      exports,
      builtin: isInReference(root.kind.typeId)
        ? { name: root.kind.kind, group: root.kind.group, version: root.kind.version }
        : undefined,
    });
    if (planned.name !== wanted(root)) warnRenamed(root.kind, wanted(root), planned.name, diagnostics);
    return planned;
  });
  for (const kind of kinds) {
    for (const role of Object.keys(KIND_EXPORTS) as (keyof typeof KIND_EXPORTS)[]) {
      const name = KIND_EXPORTS[role](kind.name);
      kind.exports[role] = claim(name, role === "validate" ? FILES.schemas : kind.file, {});
      if (kind.exports[role].name !== name)
        warnRenamed(kind.kind, name, kind.exports[role].name, diagnostics);
    }
  }
  return kinds.sort((a, b) => compareText(a.kind.kind, b.kind.kind));
}

function warnRenamed(kind: Kind, wanted: string, given: string, diagnostics: Diagnostics): void {
  diagnostics.warn({
    location: kind.location,
    message: `another kind needs the name ${wanted}, so ${kind.kind}'s is ${given}`,
    fix: "rename one of the kinds under overrides.types in the config",
  });
}

function declareNamed(
  types: Roots["types"],
  scope: NameScope,
  claim: Claim,
): Map<TypeId, Declaration & Root> {
  // The module's own types come before copies of homeless ones, which take their package's name if they must.
  const ordered = [...types].sort(
    ([a, first], [b, second]) => Number(!first.type.home) - Number(!second.type.home) || compareText(a, b),
  );
  return new Map(
    ordered.map(([id, root]) => {
      const name = root.overrides?.name ?? typeName(root.type.name);
      const qualifier = root.type.home ? "" : pascalCase(root.type.package.split("/").at(-1) ?? "");
      const { home } = root.type;
      const hasPage = home !== undefined && root.shape.form === "object" && isInReference(id);
      const builtin = hasPage ? { ...home, name: root.type.name } : undefined;
      return [
        id,
        claim(scope.has(name) ? typeName(qualifier + name) : name, FILES.types, { ...root, builtin }),
      ];
    }),
  );
}

/** Replaces each path's wish with the name that it gets. */
function declarePaths(paths: PathName[], claim: Claim): Pick<Declarations, "nested" | "aliases"> {
  const nested = new Map<TypeShape, Declaration>();
  const aliases: Alias[] = [];
  const granted = new Map<string, PathName[]>();
  const describedByField = new Set<Declaration>();
  // The sort is stable, so ties stay in the order of kinds and fields, which no input order affects.
  for (const path of paths.sort((a, b) => Number(b.pinned) - Number(a.pinned) || a.depth - b.depth)) {
    const { shape, documentation, name, root, isElement } = path;
    const target = nested.get(shape);
    // Kinds that took types from each other's files could import each other.
    if (target !== undefined && target.file !== root.file) target.file = FILES.types;
    // A shared declaration cannot repeat what only one of its fields says.
    if (target !== undefined && target.documentation !== documentation && describedByField.has(target)) {
      target.documentation = undefined;
    }
    const namesakes = granted.get(name);
    const twin = namesakes?.find((other) => other.shape === shape);
    if (twin !== undefined) {
      path.name = twin.name;
      continue;
    }
    if (namesakes === undefined) granted.set(name, [path]);
    else namesakes.push(path);
    if (target === undefined) {
      const declaration = claim(name, root.file, { shape, documentation });
      nested.set(shape, declaration);
      if (!isElement) describedByField.add(declaration);
      path.name = declaration.name;
    } else {
      const differs = isElement && documentation !== target.documentation;
      const alias = claim(name, root.file, { target, documentation: differs ? documentation : undefined });
      aliases.push(alias);
      path.name = alias.name;
    }
  }
  return { nested, aliases };
}
