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
  return file.finish([
    printSchemas(file, options, "Every kind's schema, for `new FakeServer({ schemas })`.", parts),
  ]);
}

function emitModuleSchemas({ types }: Model, options: EmitOptions, module: Module): GeneratedFile {
  const file = new SourceFile(options, module.folder, FILES.schemas);
  const table = new SchemaEntries(types, options.kubernetes);
  const kinds = module.kinds.map((planned) => {
    const local = file.use(module, planned, "value");
    return { planned, local, schema: `table.kind(${local}, ${stringLiteral(table.addKind(planned.kind))})` };
  });
  const validators = kinds.map(({ planned, local, schema }) => {
    const type = `${validation(file, options, "Validator", "type")}<${local}>`;
    const { kind } = planned.kind;
    return (
      docComment([
        table.hasRules
          ? `Judges a value as the server judges a new ${kind}, or with \`old\` an update. CEL rules included.`
          : `Judges a value as the server judges a new ${kind}, or with \`old\` an update.`,
      ]) +
      `export const ${planned.exports.validate.name}: ${type} = /* @__PURE__ */ ${validation(file, options, "validatorFor", "value")}(\n  ${schema},\n);\n`
    );
  });
  const rows = table.entries.map(([id, json]) => `  [${stringLiteral(id)}, ${singleQuoted(json)}],\n`);
  const engine = table.hasRules ? celEngine(file, options) : "undefined";
  return file.finish([
    `// prettier-ignore\nconst table = new ${validation(file, options, "SchemaTable", "value")}([\n${rows.join("")}], ${engine}, ${stringLiteral(options.kubernetes)});\n`,
    ...validators,
    printSchemas(
      file,
      options,
      `The schemas of ${module.apiVersion}.`,
      kinds.map(({ schema }) => schema),
    ),
  ]);
}

function printSchemas(
  file: SourceFile,
  options: EmitOptions,
  comment: string,
  parts: readonly string[],
): string {
  const type = `readonly ${validation(file, options, "KindSchema", "type")}[]`;
  return `${docComment([comment])}export const schemas: ${type} = ${enclose("[]", parts)};\n`;
}

/** `validation.Name`. */
function validation(file: SourceFile, { runtimeFolder }: EmitOptions, name: string, usage: Usage): string {
  const specifier =
    runtimeFolder === undefined ? "kgen/validation" : file.specifier(`${runtimeFolder}/validation/index`);
  return `${file.namespace(specifier, "validation", usage)}.${name}`;
}

/** Imported only where there are rules, so that no other module loads it. */
function celEngine(file: SourceFile, { runtimeFolder }: EmitOptions): string {
  const specifier =
    runtimeFolder === undefined ? "kgen/cel" : file.specifier(`${runtimeFolder}/validation/cel/index`);
  return `${file.namespace(specifier, "cel", "value")}.engine`;
}

/** Spares JSON a backslash before each of its quotes. */
function singleQuoted(json: string): string {
  return `'${json.replace(/[\\']/g, "\\$&").replace(INVISIBLE, escapeCharacter)}'`;
}
