import { type Export, FILES } from "../model/declarations.js";
import type { Module } from "../model/plan.js";
import { type ClientModule, hasClient, hasInformers, moduleDeprecation } from "./client-file.js";
import { docComment } from "./jsdoc.js";
import { enclose, propertyKey, stringLiteral } from "./literals.js";
import { type EmitOptions, type GeneratedFile, META_FILE } from "./options.js";
import { SourceFile, type Usage } from "./source-file.js";
import { hasTypesFile } from "./type-files.js";

/** Everything public in one GroupVersion but its schemas, which no client should pay for. */
export function emitModuleIndex(options: EmitOptions, module: Module): GeneratedFile {
  const file = new SourceFile(options, module.folder, FILES.index);
  const from = (name: string): string =>
    ` from ${stringLiteral(file.specifier(`${module.folder}/${name}`))};\n`;
  const lines = module.kinds.map((kind) => `export *${from(kind.file)}`);
  if (hasTypesFile(module)) lines.push(`export type *${from(FILES.types)}`);
  if (hasClient(module) && !options.typesOnly) lines.push(`export *${from(FILES.client)}`);
  return file.finish([lines.join("")]);
}

/** `Clientset`, `InformerFactory`, `scheme` and `Kinds`, of which only the last needs no runtime. */
export function emitRootIndex(options: EmitOptions, allModules: readonly Module[]): GeneratedFile {
  const file = new SourceFile(options, "", FILES.index);
  const modules = allModules.filter(hasClient);
  const kinds =
    docComment(["Each kind's type, by apiVersion and kind."]) + printKindTable(file, modules, "Kinds", "");
  if (options.typesOnly)
    return file.finish([`export type * from ${stringLiteral(file.specifier(META_FILE))};\n`, kinds]);
  const descriptors = modules.flatMap((module) =>
    module.kinds.map((kind) => use(file, module, kind, "value")),
  );
  return file.finish([
    printClientset(file, modules),
    printInformerFactory(file, modules.filter(hasInformers)),
    kinds,
    docComment(["Each kind's descriptor, by apiVersion and kind."]) +
      printKindTable(file, modules, "Descriptors", "typeof "),
    docComment(["Finds a kind's descriptor: `scheme.get(apiVersion, kind)`."]) +
      `export const scheme: ${file.runtime("Scheme")}<Descriptors> = /* @__PURE__ */ new ${file.runtime("Scheme", "value")}(${enclose("[]", descriptors)});\n`,
  ]);
}

function use(file: SourceFile, module: Module, exported: Export, usage: Usage): string {
  return file.use(module, exported, usage, FILES.index);
}

function printKindTable(
  file: SourceFile,
  modules: readonly Module[],
  name: string,
  operator: string,
): string {
  const entries = modules.map((module) => {
    const kinds = module.kinds.map(
      (planned) =>
        `    ${propertyKey(planned.kind.kind)}: ${operator}${use(file, module, planned, "type")};\n`,
    );
    return `  ${propertyKey(module.apiVersion)}: {\n${kinds.join("")}  };\n`;
  });
  return `export interface ${name} {\n${entries.join("")}}\n`;
}

function printAccessor(module: ClientModule, type: string, value: string): string {
  const comment = docComment([module.apiVersion, moduleDeprecation(module)], "  ");
  return `${comment}  ${module.client.accessor}(): ${type} {\n    return ${value};\n  }\n`;
}

function printClientset(file: SourceFile, modules: readonly ClientModule[]): string {
  const classOf = (module: ClientModule): string => use(file, module, module.client.client, "value");
  const entries = modules.map((module) => `${propertyKey(module.apiVersion)}: ${classOf(module)}`);
  const members = [
    `  constructor(transport: ${file.runtime("Transport")}) {\n    super(transport, ${enclose("{}", entries, "    ")});\n  }\n`,
    ...modules.map((module) =>
      printAccessor(module, classOf(module), `this.group(${stringLiteral(module.apiVersion)})`),
    ),
  ];
  return (
    docComment(["Each GroupVersion's client, by apiVersion."]) +
    `export interface Clients {\n${entries.map((entry) => `  ${entry};\n`).join("")}}\n\n` +
    docComment(["Every client, over one shared transport."]) +
    `export class Clientset extends ${file.runtime("BaseClientset", "value")}<Clients> {\n${members.join("\n")}}\n`
  );
}

function printInformerFactory(file: SourceFile, modules: readonly ClientModule[]): string {
  const members = modules.map((module) => {
    const informers = use(file, module, module.client.informers, "value");
    return printAccessor(module, informers, `new ${informers}(this)`);
  });
  return (
    docComment(["Hands out informers that share one list and watch for each kind and filter."]) +
    `export class InformerFactory extends ${file.runtime("SharedInformerFactory", "value")} {\n${members.join("\n")}}\n`
  );
}
