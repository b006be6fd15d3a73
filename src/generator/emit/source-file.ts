import { posix } from "node:path";
import type { Export } from "../model/declarations.js";
import { asIdentifier, camelCase, NameScope } from "../common/identifiers.js";
import type { Module } from "../model/plan.js";
import { compareText } from "../../core/index.js";
import { enclose, stringLiteral } from "./literals.js";
import type { EmitOptions, GeneratedFile, Library } from "./options.js";

/** Whether an import is needed at run time. Under `verbatimModuleSyntax` the others must say `type`. */
export type Usage = "type" | "value";

interface Import {
  /** The alias of `import * as`. */
  namespace?: { alias: string; usage: Usage };
  names: Map<string, Usage>;
}

/** Collects the imports that printing a file turns out to need. */
export class SourceFile {
  readonly #options: EmitOptions;
  readonly #folder: string;
  readonly #file: string;
  readonly #imports = new Map<string, Import>();
  /** Aliases start with a small letter and types with a capital, so only these could collide with one. */
  readonly #aliases = new NameScope(["scheme", "schemas", "transport", "namespace", "options", "factory"]);
  readonly #specifiers = new Map<string, string>();

  /** `folder` is relative to the output folder, and `file` has no extension. */
  constructor(options: EmitOptions, folder: string, file: string) {
    this.#options = options;
    this.#folder = folder;
    this.#file = file;
  }

  /** `kgen.Name`. */
  runtime(name: string, usage: Usage = "type"): string {
    return `${this.library("runtime", usage, this.#options.typesOnly ? "meta" : "kgen")}.${name}`;
  }

  /** The alias under which this file imports a library. */
  library(name: Library, usage: Usage, alias: string = name): string {
    const from = this.#options.libraries?.[name] ?? `kgen/${name}`;
    return this.namespace(from.startsWith(".") ? relativeSpecifier(this.#folder, from) : from, alias, usage);
  }

  /** Something that a module exports: by name within the module, and through a namespace from elsewhere. */
  use(module: Module, exported: Export, usage: Usage = "type", via: string = exported.file): string {
    if (module.folder !== this.#folder) {
      const alias =
        module.client?.accessor ?? camelCase(`${module.group.split(".")[0] || "core"} ${module.version}`);
      const specifier = this.specifier(`${module.folder}/${via}`);
      const suffix = via === "index" ? "" : ` ${via}`;
      return `${this.namespace(specifier, asIdentifier(camelCase(alias + suffix)), usage)}.${exported.name}`;
    }
    if (exported.file !== this.#file) {
      const { names } = this.#importOf(this.specifier(`${module.folder}/${exported.file}`));
      const binding =
        exported.local === exported.name ? exported.name : `${exported.name} as ${exported.local}`;
      if (names.get(binding) !== "value") names.set(binding, usage);
    }
    return exported.local;
  }

  /** A type of the user's own. A relative `from` starts at the output folder. */
  external(name: string, from: string): string {
    const specifier = from.startsWith(".") ? relativeSpecifier(this.#folder, from) : from;
    const stem = posix.basename(from).replace(/\..*/, "");
    return `${this.namespace(specifier, asIdentifier(camelCase(`${stem} module`)), "type")}.${name}`;
  }

  /** The alias of `import * as alias from specifier`. */
  namespace(specifier: string, wantedAlias: string, usage: Usage): string {
    const entry = this.#importOf(specifier);
    entry.namespace ??= { alias: this.#aliases.claim(wantedAlias), usage };
    if (usage === "value") entry.namespace.usage = usage;
    return entry.namespace.alias;
  }

  /** How this file names another generated one, given from the output folder and without extension. */
  specifier(path: string): string {
    let specifier = this.#specifiers.get(path);
    if (specifier === undefined) {
      const { importExtension } = this.#options;
      specifier = relativeSpecifier(this.#folder, path) + (importExtension === "none" ? "" : importExtension);
      this.#specifiers.set(path, specifier);
    }
    return specifier;
  }

  /** Each block ends with a line break, and a blank line comes between them. */
  finish(blocks: readonly string[]): GeneratedFile {
    const imports = [...this.#imports]
      .sort(([a], [b]) => Number(a.startsWith(".")) - Number(b.startsWith(".")) || compareText(a, b))
      .map(([specifier, entry]) => printImport(specifier, entry));
    const text = [this.#options.header, imports.join(""), ...blocks]
      .filter((block) => block !== "")
      .join("\n");
    return { path: posix.join(this.#folder, `${this.#file}.ts`), text };
  }

  #importOf(specifier: string): Import {
    let entry = this.#imports.get(specifier);
    if (entry === undefined) this.#imports.set(specifier, (entry = { names: new Map() }));
    return entry;
  }
}

/** Starts a declaration. One that hides from a global is exported afterwards, by `exportRenamed`. */
export function exportPrefix({ name, local }: Export): string {
  return name === local ? "export " : "";
}

export function exportRenamed({ name, local }: Export, usage: Usage): string {
  return name === local ? "" : `export ${usage === "type" ? "type " : ""}{ ${local} as ${name} };\n`;
}

function relativeSpecifier(folder: string, target: string): string {
  if (target.startsWith(`${folder}/`)) return `.${target.slice(folder.length)}`;
  const up = folder === "" ? "" : "../".repeat(folder.split("/").length);
  const path = posix.normalize(up + target);
  return path.startsWith("../") ? path : `./${path}`;
}

function printImport(specifier: string, { namespace, names }: Import): string {
  const from = ` from ${stringLiteral(specifier)};\n`;
  const whole = namespace
    ? `import ${namespace.usage === "type" ? "type " : ""}* as ${namespace.alias}${from}`
    : "";
  if (names.size === 0) return whole;
  const typesOnly = [...names.values()].every((usage) => usage === "type");
  const bindings = [...names]
    .sort(([a], [b]) => compareText(a, b))
    .map(([binding, usage]) => (usage === "type" && !typesOnly ? `type ${binding}` : binding));
  return `${whole}import ${typesOnly ? "type " : ""}${enclose("{}", bindings)}${from}`;
}
