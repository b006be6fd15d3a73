import { join } from "node:path";
import { expect, test } from "vitest";
import { canonicalJson, fieldAt, type JsonObject, type PrinterColumn } from "../../src/core/index.js";
import type { KindSchema } from "../../src/schema/public.js";
import { readManifests } from "../../src/testing/cluster/manifests.js";
import { RandomValues } from "../../src/testing/conversion/random-values.js";
import { startTestCluster } from "../../src/testing/index.js";
import { hasCluster, kubernetes } from "../support/cluster.js";
import { hasCorpus, loadCorpus, projects } from "../support/corpus.js";
import { compareWithTable } from "../support/tables.js";

const RANDOM_OBJECTS = 6;

interface WithColumns {
  additionalPrinterColumns?: (PrinterColumn & { JSONPath?: string })[];
}

interface Crd {
  kind: string;
  metadata: { name: string };
  spec: WithColumns & { versions?: (WithColumns & { name: string })[] };
}

/** From the file and not from the descriptor, so that the generator is compared too. v1beta1 spells them otherwise. */
function publishedColumns({ spec }: Crd, version: string): PrinterColumn[] {
  const own = spec.versions?.find(({ name }) => name === version)?.additionalPrinterColumns;
  return (own ?? spec.additionalPrinterColumns ?? []).map(({ JSONPath, ...column }) => ({
    ...column,
    jsonPath: JSONPath ?? column.jsonPath,
  }));
}

/** It stores any object whole, with its status. */
function crdWith(additionalPrinterColumns: PrinterColumn[], kind: string, plural: string): object {
  const openAPIV3Schema = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  const version = { name: "v1", served: true, storage: true, additionalPrinterColumns };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.example.com` },
    spec: {
      group: "example.com",
      scope: "Cluster",
      names: { kind, plural },
      versions: [{ ...version, schema: { openAPIV3Schema } }],
    },
  };
}

/** Few examples have a status, which is what most columns read. These have the conditions that columns ask for. */
function randomObjects(schema: KindSchema): JsonObject[] {
  const random = new RandomValues(1, kubernetes);
  const paths = schema.descriptor.printerColumns.map(({ jsonPath }) => jsonPath).join();
  const types = new Set(Array.from(paths.matchAll(/type *== *["'](\w+)/g), ([, type]) => type));
  return Array.from({ length: RANDOM_OBJECTS }, () => {
    const object = random.resource(schema.shape()) ?? {};
    const conditions = fieldAt(object, ["status", "conditions"]);
    if (Array.isArray(conditions) && conditions.length > 0)
      conditions.push(...[...types].map((type) => ({ ...(random.pick(conditions) as object), type })));
    return object;
  });
}

test.skipIf(!hasCorpus || !hasCluster)("cellsOf gives the server's Tables for the corpus", async () => {
  const { schemas, examples } = await loadCorpus(kubernetes);
  const folders = projects.map((project) => join(project, "crds"));
  const crds = await readManifests<Crd>(folders, ["CustomResourceDefinition"], "the corpus");

  // Kinds with the same columns share a CRD, since each one takes the server a while.
  const tables = new Map<string, { columns: PrinterColumn[]; schema: KindSchema; objects: JsonObject[] }>();
  for (const schema of schemas) {
    const { plural, group, version, printerColumns } = schema.descriptor;
    const crd = crds.find(({ metadata }) => metadata.name === `${plural}.${group}`)!;
    const columns = publishedColumns(crd, version);
    const key = canonicalJson([columns, printerColumns]);
    const table = tables.get(key) ?? { columns, schema, objects: randomObjects(schema) };
    table.objects.push(
      ...examples.filter((example) => example.schema === schema).map(({ object }) => object),
    );
    tables.set(key, table);
  }
  const kinds = [...tables.values()].map((table, index) => ({
    ...table,
    kind: `K${index}`,
    plural: `k${index}s`,
  }));
  await using cluster = await startTestCluster({
    crds: kinds.map(({ columns, kind, plural }) => crdWith(columns, kind, plural)),
    watchCache: false,
  });

  const hasValue: boolean[] = [];
  const [group, version, apiVersion] = ["example.com", "v1", "example.com/v1"];
  for (const { schema, objects, kind, plural } of kinds) {
    const creations = objects.map((object, index) => {
      const { labels, annotations } = (object["metadata"] ?? {}) as JsonObject;
      const body = { ...object, apiVersion, kind, metadata: { name: `row-${index}`, labels, annotations } };
      return cluster.transport.request({ method: "POST", path: `/apis/${apiVersion}/${plural}`, body });
    });
    await Promise.all(creations);
    const rows = await compareWithTable(cluster.transport, { ...schema.descriptor, group, version, plural });
    expect(rows).toHaveLength(objects.length);
    hasValue.push(...rows[0]!.map((_, index) => rows.some((cells) => cells[index] !== null)).slice(1));
  }
  console.log(
    "FIG",
    schemas.length,
    kinds.length,
    kinds.flatMap((k) => k.objects).length,
    hasValue.length,
    hasValue.filter(Boolean).length,
  );
  expect(hasValue.filter(Boolean).length / hasValue.length).toBeGreaterThan(0.9);
});
