// A file's imports: which package a qualifier such as `metav1` stands for.
import { childrenOf, type Node } from "./parser.js";

export interface Import {
  path: string;
  alias: string | undefined;
}

export function importsOf(root: Node): Import[] {
  return root.descendantsOfType("import_spec").map((spec) => ({
    path: childrenOf(spec).at(-1)?.text.slice(1, -1) ?? "",
    alias: spec.childForFieldName("name")?.text,
  }));
}

/** `nameOf` reads a package's own name, which is slow and seldom differs from its path's end. */
export function importedAs(
  qualifier: string,
  imports: readonly Import[],
  nameOf: (path: string) => string | undefined,
): string | undefined {
  const aliased = imports.find(({ alias }) => alias === qualifier);
  if (aliased !== undefined) return aliased.path;
  const paths = imports.filter(({ alias }) => alias === undefined).map(({ path }) => path);
  const likely = paths.filter(
    (path) => path.split("/").at(-1) === qualifier || conventionalName(path) === qualifier,
  );
  if (likely.length === 1) return likely[0];
  return [...likely, ...paths].find((path) => nameOf(path) === qualifier) ?? likely[0];
}

/** `example.com/go-thing/v2` and `gopkg.in/thing.v3` are both `thing`. */
function conventionalName(path: string): string | undefined {
  return path
    .replace(/[/.]v\d+$/, "")
    .split("/")
    .at(-1)
    ?.replace(/^go-|[-.]go$|-/g, "");
}
