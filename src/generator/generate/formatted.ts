// Skips a formatted target whose inputs, settings, output and kgen are byte for byte those of its last run.
// With prettier's own work remembered, this still takes two thirds off a second run of prometheus-operator.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { hashOf, readNote, writeNote } from "../common/cache-note.js";
import type { ClientsetTarget } from "../config/config.js";
import type { GeneratedFile } from "../emit/options.js";
import { PACKAGE_ROOT } from "../common/installation.js";
import { formatFiles, type FormatOptions, formatSettingsOf } from "../output/format.js";
import { isKustomizationFile } from "../sources/render/kustomization.js";
import type { Context, Product } from "./generator.js";
import type { Job } from "../config/jobs.js";

interface Note extends Pick<Product, "kinds" | "watchPaths"> {
  /** The hashes of what was read, of prettier's settings, and of the output. */
  inputs: string;
  settings: string;
  output: string;
  paths: string[];
  skipped: [kind: string, count: number][];
}

/** What `produce` gives, formatted. Neither step runs if nothing has changed. */
export async function produceFormatted(
  produce: () => Promise<Product>,
  job: Job,
  context: Context,
  options: FormatOptions,
): Promise<Product> {
  const { folder, diagnostics } = context;
  const subject = `run ${folder}`;
  const inputs = hashOfInputs(job, context);
  const last = inputs === undefined ? undefined : (readNote(subject) as Note | undefined);
  const recalled = last !== undefined && last.inputs === inputs ? await recall(last, options) : undefined;
  if (recalled !== undefined) return recalled;

  const product = await produce();
  if (diagnostics.hasErrors) return product;
  const { files, settings } = await formatFiles(product.files, options, diagnostics);
  // A run with a warning must give it again, and an input may have been saved while it was being read.
  const isRepeatable = product.usedManifestsOnly && diagnostics.all.length === 0;
  if (
    inputs !== undefined &&
    settings !== undefined &&
    isRepeatable &&
    hashOfInputs(job, context) === inputs
  ) {
    const { kinds, skipped, watchPaths } = product;
    const paths = files.map(({ path }) => path);
    const note: Note = {
      inputs,
      settings,
      output: hashOfFiles(files),
      paths,
      kinds,
      skipped: [...skipped],
      watchPaths,
    };
    writeNote(subject, note);
  }
  return { ...product, files: [...files] };
}

/** The files on disk, if they and prettier's settings are still as noted. */
async function recall(note: Note, options: FormatOptions): Promise<Product | undefined> {
  const files = attempt(() =>
    note.paths.map((path) => ({ path, text: readFileSync(join(options.folder, path), "utf8") })),
  );
  if (files === undefined || hashOfFiles(files) !== note.output) return undefined;
  if ((await formatSettingsOf(note.paths, options)) !== note.settings) return undefined;
  return { files, kinds: note.kinds, skipped: new Map(note.skipped), watchPaths: note.watchPaths };
}

/** Undefined for a target that depends on more than can be known beforehand. */
function hashOfInputs(
  { command, target, base }: Job,
  { inputs, licence = "", diagnostics }: Context,
): string | undefined {
  const { fromCluster, standalone, package: name } = target as ClientsetTarget;
  // A standalone output is checked against the project's dependencies.
  if (command !== "clientset" || fromCluster || (standalone && name === undefined)) return undefined;
  if (inputs.diagnostics.all.length + diagnostics.all.length > 0) return undefined;
  const manifests = inputs.sources.flatMap((source) => source.manifests ?? []);
  // What these would have changed, and so whether they get a warning, is written in yet other files.
  if (manifests.some(({ id }) => isKustomizationFile(id) || basename(id) === "Chart.yaml")) return undefined;
  // Only a built kgen knows what it was built from.
  if (import.meta.url.endsWith(".ts")) return undefined;
  return attempt(() => {
    const contents = manifests.map(({ content }) => content?.());
    if (!contents.every((content) => content !== undefined)) return undefined;
    const build = readFileSync(new URL("dist/build-id", PACKAGE_ROOT));
    const manifest = readFileSync(new URL("package.json", PACKAGE_ROOT));
    const outline = inputs.sources.map((source) => [
      source.type,
      source.packages,
      source.manifests?.map(({ id }) => id),
    ]);
    return hashOf(build, manifest, JSON.stringify([target, base, outline]), licence, ...contents);
  });
}

function hashOfFiles(files: readonly GeneratedFile[]): string {
  return hashOf(...files.map(({ text }) => text));
}

/** What cannot be read is left for the full run to report. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
