// What goes with generated code that does not import the runtime from kgen.
import { compareText } from "../../../core/index.js";
import { ownManifest } from "../../common/installation.js";
import type { Diagnostics } from "../../common/diagnostics.js";
import { type GeneratedFile, type Library, META_FILE } from "../../emit/options.js";
import type { Module } from "../../model/plan.js";
import { type HeaderOptions, renderHeader } from "../header.js";
import { copyBuild, copyMeta, copySources } from "./copy.js";
import { needsOf, warnOfMissingDependencies } from "./dependencies.js";
import { ENTRY_POINTS, type EntryPoint, PACKAGE_EXPORTS, type PackageExport } from "./layout.js";
import type { Origin } from "./origins.js";
import { libraryExports, packageFiles, type PackageSettings } from "./package.js";
import { renderReadme } from "./readme.js";
import { sharedRuntimeFiles } from "./shared-runtime.js";

export { originsOf } from "./origins.js";

interface Settings extends Omit<PackageSettings, "package"> {
  package?: string | undefined;
  typesOnly?: boolean | undefined;
  runtime?: string | undefined;
  packageExports?: readonly PackageExport[] | undefined;
}

interface Clientset {
  code: readonly GeneratedFile[];
  modules: readonly Module[];
  /** How its relative imports end. */
  extension: string;
  headerOptions: HeaderOptions;
}

/** Where generated code finds the libraries. */
export function librariesOf(settings: Settings, extension: string): Partial<Record<Library, string>> {
  const { typesOnly, runtime } = settings;
  if (typesOnly) return { runtime: `./${META_FILE}${extension}` };
  if (runtime !== undefined)
    return { runtime: `./runtime${extension}`, validation: `${runtime}/validation`, cel: `${runtime}/cel` };
  const copied = (library: Library): string =>
    `./${ENTRY_POINTS[library].place}${settings.package === undefined ? extension : ".js"}`;
  return { runtime: copied("runtime"), validation: copied("validation"), cel: copied("cel") };
}

/** What plain output needs besides its code. */
export function supportFiles(
  { typesOnly, runtime }: Settings,
  { code, modules, extension, headerOptions }: Clientset,
  context: { folder: string; cwd: string; diagnostics: Diagnostics },
): GeneratedFile[] {
  const header = renderHeader("typescript", headerOptions);
  if (typesOnly) return copyMeta(header).files;
  if (runtime !== undefined) return sharedRuntimeFiles(runtime, undefined, header);
  const { files, specifiers } = copySources(librariesIn(code), extension, header);
  warnOfMissingDependencies(needsOf(specifiers, hasPods(modules)), context, context.diagnostics);
  return files;
}

/** A complete npm package around the code. `folder` is absolute. */
export function sdkFiles(
  settings: Settings & PackageSettings,
  clientset: Clientset,
  origins: readonly Origin[],
  folder: string,
): GeneratedFile[] {
  const { package: name, typesOnly, runtime } = settings;
  const { code, modules, headerOptions } = clientset;
  const { files, specifiers = new Set<string>(), exports } = runtimeOf(settings, clientset);
  const groups = new Set(modules.filter(({ kinds }) => kinds.length > 0).map(({ group }) => group || "core"));
  const subject = groups.size > 3 ? `${groups.size} API groups` : [...groups].join(", ");
  const needs = needsOf(specifiers, hasPods(modules));
  if (runtime !== undefined) needs.peers[runtime] = runtime === "kgen" ? `>=${ownManifest().version}` : "*";
  return packageFiles(settings, {
    folder,
    description: `${typesOnly ? "Kubernetes types" : "Typed Kubernetes clients"} for ${subject}`,
    readme: renderReadme({ name, modules, origins, typesOnly, runtime, entries: [...exports.keys()] }),
    sources: [...code, ...files],
    exports: new Map([...exportsOf(code), ...exports]),
    needs,
    sideEffects: runtime === undefined ? undefined : ["./dist/esm/runtime.js"],
    headerOptions,
  });
}

/** The runtime's part of a package. */
function runtimeOf(
  { package: name, typesOnly, runtime, packageExports }: Settings,
  { code, headerOptions }: Clientset,
): { files: GeneratedFile[]; specifiers?: Set<string>; exports: Map<EntryPoint, string> } {
  const header = renderHeader("typescript", headerOptions);
  if (typesOnly) return { ...copyMeta(header), exports: new Map() };
  const usual = ["runtime", "validation"] as const;
  if (runtime !== undefined) {
    const exports = new Map(usual.map((entry) => [entry, entry]));
    return { files: sharedRuntimeFiles(runtime, name, header), exports };
  }
  const extras = PACKAGE_EXPORTS.filter((extra) => packageExports?.includes(extra));
  const copy = copyBuild([...librariesIn(code), ...extras], header);
  return { ...copy, exports: libraryExports([...usual, ...extras]) };
}

function exportsOf(code: readonly GeneratedFile[]): [subpath: string, module: string][] {
  return code
    .map(({ path }) => path.replace(/\.ts$/, ""))
    .filter((module) => /(?:^|\/)(?:index|schemas)$/.test(module))
    .map((module): [string, string] => [module.replace(/\/?index$/, ""), module])
    .sort(([a], [b]) => compareText(a, b));
}

/** Only a `schemas` module with rules adds to the usual two. */
function librariesIn(code: readonly GeneratedFile[]): Library[] {
  const hasRules = code.some(
    ({ path, text }) => path.endsWith("schemas.ts") && /^import \* as cel from /m.test(text),
  );
  return hasRules ? ["runtime", "validation", "cel"] : ["runtime", "validation"];
}

function hasPods(modules: readonly Module[]): boolean {
  return modules.some(({ group, kinds }) => group === "" && kinds.some(({ kind }) => kind.kind === "Pod"));
}
