// The names that hovers and errors show. A path's name can be long, and a shared type has one for each of its kinds.
import { isGlobal, type NameScope, typeName } from "../common/identifiers.js";
import type { Declaration, Declarations } from "./declarations.js";
import { knownType } from "./known-types.js";
import type { PathName } from "./path-names.js";
import type { TypeShape } from "./shape.js";

/** Leaves room for `Stored` within 64 characters. */
const MAX_LENGTH = 58;

/** A nested declaration, and the paths that lead to it, from the shortest. */
interface Use {
  declaration: Declaration;
  paths: PathName[];
}

/**
 * Renames the declarations whose path's name would serve badly. That name stays exported. A name made up here is
 * not exported, since it depends on which types happen to be equal, and a changed description could take it away.
 * None is one of the `reserved` words.
 */
export function giveOwnNames(names: Declarations, reserved: readonly string[]): void {
  for (const word of reserved) if (!names.scope.has(word)) names.scope.claim(word);
  const kinds = names.kinds.map(({ name }) => name);
  const byShape = new Map<TypeShape, Use>();
  for (const path of names.paths) {
    const use = byShape.get(path.shape);
    if (use !== undefined) use.paths.push(path);
    else byShape.set(path.shape, { declaration: names.nested.get(path.shape)!, paths: [path] });
  }
  const uses = [...byShape.values()].filter(({ paths }) => !paths[0]!.pinned);
  const recognised = uses.filter(({ declaration }) => kubernetesNameOf(declaration.shape) !== undefined);
  nameAsKubernetes(recognised, names);

  for (const { declaration, paths } of uses) {
    if (kubernetesNameOf(declaration.shape) !== undefined) continue;
    const { root } = paths[0]!;
    const isShared = paths.some((path) => path.root !== root);
    if (!isShared && declaration.name.length <= MAX_LENGTH) continue;
    declaration.local = names.scope.claim(briefName(paths, isShared, names.scope, kinds));
  }
}

/** The end of a path, after its kind's name if only one kind has it. It is never a name that means something else. */
function briefName(
  paths: readonly PathName[],
  isShared: boolean,
  scope: NameScope,
  kinds: readonly string[],
): string {
  const { root } = paths[0]!;
  const prefix = isShared || root.name.length > MAX_LENGTH - 16 ? "" : root.name;
  const ending = isShared ? commonEnding(paths) : undefined;
  const path = typicalPath(paths);
  const candidates = [
    ...afterKubernetesType(paths).map((name) => prefix + name),
    ...endsOf(path)
      .filter((end) => ending?.endsWith(end) ?? true)
      .concat(ending ?? [])
      // One word, such as Mode or Spec, says too little alone.
      .filter((end) => /.[A-Z]/.test(end))
      .map((end) => typeName(prefix + end)),
  ];
  const isFree = (name: string): boolean =>
    name.length <= MAX_LENGTH &&
    !scope.has(name) &&
    !isGlobal(name) &&
    knownType(name) === undefined &&
    !kinds.some((kind) => kind.length > prefix.length && name.startsWith(kind));
  const last = ending !== undefined && ending.length < path.words.length ? ending : path.words;
  const fallback = `${prefix || (isShared ? "Shared" : "Nested")}${last}`.slice(0, MAX_LENGTH - 5);
  return candidates.find(isFree) ?? fallback;
}

function kubernetesNameOf(shape: TypeShape): string | undefined {
  return shape.form === "object" ? shape.kubernetesType?.name : undefined;
}

/** Where CRDs spell one type in several ways, the fullest and then the most used is exported under its name. */
function nameAsKubernetes(uses: Use[], { aliases, scope }: Declarations): void {
  const size = ({ declaration: { shape } }: Use): number =>
    shape.form === "object" ? shape.fields.length : 0;
  const given = new Map<string, string>();
  for (const { declaration } of uses.sort((a, b) => size(b) - size(a) || b.paths.length - a.paths.length)) {
    const wanted = kubernetesNameOf(declaration.shape)!;
    if (declaration.name === wanted) continue;
    const first = given.get(wanted);
    declaration.local = scope.claim(first ?? (scope.has(wanted) ? `Kubernetes${wanted}` : wanted));
    if (first !== undefined) continue;
    const { name, file } = declaration;
    aliases.push({ name, local: name, file, target: declaration, documentation: undefined });
    declaration.name = declaration.local;
    declaration.hasKubernetesName = true;
    given.set(wanted, declaration.name);
  }
}

/** The first path that ends as most of them do. */
function typicalPath(paths: readonly PathName[]): PathName {
  const counts = new Map<string, number>();
  for (const { words } of paths) counts.set(words, (counts.get(words) ?? 0) + 1);
  return paths.reduce((best, path) => (counts.get(path.words)! > counts.get(best.words)! ? path : best));
}

/** The words that every path ends with, unless they say nothing. */
function commonEnding(paths: readonly PathName[]): string | undefined {
  let ending = paths[0]!.name.slice(paths[0]!.root.name.length);
  for (const { name } of paths) while (!name.endsWith(ending)) ending = ending.replace(/^.[^A-Z]*/, "");
  return ending.replace(/^(?:(?:Item|Value)(?![a-z]))+/, "") || undefined;
}

/** `ConditionStatus`, for what is only ever that field of one of Kubernetes' types. */
function afterKubernetesType(paths: readonly PathName[]): string[] {
  const nameOf = ({ parent, words }: PathName): string | undefined => {
    const owner = parent && kubernetesNameOf(parent.shape);
    return owner && owner + words;
  };
  const name = nameOf(paths[0]!);
  return name !== undefined && paths.every((path) => nameOf(path) === name) ? [name] : [];
}

/** The words of its last step, of its last two, and so on. */
function endsOf(path: PathName): string[] {
  const ends: string[] = [];
  let end = "";
  for (let step: PathName | undefined = path; step && end.length < MAX_LENGTH; step = step.parent)
    ends.push((end = step.words + end));
  return ends;
}
