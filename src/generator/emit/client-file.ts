import { FILES, type PlannedKind } from "../model/declarations.js";
import type { Module } from "../model/plan.js";
import { commentText, deprecationTag, docComment } from "./jsdoc.js";
import { isInformable } from "./kind.js";
import { stringLiteral } from "./literals.js";
import type { EmitOptions, GeneratedFile } from "./options.js";
import { SourceFile } from "./source-file.js";

export type ClientModule = Module & { client: NonNullable<Module["client"]> };

export function hasClient(module: Module): module is ClientModule {
  return module.client !== undefined;
}

export function hasInformers(module: Module): boolean {
  return module.kinds.some(({ kind }) => isInformable(kind));
}

/** A GroupVersion is deprecated when all its kinds are. */
export function moduleDeprecation({ kinds }: Module): string {
  return kinds.every(({ kind }) => kind.deprecated) ? "@deprecated" : "";
}

/** One GroupVersion's client class, and the class that hands out its informers. */
export function emitClientFile(options: EmitOptions, module: ClientModule): GeneratedFile {
  const file = new SourceFile(options, module.folder, FILES.client);
  return file.finish([printClient(file, module), hasInformers(module) ? printInformers(file, module) : ""]);
}

function printClient(file: SourceFile, module: ClientModule): string {
  const members = [
    `  constructor(transport: ${file.runtime("Transport")}) {\n` +
      `    super(transport, ${stringLiteral(module.group)}, ${stringLiteral(module.version)});\n` +
      "  }\n",
    ...module.kinds.map((planned) => printClientAccessor(file, module, planned)),
  ];
  return (
    docComment([`The clients of ${module.apiVersion}.`, moduleDeprecation(module)]) +
    `export class ${module.client.client.local} extends ${file.runtime("GroupVersionClient", "value")} {\n${members.join("\n")}}\n`
  );
}

function printClientAccessor(file: SourceFile, module: Module, planned: PlannedKind): string {
  const { accessor, exports, kind } = planned;
  const comment = (where: string): string =>
    docComment([`${commentText(kind.kind)} objects${where}.`, deprecationTag(kind.deprecated)], "  ");
  const client = file.use(module, exports.client);
  const call = `${file.runtime("clientFor", "value")}(this.transport, ${file.use(module, planned, "value")}`;
  if (kind.scope === "Cluster") {
    return `${comment(", which have no namespace")}  ${accessor}(): ${client} {\n    return ${call});\n  }\n`;
  }
  const everywhere = `${file.runtime("AllNamespacesClient")}<${file.use(module, exports.types)}>`;
  return (
    `${comment(" in one namespace")}  ${accessor}(namespace: string): ${client};\n` +
    `${comment(" in all namespaces: list and watch only")}  ${accessor}(namespace?: string): ${everywhere};\n` +
    `  ${accessor}(namespace?: string): unknown {\n    return ${call}, namespace);\n  }\n`
  );
}

function printInformers(file: SourceFile, module: ClientModule): string {
  const factory = file.runtime("SharedInformerFactory");
  const accessors = module.kinds
    .filter(({ kind }) => isInformable(kind))
    .map((planned) => {
      const { accessor, exports, kind } = planned;
      const options = `${file.runtime("InformerOptions")}<${file.use(module, exports.types)}>`;
      return (
        docComment(
          [`The shared informer of ${commentText(kind.kind)} objects.`, deprecationTag(kind.deprecated)],
          "  ",
        ) +
        `  ${accessor}(options?: ${options}): ${file.use(module, exports.informer)} {\n` +
        `    return this.#factory.informerFor(${file.use(module, planned, "value")}, options);\n` +
        "  }\n"
      );
    });
  const members = [
    `  readonly #factory: ${factory};\n`,
    `  constructor(factory: ${factory}) {\n    this.#factory = factory;\n  }\n`,
    ...accessors,
  ];
  return (
    docComment([`The informers of ${module.apiVersion}.`, moduleDeprecation(module)]) +
    `export class ${module.client.informers.local} {\n${members.join("\n")}}\n`
  );
}
