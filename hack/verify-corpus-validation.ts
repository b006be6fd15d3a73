// Checks the generated validators against a corpus: they accept every example, and agree with a real server's
// dry run on seeded mutations of each.
// Usage: tsx hack/verify-corpus-validation.ts [--mutations 8] [--seed 1] [folder of <project>/crds and /examples]
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { generate } from "../src/index.js";
import { Diagnostics } from "../src/model/diagnostics.js";
import type { Kind, Schema } from "../src/model/model.js";
import { connect } from "../src/runtime/index.js";
import { type KindSchema, validatorFor } from "../src/runtime/validation/index.js";
import type { JsonObject } from "../src/runtime/json-values.js";
import { readDocuments } from "../src/sources/documents/read.js";
import { loadModel } from "../src/sources/index.js";
import { mapDeep } from "../src/sources/type-graph.js";
import { startTestCluster } from "../src/testing/index.js";
import { judge, mutate } from "./mutations.js";
import { Random } from "./random.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const { values, positionals } = parseArgs({
  options: { mutations: { type: "string", default: "8" }, seed: { type: "string", default: "1" } },
  allowPositionals: true,
});
const corpus = resolve(positionals[0] ?? join(root, "../shared/corpus"));
const output = join(root, `.tmp/corpus-validation-${process.pid}`);
const CONCURRENT_REQUESTS = 4;

interface Example {
  object: JsonObject;
  kind: Kind;
  schema: KindSchema;
}

async function loadExamples(): Promise<Example[]> {
  const projects = readdirSync(corpus).filter((name) => existsSync(join(corpus, name, "crds")));
  const inputs = projects.map((project) => join(corpus, project, "crds"));
  const diagnostics = new Diagnostics();
  const { model } = await loadModel({ inputs, cwd: root }, diagnostics);
  await generate({ inputs, output, format: false });
  const { schemas } = (await import(pathToFileURL(join(output, "schemas.ts")).href)) as {
    schemas: KindSchema[];
  };
  const files = projects.map((project) => join(corpus, project, "examples/objects.yaml"));
  const documents = await Promise.all(files.map((file) => readDocuments(file, root, diagnostics)));
  if (diagnostics.hasErrors) throw new Error(diagnostics.all.map(({ message }) => message).join("\n"));
  return documents.flat().map(({ value }) => {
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
}

function nameOf({ apiVersion, kind, metadata }: JsonObject): string {
  return `${String(apiVersion)} ${String(kind)} ${String((metadata as JsonObject)["name"])}`;
}

/** Without CEL rules, so that they are out of the comparison, and without descriptions, which only slow it. */
function forServer({
  description: _description,
  "x-kubernetes-validations": _rules,
  ...schema
}: Schema): Schema {
  // v1 wants every list key required or defaulted, and v1beta1 did not.
  for (const key of schema["x-kubernetes-list-map-keys"] ?? []) {
    const field = schema.items?.properties?.[key];
    if (field && field.default === undefined && !schema.items?.required?.includes(key)) field.default = "TCP";
  }
  return schema;
}

/** Every object of a v1beta1 CRD may keep unknown fields, but v1 does not let metadata say so. */
function asV1(root: Schema): Schema {
  delete root.properties?.["metadata"]?.["x-kubernetes-preserve-unknown-fields"];
  return root;
}

/** One CRD for each kind, with the versions that the examples use. */
function crdsFor(examples: readonly Example[]): object[] {
  const byName = new Map<string, Set<Kind>>();
  for (const { kind } of examples) {
    const name = `${kind.plural}.${kind.group}`;
    byName.set(name, (byName.get(name) ?? new Set<Kind>()).add(kind));
  }
  return [...byName].map(([name, kinds]) => {
    const [{ group, scope, kind, plural }] = [...kinds] as [Kind];
    const versions = [...kinds].map(({ version, schema, subresources: { status, scale } }, index) => ({
      name: version,
      served: true,
      storage: index === 0,
      subresources: { status: status ? {} : undefined, scale },
      schema: { openAPIV3Schema: asV1(mapDeep(schema, forServer)) },
    }));
    return {
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name, annotations: { "api-approved.kubernetes.io": "unapproved, for a test" } },
      spec: { group, scope, names: { kind, plural }, versions },
    };
  });
}

function report(problem: string): void {
  console.log(problem.slice(0, 1500));
  process.exitCode = 1;
}

async function compareWithServer(examples: readonly Example[]): Promise<void> {
  const random = new Random(Number(values.seed));
  const trials = examples.flatMap(({ object, schema }) => {
    const mutants = Array.from({ length: Number(values.mutations) }, () => mutate(random, object, schema));
    return [object, ...mutants].map((candidate) => ({ candidate, schema }));
  });
  const tally = { accepted: 0, refused: 0, disagreements: 0 };
  const cluster = await startTestCluster({ crds: crdsFor(examples), watchCache: false });
  const transport = await connect({ kubeconfig: cluster.kubeconfig, onWarning: () => {} });
  const queue = trials.values();
  const work = async (): Promise<void> => {
    for (const { candidate, schema } of queue) {
      const { accepted, disagreement } = await judge(transport, schema, candidate);
      tally[accepted ? "accepted" : "refused"]++;
      if (disagreement !== undefined && tally.disagreements++ < 20)
        report(`${nameOf(candidate)}: ${disagreement}`);
    }
  };
  await Promise.all(Array.from({ length: CONCURRENT_REQUESTS }, work)).finally(() =>
    Promise.all([transport.close(), cluster.stop()]),
  );
  console.log(
    `${trials.length} dry runs: the server accepted ${tally.accepted} and refused ${tally.refused}; ${tally.disagreements} disagreements`,
  );
}

const examples = await loadExamples().finally(() => rmSync(output, { recursive: true, force: true }));
if (examples.length === 0) throw new Error(`no examples under ${corpus}`);
const refused = examples.filter(({ object, schema }) => {
  const [fault] = validatorFor(schema)(object).faults;
  if (fault !== undefined) report(`${nameOf(object)}: ${fault.path}: ${fault.message}`);
  return fault !== undefined;
});
console.log(`${examples.length - refused.length} of ${examples.length} examples are valid`);
await compareWithServer(examples);
