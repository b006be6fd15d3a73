import { FILES } from "../model/declarations.js";
import type { Model } from "../sources/model.js";
import type { Module } from "../model/plan.js";
import { docComment } from "./jsdoc.js";
import { enclose, escapeCharacter, INVISIBLE, stringLiteral } from "./literals.js";
import type { EmitOptions, GeneratedFile } from "./options.js";
import { SchemaEntries } from "./schemas-table.js";
import { SourceFile, type Usage } from "./source-file.js";

const SCHEMAS = { name: "schemas", local: "schemas", file: FILES.schemas };

/** A `schemas` module for each GroupVersion that has kinds, and one that gathers them. No client imports them. */
export function emitSchemas(
  model: Model,
  options: EmitOptions,
  allModules: readonly Module[],
): GeneratedFile[] {
  const modules = allModules.filter(({ kinds }) => kinds.length > 0);
  return [
    emitRootSchemas(options, modules),
    ...modules.map((module) => emitModuleSchemas(model, options, module)),
  ];
}

function emitRootSchemas(options: EmitOptions, modules: readonly Module[]): GeneratedFile {
  const file = new SourceFile(options, "", FILES.schemas);
  const parts = modules.map((module) => `...${file.use(module, SCHEMAS, "value")}`);
  return file.finish([printSchemas(file, "Every kind's schema, for `new FakeServer({ schemas })`.", parts)]);
}

function emitModuleSchemas({ types }: Model, options: EmitOptions, module: Module): GeneratedFile {
  const file = new SourceFile(options, module.folder, FILES.schemas);
  const table = new SchemaEntries(types, options.kubernetes);
  const kinds = module.kinds.map((planned) => {
    const local = file.use(module, planned, "value");
    return { planned, local, schema: `table.kind(${local}, ${stringLiteral(table.addKind(planned.kind))})` };
  });
  const validators = kinds.map(({ planned, local, schema }) => {
    const type = `${validation(file, "Validator", "type")}<${local}>`;
    const { kind } = planned.kind;
    return (
      docComment([
        table.hasRules
          ? `Judges a value as the server judges a new ${kind}, or with \`old\` an update. CEL rules included.`
          : `Judges a value as the server judges a new ${kind}, or with \`old\` an update.`,
      ]) +
      `export const ${planned.exports.validate.name}: ${type} = /* @__PURE__ */ ${validation(file, "validatorFor", "value")}(\n  ${schema},\n);\n`
    );
  });
  const rows = table.entries.map(([id, json]) => `  [${stringLiteral(id)}, ${singleQuoted(json)}],\n`);
  // Imported only where there are rules, so that no other module loads it.
  const engine = table.hasRules ? `${file.library("cel", "value")}.engine` : "undefined";
  return file.finish([
    `// prettier-ignore\nconst table = new ${validation(file, "SchemaTable", "value")}([\n${rows.join("")}], ${engine}, ${stringLiteral(options.kubernetes)});\n`,
    ...validators,
    printSchemas(
      file,
      `The schemas of ${module.apiVersion}.`,
      kinds.map(({ schema }) => schema),
    ),
  ]);
}

function printSchemas(file: SourceFile, comment: string, parts: readonly string[]): string {
  const type = `readonly ${validation(file, "KindSchema", "type")}[]`;
  return `${docComment([comment])}export const schemas: ${type} = ${enclose("[]", parts)};\n`;
}

/** `validation.Name`. */
function validation(file: SourceFile, name: string, usage: Usage): string {
  return `${file.library("validation", usage)}.${name}`;
}

/** Spares JSON a backslash before each of its quotes. */
function singleQuoted(json: string): string {
  return `'${json.replace(/[\\']/g, "\\$&").replace(INVISIBLE, escapeCharacter)}'`;
}
