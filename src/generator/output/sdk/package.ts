import { join } from "node:path";
import type { GeneratedFile } from "../../emit/options.js";
import { ownManifest } from "../../common/installation.js";
import { isEmpty, isObject } from "../../../core/index.js";
import { type HeaderOptions, markerText, renderHeader } from "../header.js";
import { readTextFile } from "../../common/text-file.js";
import { renderBuildScript } from "./build-script.js";
import type { Needs } from "./dependencies.js";
import { ENTRY_POINTS, type EntryPoint, SOURCE_FOLDER } from "./layout.js";

/** What the user says of a package. */
export interface PackageSettings {
  package: string;
  packageVersion?: string | undefined;
  /** Laid over the generated package.json. */
  packageJson?: Readonly<Record<string, unknown>> | undefined;
}

interface Contents {
  /** Where the package goes, absolute. */
  folder: string;
  description: string;
  readme: string;
  /** Generated TypeScript, and the runtime's JavaScript with its declarations. */
  sources: readonly GeneratedFile[];
  /** Subpath, empty for the root → module, without its extension. */
  exports: ReadonlyMap<string, string>;
  needs: Needs;
  /** The built files that a bundler must not skip. */
  sideEffects?: readonly string[] | undefined;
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

/** A complete npm package. */
export function packageFiles(settings: PackageSettings, contents: Contents): GeneratedFile[] {
  const { readme, sources, needs, headerOptions } = contents;
  const languages = languagesOf(sources);
  const script = renderBuildScript({ ...languages, withoutCommonJs: needs.withoutCommonJs });
  // Without the licence: tools other than tsc read this file, and take only simple comments.
  const tsconfig = renderHeader("typescript", { ...headerOptions, licence: undefined }) + TSCONFIG;
  return [
    { path: "package.json", text: `${JSON.stringify(manifestOf(settings, contents), undefined, 2)}\n` },
    { path: "README.md", text: `${renderHeader("markdown", headerOptions)}\n${readme}` },
    ...(languages.hasTypeScript ? [{ path: "tsconfig.json", text: tsconfig }] : []),
    { path: "build.js", text: `${renderHeader("typescript", headerOptions)}\n${script}` },
    { path: ".gitignore", text: `${renderHeader("yaml", headerOptions)}/dist/\n/node_modules/\n/*.tgz\n` },
    ...sources.map((file) => ({ ...file, path: `${SOURCE_FOLDER}/${file.path}` })),
  ];
}

/** The exports of copied libraries. */
export function libraryExports(entries: readonly EntryPoint[]): Map<EntryPoint, string> {
  return new Map(entries.map((entry) => [entry, ENTRY_POINTS[entry].place]));
}

function languagesOf(sources: readonly GeneratedFile[]): { hasTypeScript: boolean; hasRuntime: boolean } {
  return {
    hasTypeScript: sources.some(({ path }) => path === "index.ts"),
    hasRuntime: sources.some(({ path }) => path.endsWith(".js")),
  };
}

function manifestOf(settings: PackageSettings, contents: Contents): Manifest {
  const { package: name, packageVersion: version, packageJson: fields = {} } = settings;
  const { folder, description, sources, exports, needs, sideEffects = false, headerOptions } = contents;
  const { hasTypeScript, hasRuntime } = languagesOf(sources);
  // npm builds a workspace's packages side by side, so SDKs must find a shared runtime before it is built.
  const esModules = hasTypeScript ? "dist/esm" : SOURCE_FOLDER;
  const own = ownManifest();
  const subpaths = [...exports].filter(([subpath]) => subpath !== "");
  const peers = { ...needs.peers, ...needs.optional };
  const generated: Manifest = {
    name,
    version: currentVersion(folder) ?? FIRST_VERSION,
    description,
    type: "module",
    sideEffects,
    engines: own.engines,
    // These three serve tools that predate "exports", such as ts-jest's default module resolution.
    main: `./dist/cjs/${exports.get("")}.js`,
    types: `./dist/cjs/${exports.get("")}.d.ts`,
    typesVersions: {
      "*": Object.fromEntries(subpaths.map(([subpath, module]) => [subpath, [`./dist/cjs/${module}.d.ts`]])),
    },
    exports: {
      ...Object.fromEntries(
        [...exports].map(([subpath, module]) => [
          subpath === "" ? "." : `./${subpath}`,
          { import: filesOf(`${esModules}/${module}`), require: filesOf(`dist/cjs/${module}`) },
        ]),
      ),
      "./package.json": "./package.json",
    },
    files: hasTypeScript ? ["dist"] : ["dist", SOURCE_FOLDER],
    scripts: { build: "node build.js", prepare: "node build.js" },
    // npm drops an empty list whenever it saves, which would make the file stale.
    ...(!isEmpty(needs.dependencies) && { dependencies: needs.dependencies }),
    devDependencies: {
      ...(hasTypeScript && needs.devDependencies),
      ...(hasRuntime && { esbuild: own.devDependencies["esbuild"] }),
      ...(hasTypeScript && { typescript: own.devDependencies["typescript"] }),
    },
    ...(!isEmpty(peers) && { peerDependencies: peers }),
    ...(!isEmpty(needs.optional) && {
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

function filesOf(module: string): Manifest {
  return { types: `./${module}.d.ts`, default: `./${module}.js` };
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
