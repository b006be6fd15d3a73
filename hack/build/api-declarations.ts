// The type-only modules `kgen/api/<group>/<version>`, from the snapshot of built-in kinds.
import { OBJECT_META, type Schema } from "../../src/generator/sources/model.js";
import { builtinPackages, builtinType, builtinTypeNames } from "../../src/schema/builtin/snapshot.js";
import { splitTypeId } from "../../src/schema/type-graph.js";
import { isMeta, libraryFolderOf, META_BASICS } from "../../src/generator/sources/typescript/library.js";
import { KUBERNETES_VERSIONS } from "../../src/schema/kubernetes-version.js";

const modules = new Set(builtinPackages().map(({ importPath }) => importPath));

/** A package may be read for any release, so a type has the fields of all, and requires what the oldest does. */
function schemaOf(id: string): Schema {
  return KUBERNETES_VERSIONS.map((release) => builtinType(id, release)!.schema).reduce((older, newer) => ({
    ...older,
    ...(newer.enum && { enum: [...new Set([...(older.enum ?? []), ...newer.enum])] }),
    ...(newer.properties && { properties: { ...newer.properties, ...older.properties } }),
  }));
}

function printReference(id: string, from: string): string {
  if (id === OBJECT_META) return 'import("../index.js").ObjectMeta';
  const { package: importPath, name } = splitTypeId(id);
  if (importPath === from) return name;
  if (modules.has(importPath)) return `import("../${libraryFolderOf(importPath)}.js").${name}`;
  return printType(schemaOf(id), from);
}

function printFields({ properties = {}, required = [] }: Schema, from: string): string {
  const fields = Object.entries(properties).map(([name, field]) => {
    const [key, type] = [JSON.stringify(name), printType(field, from)];
    const needed = required.includes(name) && field.default === undefined;
    return needed ? `  ${key}: ${type};\n` : `  ${key}?: ${type} | undefined;\n`;
  });
  return `{\n${fields.join("")}}`;
}

function printType(schema: Schema, from: string): string {
  const { $ref, type, items, additionalProperties: values } = schema;
  if ($ref !== undefined) return printReference($ref, from);
  if (schema["x-kubernetes-int-or-string"]) return "number | string";
  if (type === "string" && schema.enum !== undefined) {
    return [...schema.enum.map((value) => JSON.stringify(value)), "(string & {})"].join(" | ");
  }
  if (type === "array") return `(${printType(items ?? {}, from)})[]`;
  if (schema.properties !== undefined) return printFields(schema, from);
  if (type === "object")
    return `{ [key: string]: ${typeof values === "object" ? printType(values, from) : "unknown"} }`;
  return type === "integer" ? "number" : (type ?? "unknown");
}

function printModule(importPath: string): string {
  const basics = isMeta(importPath) ? META_BASICS : [];
  const names = builtinTypeNames(importPath).filter((name) => !basics.includes(name));
  const declarations = names.map((name) => {
    const schema = schemaOf(`${importPath}.${name}`);
    const type = printType(schema, importPath);
    return schema.properties === undefined
      ? `export type ${name} = ${type};\n`
      : `export interface ${name} ${type}\n`;
  });
  return [`export type { ${basics.join(", ")} } from "../index.js";\n`, ...declarations].join("");
}

/** Path, from the folder of `kgen/api` → text. */
export function apiDeclarations(): Map<string, string> {
  return new Map([...modules].map((module) => [`${libraryFolderOf(module)}.d.ts`, printModule(module)]));
}
