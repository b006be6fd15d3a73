import { type Alias, type Declaration, FILES, type PlannedKind } from "../model/declarations.js";
import type { Module } from "../model/plan.js";
import { compareText } from "../../core/index.js";
import { deprecationTag, docComment } from "./jsdoc.js";
import { printKind } from "./kind.js";
import type { GeneratedFile } from "./options.js";
import { exportPrefix, exportRenamed } from "./source-file.js";
import { type EmitContext, TypePrinter } from "./type-printer.js";

/** A file for each kind, and one for what they share. A type's stored twin stands beside it, so no two import each other. */
export function emitTypeFiles(context: EmitContext, module: Module): GeneratedFile[] {
  const declarations = byFile([...module.named.values(), ...module.nested.values()]);
  const aliases = byFile(module.aliases);
  const names = [...module.kinds.map(({ file }) => file), ...(hasTypesFile(module) ? [FILES.types] : [])];
  return names.map((name) => {
    const printer = new TypePrinter(context, module, name);
    const kind = module.kinds.find(({ file }) => file === name);
    const own = declarations.get(name) ?? [];
    const ownAliases = aliases.get(name) ?? [];
    return printer.file.finish([
      ...(kind === undefined ? [] : printKind(printer, kind, context.options.typesOnly)),
      ...own.map((declaration) => printDeclaration(printer, declaration)),
      ownAliases.map((alias) => printAlias(printer, alias)).join(""),
      kind === undefined ? "" : printStoredKind(printer, kind),
      ...own.flatMap((declaration) => {
        const twin = context.storedForms.get(declaration);
        return twin === undefined
          ? []
          : [
              docComment([printer.link(declaration)]) +
                printer.storedTwin(declaration, twin) +
                exportRenamed(twin, "type"),
            ];
      }),
      ownAliases.map((alias) => printStoredAlias(printer, context, alias)).join(""),
    ]);
  });
}

export function hasTypesFile({ named, nested }: Module): boolean {
  return named.size > 0 || [...nested.values()].some(({ file }) => file === FILES.types);
}

function printStoredKind(printer: TypePrinter, planned: PlannedKind): string {
  const metadata = printer.file.runtime(
    planned.kind.scope === "Cluster" ? "StoredMeta" : "StoredNamespacedMeta",
  );
  const summary = `A ${planned.name} as the server returns it, with its identity and its defaults filled in.`;
  const comment = docComment([summary, printer.link(planned), deprecationTag(planned.kind.deprecated)]);
  return comment + printer.storedTwin(planned, planned.exports.stored, metadata);
}

function printDeclaration(printer: TypePrinter, declaration: Declaration): string {
  return (
    printer.comments.ofType(declaration.documentation, printer.link(declaration)) +
    printer.declaration(declaration, "written") +
    exportRenamed(declaration, "type")
  );
}

function printAlias(printer: TypePrinter, alias: Alias): string {
  const line = `${exportPrefix(alias)}type ${alias.local} = ${printer.file.use(printer.module, alias.target)};\n`;
  return printer.comments.ofType(alias.documentation) + line + exportRenamed(alias, "type");
}

function printStoredAlias(printer: TypePrinter, { storedForms }: EmitContext, alias: Alias): string {
  const [twin, target] = [storedForms.get(alias), storedForms.get(alias.target)];
  return twin && target ? `export type ${twin.name} = ${printer.file.use(printer.module, target)};\n` : "";
}

function sortedByName<T extends { name: string }>(items: readonly T[]): T[] {
  return items.toSorted((a, b) => compareText(a.name, b.name));
}

function byFile<T extends { name: string; file: string }>(items: readonly T[]): Map<string, T[]> {
  const files = new Map<string, T[]>();
  for (const item of sortedByName(items)) {
    const list = files.get(item.file);
    if (list === undefined) files.set(item.file, [item]);
    else list.push(item);
  }
  return files;
}
