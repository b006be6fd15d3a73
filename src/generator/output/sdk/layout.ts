import type { Library } from "../../emit/options.js";

/** Where a package keeps its code. */
export const SOURCE_FOLDER = "src";

/** Where a copy of the runtime goes. */
export const RUNTIME_FOLDER = "runtime";

/** What a package has besides its code. */
export const PACKAGE_FILES: readonly string[] = [
  ".gitignore",
  "README.md",
  "build.js",
  "package.json",
  "tsconfig.json",
];

/** The parts of kgen that a package carries only on request. */
export const PACKAGE_EXPORTS = ["controller", "react", "testing"] as const;

export type PackageExport = (typeof PACKAGE_EXPORTS)[number];

/** `kgen/<name>`. */
export type EntryPoint = Library | PackageExport;

/** Each one's module in kgen's `src`, and its place in a copy. Neither has an extension. */
export const ENTRY_POINTS: Readonly<Record<EntryPoint, { module: string; place: string }>> = {
  runtime: { module: "runtime/public", place: `${RUNTIME_FOLDER}/index` },
  validation: { module: "schema/public", place: `${RUNTIME_FOLDER}/validation/index` },
  cel: { module: "schema/cel/index", place: `${RUNTIME_FOLDER}/validation/cel/index` },
  controller: { module: "controller/public", place: "controller/index" },
  react: { module: "runtime/react/index", place: "react/index" },
  testing: { module: "testing/index", place: "testing/index" },
};
