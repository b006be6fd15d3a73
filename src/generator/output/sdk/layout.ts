/** Where a package keeps the generated code. */
export const SOURCE_FOLDER = "src";

/** Where standalone code keeps its copy of the runtime. */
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
export const PACKAGE_EXPORTS = ["controller", "testing"] as const;

export type PackageExport = (typeof PACKAGE_EXPORTS)[number];
