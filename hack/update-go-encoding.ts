// Writes data/go-encoding.json: what Go's JSON encoding does to each built-in type, which no schema records.
// Needs Go, to download k8s.io/api at the version of data/builtin.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Schema } from "../src/generator/sources/model.js";
import { builtinType, builtinTypeNames } from "../src/schema/builtin/snapshot.js";
import type { GoEncoding } from "../src/schema/builtin/encoding.js";
import { moduleFolder } from "./builtin/go-module.js";

interface Field {
  /** Empty for an embedded struct. */
  json: string;
  type: string;
  omitsEmpty: boolean;
  omitsZero: boolean;
}

const data = new URL("../data/", import.meta.url);
const index = JSON.parse(readFileSync(new URL("builtin/index.json", data), "utf8")) as {
  version: string;
  packages: Record<string, { served?: boolean }>;
};

/** The API's types are plain and gofmt lays them out, so a line is a field. */
function readStructs(folder: string): Map<string, Field[]> {
  const files = readdirSync(folder).filter((file) => /^types.*\.go$/.test(file));
  const source = files.map((file) => readFileSync(join(folder, file), "utf8")).join("\n");
  const structs = [...source.matchAll(/^type (\w+) struct \{\n(.*?)^\}/gms)].map(
    ([, name = "", body = ""]) => {
      const tagged = body.matchAll(/^\t(?:\w+ +)?([^\s/]\S*) +`[^`]*?\bjson:"([^",]*)([^"]*)"/gm);
      const fields = [...tagged].map(([, type = "", json = "", flags = ""]) => ({
        json,
        type,
        omitsEmpty: flags.includes("omitempty"),
        omitsZero: flags.includes("omitzero"),
      }));
      return [name, fields] as const;
    },
  );
  return new Map(structs);
}

function promoted(structs: Map<string, Field[]>, name: string): Field[] {
  return (structs.get(name) ?? []).flatMap((field) =>
    field.json === "" ? promoted(structs, field.type) : [field],
  );
}

function resolve(schema: Schema | undefined): Schema | undefined {
  return schema?.$ref === undefined ? schema : resolve(builtinType(schema.$ref)?.schema);
}

/** What is written for a field that nothing set. Undefined if it is left out. */
function zeroOf({ type, omitsEmpty, omitsZero }: Field, schema: Schema): unknown {
  if (omitsZero) return undefined;
  const resolved = resolve(schema);
  const isNilable =
    /^(?:\*|\[\]|map\[)/.test(type) || resolved?.type === "array" || resolved?.additionalProperties;
  if (isNilable) return omitsEmpty ? undefined : null;
  // omitempty has no effect on a struct, and these are structs too.
  if (/(?:Time|RawExtension)$/.test(type)) return null;
  if (type.endsWith("Quantity")) return "0";
  if (type.endsWith("IntOrString")) return 0;
  if (schema.$ref !== undefined && (resolved?.type ?? "object") === "object") return {};
  if (omitsEmpty) return undefined;
  return resolved?.type === "string" ? "" : resolved?.type === "boolean" ? false : 0;
}

function encodingOf(fields: readonly Field[], properties: Record<string, Schema>): GoEncoding {
  const known = fields.filter(({ json }) => Object.hasOwn(properties, json));
  const zeros = known.map((field) => [field.json, zeroOf(field, properties[field.json]!)] as const);
  const always = zeros.filter(([, zero]) => zero !== undefined);
  const pointers = known.filter(({ type }) => type.startsWith("*")).map(({ json }) => json);
  const microTimes = known.filter(({ type }) => type.endsWith("MicroTime")).map(({ json }) => json);
  return {
    ...(always.length > 0 && { always: Object.fromEntries(always) }),
    ...(pointers.length > 0 && { pointers }),
    ...(microTimes.length > 0 && { microTimes }),
  };
}

const folders = new Map(
  ["k8s.io/api", "k8s.io/apimachinery", "k8s.io/apiextensions-apiserver"].map((name) => [
    name,
    moduleFolder(name, index.version),
  ]),
);
const lines = Object.keys(index.packages).flatMap((importPath) => {
  const [, module = "", inside = ""] = /^([^/]+\/[^/]+)\/(.*)$/.exec(importPath) ?? [];
  const folder = folders.get(module);
  const isUsed = index.packages[importPath]?.served || importPath.endsWith("/meta/v1");
  if (folder === undefined || !isUsed) return [];
  const structs = readStructs(join(folder, inside));
  return builtinTypeNames(importPath).flatMap((name) => {
    const id = `${importPath}.${name}`;
    const properties = builtinType(id)?.schema.properties;
    if (properties === undefined || !structs.has(name)) return [];
    return [`\t${JSON.stringify(id)}:${JSON.stringify(encodingOf(promoted(structs, name), properties))}`];
  });
});
const file = new URL("go-encoding.json", data);
const text = `{\n${lines.join(",\n")}\n}\n`;
if (!process.argv.includes("--check")) {
  writeFileSync(file, text);
} else if (readFileSync(file, "utf8") !== text) {
  console.error("data/go-encoding.json is stale; run npx tsx hack/update-go-encoding.ts");
  process.exitCode = 1;
}
