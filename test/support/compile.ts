import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "./generate.js";
import { root } from "./paths.js";

export interface CompileOptions {
  /** Default: 7. */
  typescript?: "5.9" | "7";
  /** Default: nodenext. */
  resolution?: "nodenext" | "bundler";
  compilerOptions?: object;
  /** Default: everything in the folder. */
  include?: string[];
}

export interface CompileError {
  /** Relative to the folder; empty for an error in the options. */
  file: string;
  line: number;
  message: string;
}

const COMPILERS = { "5.9": "typescript-5", "7": "typescript" };

/** The strictest flags that generated code promises to pass. */
export const STRICT = {
  target: "es2022",
  strict: true,
  exactOptionalPropertyTypes: true,
  noUncheckedIndexedAccess: true,
  verbatimModuleSyntax: true,
  erasableSyntaxOnly: true,
  typeRoots: [join(root, "node_modules/@types")],
};

/** Type-checks a folder. Inside this package, `kgen` resolves to the built declarations. */
export async function compile(folder: string, options: CompileOptions = {}): Promise<CompileError[]> {
  const { typescript = "7", resolution = "nodenext", include = ["**/*.ts"] } = options;
  const modules = { module: resolution === "bundler" ? "esnext" : "nodenext", moduleResolution: resolution };
  const config = `tsconfig.${typescript}.${resolution}.json`;
  const compilerOptions = { ...STRICT, types: [], noEmit: true, ...modules, ...options.compilerOptions };
  writeFileSync(join(folder, config), JSON.stringify({ compilerOptions, include }));

  const tsc = join(root, "node_modules", COMPILERS[typescript], "bin/tsc");
  const { failed, output } = await new Promise<{ failed: boolean; output: string }>((resolve) => {
    const settings = { cwd: folder, maxBuffer: 2 ** 28 };
    execFile(process.execPath, [tsc, "-p", config, "--pretty", "false"], settings, (error, stdout, stderr) =>
      resolve({ failed: error !== null, output: stdout + stderr }),
    );
  });
  if (!failed) return [];
  return output
    .trim()
    .split(/\n(?! )/)
    .map((report) => {
      const [, file = "", line = "0", message = report] =
        /^(.+?)\((\d+),\d+\): error (.*)$/s.exec(report) ?? [];
      return { file, line: Number(line), message };
    });
}

/**
 * Compiles each snippet as its own module after `prelude`, in one run. Gives each snippet's errors under its
 * name, and throws for errors anywhere else.
 */
export async function compileSnippets(
  folder: string,
  prelude: string,
  snippets: Record<string, string>,
  options?: CompileOptions,
): Promise<Record<string, string[]>> {
  const names = Object.keys(snippets);
  const modules = names.map((name, index) => [
    `snippet-${index}.ts`,
    `${prelude}\n${snippets[name]}\nexport {};\n`,
  ]);
  writeFiles(folder, Object.fromEntries(modules));
  const results = Object.fromEntries(names.map((name) => [name, [] as string[]]));
  for (const { file, line, message } of await compile(folder, options)) {
    const name = names[Number(/^snippet-(\d+)\.ts$/.exec(file)?.[1])];
    if (name === undefined || line <= prelude.split("\n").length)
      throw new Error(`${file}:${line}: ${message}`);
    results[name]?.push(message);
  }
  return results;
}
