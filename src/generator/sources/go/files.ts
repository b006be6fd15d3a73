// Which files make up a Go package.
import { readdirSync } from "node:fs";
import { join } from "node:path";

export interface GoFile {
  /** Absolute. */
  path: string;
  text: string;
}

/** One platform for everybody, so that the output does not depend on the machine. */
const TRUE_TAGS = /^(?:linux|unix|amd64|gc|cgo|go1\.\d+)$/;
const OTHER_PLATFORM =
  /_(?:aix|android|darwin|dragonfly|freebsd|illumos|ios|js|netbsd|openbsd|plan9|solaris|wasip1|windows|zos)(?:_amd64)?\.go$|_(?:386|arm|arm64|loong64|mips(?:64)?(?:le)?|ppc64(?:le)?|riscv64|s390x|wasm)\.go$/;

/** The names of a folder's Go files, tests aside. Empty if it is not a folder. */
export function goFileNames(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isDirectory())
      .map(({ name }) => name)
      .filter(
        (name) => /^[^._].*\.go$/.test(name) && !name.endsWith("_test.go") && !OTHER_PLATFORM.test(name),
      )
      .sort();
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return [];
    throw error;
  }
}

/** `read` gives undefined for a file that is not text, and so is passed over. */
export function* goFiles(folder: string, read: (path: string) => string | undefined): Generator<GoFile> {
  for (const name of goFileNames(folder)) {
    const path = join(folder, name);
    const text = read(path);
    if (text !== undefined && isBuilt(text)) yield { path, text };
  }
}

/** True for a file that Go refuses, such as an empty one that a failed copy has left. */
export function lacksPackageClause(text: string): boolean {
  return !/(?:^|\*\/)[ \t]*package\s/m.test(text);
}

function isBuilt(text: string): boolean {
  const [header = ""] = text.split(/^package\s/m, 1);
  const constraint = /^\/\/go:build (.*)/m.exec(header)?.[1];
  return constraint === undefined ? !/^\/\/ ?\+build ignore\b/m.test(header) : holds(constraint);
}

/** Evaluates `linux && (!cgo || tools)`, innermost parentheses first. */
function holds(constraint: string): boolean {
  const group = /\(([^()]*)\)/;
  if (group.test(constraint)) {
    return holds(constraint.replace(group, (_, inner: string) => (holds(inner) ? "linux" : "ignore")));
  }
  const isTrue = (term: string): boolean =>
    term.startsWith("!") ? !isTrue(term.slice(1).trim()) : TRUE_TAGS.test(term);
  return constraint.split("||").some((all) => all.split("&&").every((term) => isTrue(term.trim())));
}
