// Every entry point. hack/build/main.ts runs this, and adds the declarations.
import { isAbsolute, relative } from "node:path";
import type { BuildOptions, CodeSplittingGroup } from "rolldown";
import { dts } from "rolldown-plugin-dts";

/** Name in `dist` → module in `src`. */
type Entries = Readonly<Record<string, string>>;

/** What users' programs run, built as ES modules and as CommonJS. */
export const LIBRARIES: Entries = {
  api: "generator/api/index",
  plugin: "generator/plugin/index",
  runtime: "runtime/public",
  react: "runtime/react/index",
  validation: "schema/public",
  cel: "schema/cel/index",
  controller: "controller/public",
  testing: "testing/index",
};

/** Built once, as CommonJS, which Node starts sooner and an ES module can import. */
export const GENERATOR: Entries = { index: "generator/index", kgen: "generator/cli/main" };

/** These come only as ES modules, which Jest cannot require, so CommonJS holds what it uses of them. */
export const BUNDLED = ["@exodus/bytes", "@marcbachmann/cel-js", "yargs-parser"];

function buildOf(
  prefix: string,
  format: "esm" | "cjs",
  entries: Entries,
  bundled: readonly string[],
  groups: CodeSplittingGroup[],
): BuildOptions {
  const extension = format === "esm" ? "js" : "cjs";
  return {
    cwd: import.meta.dirname,
    input: Object.fromEntries(Object.entries(entries).map(([name, module]) => [name, `src/${module}.ts`])),
    platform: "node",
    external: (id) => !id.startsWith(".") && !isAbsolute(id) && !bundled.some((name) => id.startsWith(name)),
    // "use client" heads an entry point, where it is kept.
    checks: { moduleLevelDirective: false },
    treeshake: { moduleSideEffects: false },
    output: {
      format,
      dir: "dist",
      strict: true,
      entryFileNames: `[name].${extension}`,
      // SDKs copy these files, and their diffs should show only what has changed.
      chunkFileNames: `${prefix}-[name].${extension}`,
      minifyInternalExports: false,
      // Jest has no import(), and every supported Node can require an ES module.
      dynamicImportInCjs: false,
      codeSplitting: { groups },
      comments: { jsdoc: false },
      // Node parses the command anew on every run. Names stay, for stack traces.
      charset: entries === GENERATOR ? "ascii" : "utf8",
      minify: entries === GENERATOR && { mangle: { keepNames: true }, compress: false },
    },
  };
}

/**
 * A user's bundler keeps the imports of every file that it uses, and its classes that have computed keys. So these
 * get files without js-yaml, and the hooks get files without the client's verbs or an informer's handlers.
 */
const FOR_BROWSERS: CodeSplittingGroup[] = [
  { name: "transport", test: /(?:fetch-transport|rest[\\/]lines|client[\\/]paths|-selector)\.ts$/ },
  { name: "client", test: /client-for\.ts$/ },
  {
    name: "reflector",
    test: /cache[\\/](?:filter|list-watch|mirror|monitor|reflector|settings|snapshots|store)\.ts$/,
  },
  { name: "informers", test: /cache[\\/]factory\.ts$/ },
  { name: "dynamic-client", test: /dynamic-client\.ts$/ },
];

/** An SDK has no `data/` folder, and replaces this file. */
const DATA_FILES: CodeSplittingGroup = { name: "data-files", test: /data-files\.ts$/ };

/** All that a plain `kgen clientset` loads, in one file. */
const CLIENTSET: CodeSplittingGroup = {
  name: "clientset",
  test: /(?:cli[\\/]cli|(?:commands|generate)[\\/]clientset)\.ts$/,
};

/** Rolls the compiler's declarations in `folder` up into a few files, which serve both formats. */
export function declarationsOf(folder: string): BuildOptions {
  const modules = [...Object.values(LIBRARIES), GENERATOR["index"]!];
  return {
    cwd: import.meta.dirname,
    input: Object.fromEntries(modules.map((module) => [module, `${folder}/${module}.d.ts`])),
    external: (id) => !id.startsWith(".") && !isAbsolute(id),
    plugins: [dts({ dtsInput: true, tsconfig: false })],
    output: {
      dir: "dist/types",
      chunkFileNames: "[name].js",
      minifyInternalExports: false,
      // The plugin drops references, and informers and streams are disposable.
      postBanner: '/// <reference lib="esnext.disposable" />',
      codeSplitting: {
        groups: [
          {
            name: "types.d",
            minShareCount: 2,
            test: (id) => !/(?:controller|react)[\\/]/.test(relative(folder, id)),
          },
        ],
      },
    },
  };
}

export default [
  buildOf("library", "esm", LIBRARIES, [], [...FOR_BROWSERS, DATA_FILES]),
  buildOf("library", "cjs", LIBRARIES, BUNDLED, []),
  buildOf("generator", "cjs", GENERATOR, BUNDLED, [CLIENTSET]),
];
