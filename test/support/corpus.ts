import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { generate } from "../../src/generator/index.js";
import type { KubernetesVersion } from "../../src/schema/index.js";
import { Diagnostics } from "../../src/generator/common/diagnostics.js";
import type { Kind } from "../../src/generator/sources/model.js";
import type { JsonObject } from "../../src/core/json-values.js";
import type { KindSchema } from "../../src/schema/public.js";
import { readDocuments } from "../../src/generator/sources/documents/read.js";
import { loadModel } from "../../src/generator/sources/index.js";
import { corpus, root } from "./paths.js";

export const hasCorpus = existsSync(corpus);

/** The folder of each project of the corpus. */
export const projects = (hasCorpus ? readdirSync(corpus) : [])
  .map((name) => join(corpus, name))
  .filter((project) => existsSync(join(project, "crds")));

export interface Example {
  object: JsonObject;
  kind: Kind;
  schema: KindSchema;
}

export interface Corpus {
  /** The folders of CRDs. */
  inputs: string[];
  /** From generated code. */
  schemas: KindSchema[];
  examples: Example[];
}

export async function loadCorpus(kubernetes: KubernetesVersion): Promise<Corpus> {
  const inputs = projects.map((project) => join(project, "crds"));
  const diagnostics = new Diagnostics();
  const { model } = await loadModel({ inputs, cwd: root }, diagnostics);
  const schemas = await generateSchemas(inputs, kubernetes);
  const files = projects.map((project) => join(project, "examples/objects.yaml"));
  const documents = await Promise.all(files.map((file) => readDocuments(file, root, diagnostics)));
  if (diagnostics.hasErrors) throw new Error(diagnostics.all.map(({ message }) => message).join("\n"));
  const examples = documents.flat().map(({ value }) => {
    const object = value as JsonObject;
    const describes = ({ group, version, kind }: Kind | KindSchema["descriptor"]): boolean =>
      `${group}/${version}` === object["apiVersion"] && kind === object["kind"];
    const [kind, schema] = [
      model.kinds.find(describes),
      schemas.find(({ descriptor }) => describes(descriptor)),
    ];
    if (kind === undefined || schema === undefined) throw new Error(`no schema for ${nameOf(object)}`);
    return { object, kind, schema };
  });
  if (examples.length === 0) throw new Error(`no examples under ${corpus}`);
  return { inputs, schemas, examples };
}

export async function generateSchemas(
  inputs: string[],
  kubernetes?: KubernetesVersion,
): Promise<KindSchema[]> {
  const output = join(root, `.tmp/schemas-${randomUUID()}`);
  try {
    await generate({ inputs, output, kubernetes, format: false });
    return ((await import(pathToFileURL(join(output, "schemas.ts")).href)) as Corpus).schemas;
  } finally {
    rmSync(output, { recursive: true, force: true });
  }
}

export function nameOf({ apiVersion, kind, metadata }: JsonObject): string {
  return `${String(apiVersion)} ${String(kind)} ${String((metadata as JsonObject)["name"])}`;
}
