// What the model leaves out of a Go struct. The API's types are plain and gofmt lays them out, so a line is a field.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export interface Field {
  /** Empty for an embedded struct. */
  json: string;
  type: string;
  omitsEmpty: boolean;
  omitsZero: boolean;
  /** Its `+k8s:` tags, without that prefix. */
  tags: string[];
}

const FIELD = /((?:^\t\/\/.*\n)*)^\t(?:\w+ +)?([^\s/]\S*) +`[^`]*?\bjson:"([^",]*)([^"]*)"/gm;

/** The fields of each struct of a package, with those of the package's structs that it embeds. */
export function readStructs(folder: string): Map<string, Field[]> {
  const files = readdirSync(folder).filter((file) => /^types.*(?<!_test)\.go$/.test(file));
  const source = files.map((file) => readFileSync(join(folder, file), "utf8")).join("\n");
  const structs = new Map(
    [...source.matchAll(/^type (\w+) struct \{\n(.*?)^\}/gms)].map(([, name = "", body = ""]) => [
      name,
      [...body.matchAll(FIELD)].map(([, comment = "", type = "", json = "", flags = ""]) => ({
        json,
        type,
        omitsEmpty: flags.includes("omitempty"),
        omitsZero: flags.includes("omitzero"),
        tags: [...comment.matchAll(/\/\/ \+k8s:([^#\n]*)/g)].map(([, tag = ""]) => tag.trim()),
      })),
    ]),
  );
  const promoted = (name: string): Field[] =>
    (structs.get(name) ?? []).flatMap((field) => (field.json === "" ? promoted(field.type) : [field]));
  return new Map([...structs.keys()].map((name) => [name, promoted(name)]));
}

/** The minor release in which servers stop serving each alpha or beta type of a package. */
export function readRemovals(folder: string): Map<string, number> {
  const files = readdirSync(folder).filter((file) => file.endsWith("prerelease-lifecycle.go"));
  const source = files.map((file) => readFileSync(join(folder, file), "utf8")).join("\n");
  const found = source.matchAll(/\*(\w+)\) APILifecycleRemoved\(.*\n\treturn 1, (\d+)/g);
  return new Map([...found].map(([, name = "", minor]) => [name, Number(minor)]));
}
