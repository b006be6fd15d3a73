import { existsSync } from "node:fs";
import { join } from "node:path";
import { ownManifest } from "../../common/installation.js";
import type { Diagnostics } from "../../common/diagnostics.js";
import { readTextFile } from "../../common/text-file.js";
import { displayPath, projectFolders } from "../../common/paths.js";

/** Package name → version range. */
type Dependencies = Record<string, string>;

export interface Needs {
  dependencies: Dependencies;
  /** For features that this output is unlikely to use, and that say what to install if it does. */
  optional: Dependencies;
  /** A shared runtime. */
  peers: Dependencies;
  /** What it takes to compile the code. */
  devDependencies: Dependencies;
  /** The imported modules that `require()` cannot load under Jest. */
  withoutCommonJs: string[];
}

const ES_MODULES_ONLY = ["@exodus/bytes", "@marcbachmann/cel-js"];

/** Read off the copy's imports, so that the list cannot fall behind the code. */
export function needsOf(specifiers: ReadonlySet<string>, hasPods: boolean): Needs {
  const packageOf = (specifier: string): string =>
    specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  const names = [...specifiers].map(packageOf);
  const isOptional = (name: string): boolean => name === "ws" && !hasPods;
  const own = ownManifest();
  return {
    dependencies: pick(
      own.dependencies,
      names.filter((name) => !isOptional(name)),
    ),
    optional: { ...pick(own.peerDependencies, names), ...pick(own.dependencies, names.filter(isOptional)) },
    peers: {},
    devDependencies: pick(own.devDependencies, ["@types/node"]),
    withoutCommonJs: [...specifiers]
      .filter((specifier) => ES_MODULES_ONLY.includes(packageOf(specifier)))
      .sort(),
  };
}

function pick(from: Dependencies, names: readonly string[]): Dependencies {
  return Object.fromEntries(Object.entries(from).filter(([name]) => names.includes(name)));
}

/** Plain output has no package.json of its own, so the project around it must list what the runtime imports. */
export function warnOfMissingDependencies(
  { dependencies, devDependencies }: Needs,
  { folder, cwd }: { folder: string; cwd: string },
  diagnostics: Diagnostics,
): void {
  const declared = new Set([...projectFolders(folder)].flatMap(declaredIn));
  const commands = Object.entries({ "npm install": dependencies, "npm install -D": devDependencies }).flatMap(
    ([command, wanted]) => {
      const missing = Object.entries(wanted).filter(([name]) => !declared.has(name));
      return missing.length === 0
        ? []
        : [[command, ...missing.map(([name, range]) => `${name}@${majorOf(range)}`)].join(" ")];
    },
  );
  if (commands.length === 0) return;
  diagnostics.warn({
    location: { file: displayPath(cwd, folder) },
    message: "the copy of the runtime needs packages that the project's package.json does not list",
    fix: commands.join(" && "),
  });
}

function majorOf(range: string): string {
  return /(?:0\.)?\d+/.exec(range)?.[0] ?? range;
}

function declaredIn(folder: string): string[] {
  const file = join(folder, "package.json");
  if (!existsSync(file)) return [];
  try {
    const manifest = JSON.parse(readTextFile(file)) as Record<string, Dependencies | undefined>;
    return ["dependencies", "devDependencies", "peerDependencies"].flatMap((key) =>
      Object.keys(manifest[key] ?? {}),
    );
  } catch {
    return [];
  }
}
