// Skips a formatted target whose inputs, settings, output and kgen are byte for byte those of its last run.
// With prettier's own work remembered, this still takes two thirds off a second run of prometheus-operator.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { hashOf, readNote, writeNote } from "../cache-note.js";
import type { ClientsetTarget } from "../config/config.js";
import type { GeneratedFile } from "../emit/options.js";
import { PACKAGE_ROOT } from "../installation.js";
import { type FormatOptions, formatSettingsOf } from "../output/format.js";
import { isKustomizationFile } from "../sources/render/kustomization.js";
import type { Context, Product } from "./generator.js";
import type { Job } from "./jobs.js";

interface Note extends Pick<Product, "kinds" | "watchPaths"> {
  /** The hashes of what was read, of prettier's settings, and of the output. */
  inputs: string;
  settings: string;
  output: string;
  paths: string[];
  skipped: [kind: string, count: number][];
}

export class LastRun {
  readonly #job: Job;
  readonly #context: Context;
  readonly #format: FormatOptions;
  readonly #subject: string;
  readonly #inputs: string | undefined;

  constructor(job: Job, context: Context, format: FormatOptions) {
    this.#job = job;
    this.#context = context;
    this.#format = format;
    this.#subject = `run ${context.folder}`;
    this.#inputs = hashOfInputs(job, context);
  }

  /** The target's product, formatted, if nothing has changed. */
  async recall(): Promise<Product | undefined> {
    const note = this.#inputs === undefined ? undefined : (readNote(this.#subject) as Note | undefined);
    if (note === undefined || note.inputs !== this.#inputs) return undefined;
    const { folder } = this.#context;
    const files = attempt(() =>
      note.paths.map((path) => ({ path, text: readFileSync(join(folder, path), "utf8") })),
    );
    if (files === undefined || hashOfFiles(files) !== note.output) return undefined;
    if ((await formatSettingsOf(note.paths, this.#format)) !== note.settings) return undefined;
    return { files, kinds: note.kinds, skipped: new Map(note.skipped), watchPaths: note.watchPaths };
  }

  /** `settings` are those that formatted the product. A run with something to say must say it again. */
  remember(
    { files, kinds, skipped, watchPaths, usedManifestsOnly }: Product,
    settings: string | undefined,
  ): void {
    const inputs = this.#inputs;
    if (inputs === undefined || settings === undefined) return;
    if (!usedManifestsOnly || this.#context.diagnostics.all.length > 0) return;
    // An input may have been saved while it was being read.
    if (hashOfInputs(this.#job, this.#context) !== inputs) return;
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
    writeNote(this.#subject, note);
  }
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
