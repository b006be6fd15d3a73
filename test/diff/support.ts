import { type ApiDiff, compareApis } from "../../src/generator/diff/index.js";
import { Diagnostics, formatDiagnostic } from "../../src/generator/common/diagnostics.js";
import type { Model } from "../../src/generator/sources/model.js";
import { readCrd } from "../../src/generator/sources/crd/index.js";
import { combineModels } from "../../src/generator/sources/merge.js";

export async function modelOf(...crds: object[]): Promise<Model> {
  const diagnostics = new Diagnostics();
  const read = (value: object) => readCrd({ value, locate: () => ({ file: "crd.json" }) }, diagnostics);
  const model = combineModels(await Promise.all(crds.map(read)));
  if (diagnostics.hasErrors) throw new Error(diagnostics.all.map(formatDiagnostic).join("\n"));
  return model;
}

export async function diffOf(before: object | object[], after: object | object[]) {
  return compareApis(
    { model: await modelOf(...[before].flat()) },
    { model: await modelOf(...[after].flat()) },
  );
}

/** Each change as `path: bump breaks`. */
export function verdictsOf({ changes }: ApiDiff): string[] {
  return changes.map(({ path, bump, breaks }) => [`${path}:`, bump, ...breaks].join(" "));
}
