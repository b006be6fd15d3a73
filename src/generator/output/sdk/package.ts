import { join } from "node:path";
import type { GeneratedFile } from "../../emit/options.js";
import { ownManifest } from "../../common/installation.js";
import type { Module } from "../../model/plan.js";
import { compareText, isEmpty, isObject } from "../../../core/index.js";
import { type HeaderOptions, markerText, renderHeader } from "../header.js";
import { readTextFile } from "../../common/text-file.js";
import { renderBuildScript } from "./build-script.js";
import type { Needs } from "./dependencies.js";
import { type PackageExport, RUNTIME_FOLDER, SOURCE_FOLDER } from "./layout.js";
import { renderReadme } from "./readme.js";

export interface PackageOptions {
  name: string;
  version: string | undefined;
  /** Laid over the generated package.json. */
  fields: Readonly<Record<string, unknown>> | undefined;
  /** Where the package goes, absolute. */
  folder: string;
  modules: readonly Module[];
  code: readonly GeneratedFile[];
  /** The copy of kgen's own code. */
  copied: readonly GeneratedFile[];
  needs: Needs;
  extras: readonly PackageExport[];
  typesOnly: boolean | undefined;
  headerOptions: HeaderOptions;
}

type Manifest = Record<string, unknown>;

const FIRST_VERSION = "0.1.0";

const TSCONFIG = `{
  "compilerOptions": {
    "target": "es2022",
    "lib": ["es2023", "esnext.disposable"],
    "module": "nodenext",
    "types": ["node"],
    "strict": true,
    "skipLibCheck": true,
    "declaration": true,
    "rewriteRelativeImportExtensions": true,
    "rootDir": "${SOURCE_FOLDER}",
    "outDir": "dist/esm"
  },
  "include": ["${SOURCE_FOLDER}"]
}
`;

/** A complete npm package around the generated code and its copy of the runtime. */
export function packageFiles(options: PackageOptions): GeneratedFile[] {
  const { name, modules, code, copied, needs, extras, typesOnly, headerOptions } = options;
  const sources = [...code, ...copied];
  const entries = entryPoints(options);
  return [
    { path: "package.json", text: `${JSON.stringify(manifestOf(options, entries), undefined, 2)}\n` },
    {
      path: "README.md",
      text: `${renderHeader("markdown", headerOptions)}\n${renderReadme(name, modules, extras, typesOnly)}`,
    },
    // Without the licence: tools other than tsc read this file, and take only simple comments.
    {
      path: "tsconfig.json",
      text: renderHeader("typescript", { ...headerOptions, licence: undefined }) + TSCONFIG,
    },
    {
      path: "build.js",
      text: `${renderHeader("typescript", headerOptions)}\n${renderBuildScript(needs.withoutCommonJs)}`,
    },
    { path: ".gitignore", text: `${renderHeader("yaml", headerOptions)}/dist/\n/node_modules/\n/*.tgz\n` },
    ...sources.map(({ path, text }) => ({ path: `${SOURCE_FOLDER}/${path}`, text })),
  ];
}

/** Subpath, empty for the root → module, without its extension. */
function entryPoints({ code, extras, typesOnly }: PackageOptions): Map<string, string> {
  const modules = code
    .map(({ path }) => path.replace(/\.ts$/, ""))
    .filter((module) => /(?:^|\/)(?:index|schemas)$/.test(module));
  const entries = modules.map((module) => [module.replace(/\/?index$/, ""), module] as const);
  entries.sort(([a], [b]) => compareText(a, b));
  if (typesOnly) return new Map(entries);
  return new Map([
    ...entries,
    ["runtime", `${RUNTIME_FOLDER}/index`],
    ["validation", `${RUNTIME_FOLDER}/validation/index`],
    ...extras.map((extra) => [extra, `${extra}/index`] as const),
  ]);
}

function manifestOf(options: PackageOptions, entries: ReadonlyMap<string, string>): Manifest {
  const { name, version, fields = {}, folder, modules, needs, headerOptions } = options;
  const own = ownManifest();
  const groups = [
    ...new Set(modules.filter(({ kinds }) => kinds.length > 0).map(({ group }) => group || "core")),
  ];
  const subpaths = [...entries].filter(([subpath]) => subpath !== "");
  const generated: Manifest = {
    name,
    version: currentVersion(folder) ?? FIRST_VERSION,
    description: `Typed Kubernetes clients for ${groups.length > 3 ? `${groups.length} API groups` : groups.join(", ")}`,
    type: "module",
    sideEffects: false,
    engines: own.engines,
    // These three serve tools that predate "exports", such as ts-jest's default module resolution.
    main: "./dist/cjs/index.js",
    types: "./dist/cjs/index.d.ts",
    typesVersions: {
      "*": Object.fromEntries(subpaths.map(([subpath, module]) => [subpath, [`./dist/cjs/${module}.d.ts`]])),
    },
    exports: {
      ...Object.fromEntries(
        [...entries].map(([subpath, module]) => [subpath === "" ? "." : `./${subpath}`, conditions(module)]),
      ),
      "./package.json": "./package.json",
    },
    files: ["dist"],
    scripts: { build: "node build.js", prepare: "node build.js" },
    dependencies: needs.dependencies,
    devDependencies: {
      ...needs.devDependencies,
      esbuild: own.devDependencies["esbuild"],
      typescript: own.devDependencies["typescript"],
    },
    ...(!isEmpty(needs.optional) && {
      peerDependencies: needs.optional,
      peerDependenciesMeta: Object.fromEntries(
        Object.keys(needs.optional).map((peer) => [peer, { optional: true }]),
      ),
    }),
  };
  const marker = { "//": markerText({ ...headerOptions, root: true }) };
  return {
    ...marker,
    ...overlay(generated, fields),
    ...marker,
    name,
    ...(version !== undefined && { version }),
  };
}

function conditions(module: string): Manifest {
  const built = (format: string): Manifest => ({
    types: `./dist/${format}/${module}.d.ts`,
    default: `./dist/${format}/${module}.js`,
  });
  return { import: built("esm"), require: built("cjs") };
}

/** Objects merge one level deep, so that adding a script or a dependency drops none of the generated ones. */
function overlay(generated: Manifest, fields: Readonly<Manifest>): Manifest {
  const merged = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => {
      const base = generated[key];
      if (!isObject(base) || !isObject(value)) return [key, value];
      const entries = Object.entries({ ...base, ...value });
      // npm sorts these whenever it saves, which would make the file stale.
      return [
        key,
        Object.fromEntries(
          key.toLowerCase().endsWith("dependencies")
            ? entries.sort(([a], [b]) => a.localeCompare(b, "en"))
            : entries,
        ),
      ];
    });
  return { ...generated, ...(Object.fromEntries(merged) as Manifest) };
}

/** `npm version` and release tools write the version there, and generating again must not undo that. */
function currentVersion(folder: string): string | undefined {
  try {
    const { version } = JSON.parse(readTextFile(join(folder, "package.json"))) as Manifest;
    return typeof version === "string" ? version : undefined;
  } catch {
    return undefined;
  }
}
