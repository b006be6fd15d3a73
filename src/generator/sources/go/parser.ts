import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Language, type Node, Parser } from "web-tree-sitter";

export type { Node };

/** Parses a piece of Go, and frees the tree once `read` returns. */
export type Parse = <T>(text: string, read: (root: Node) => T) => T;

let loading: Promise<Parse> | undefined;

export function loadParser(): Promise<Parse> {
  return (loading ??= load());
}

async function load(): Promise<Parse> {
  await Parser.init();
  const parser = new Parser();
  parser.setLanguage(await Language.load(grammarPath()));
  return (text, read) => {
    const tree = parser.parse(`${text}\n`);
    if (tree === null) throw new Error("the Go parser returned no tree");
    try {
      return read(tree.rootNode);
    } finally {
      tree.delete();
    }
  };
}

/** The build copies the grammar beside this file. Running from source, it is a dev dependency. */
function grammarPath(): string {
  const shipped = fileURLToPath(new URL("tree-sitter-go.wasm", import.meta.url));
  return existsSync(shipped)
    ? shipped
    : createRequire(import.meta.url).resolve("tree-sitter-go/tree-sitter-go.wasm");
}

/** The named children, without comments. */
export function childrenOf(node: Node | null | undefined): Node[] {
  return (node?.namedChildren ?? []).filter((child) => child.type !== "comment");
}
