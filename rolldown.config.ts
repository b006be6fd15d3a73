// Every entry point, as ES modules and as CommonJS. hack/build/main.ts runs this, and adds the declarations.
import { isAbsolute } from "node:path";
import type { BuildOptions } from "rolldown";

/** Name in `dist` → module in `src`. */
export const ENTRY_POINTS: Readonly<Record<string, string>> = {
  index: "generator/index",
  api: "generator/api/index",
  runtime: "runtime/public",
  validation: "schema/public",
  cel: "schema/cel/index",
  controller: "controller/public",
  testing: "testing/index",
};

/** These come only as ES modules, which Jest cannot require, so the CommonJS build holds what it uses of them. */
export const BUNDLED_FOR_COMMONJS: readonly string[] = [
  "@exodus/bytes",
  "@marcbachmann/cel-js",
  "yargs-parser",
];

function buildOf(
  format: "esm" | "cjs",
  entries: Readonly<Record<string, string>>,
  bundled: readonly string[],
): BuildOptions {
  const extension = format === "esm" ? "js" : "cjs";
  return {
    cwd: import.meta.dirname,
    input: Object.fromEntries(Object.entries(entries).map(([name, module]) => [name, `src/${module}.ts`])),
    platform: "node",
    external: (id) => !id.startsWith(".") && !isAbsolute(id) && !bundled.some((name) => id.startsWith(name)),
    treeshake: { moduleSideEffects: false },
    output: {
      format,
      dir: "dist",
      strict: true,
      entryFileNames: `[name].${extension}`,
      chunkFileNames: `[name]-[hash].${extension}`,
      // Jest has no import(), and every supported Node can require an ES module.
      dynamicImportInCjs: false,
      // A user's bundler keeps the imports of every file that it uses, so a client on fetch gets a file without js-yaml.
      codeSplitting: {
        groups: [{ name: "client", test: /(?:client[\\/]client-for|rest[\\/]fetch-transport)\.ts$/ }],
      },
      comments: { jsdoc: false },
    },
  };
}

export default [
  buildOf("esm", ENTRY_POINTS, []),
  // Node starts a CommonJS program sooner, so the command is built only here.
  buildOf("cjs", { ...ENTRY_POINTS, kgen: "generator/cli/main" }, BUNDLED_FOR_COMMONJS),
];
