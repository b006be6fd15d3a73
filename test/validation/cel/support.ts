import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type KindSchema, validatorFor } from "../../../src/schema/public.js";
import type { TestCluster } from "../../../src/testing/index.js";
import { generateInScratch, scratch } from "../../support/generate.js";

export const withRules = (schema: object, ...rules: (string | object)[]) => ({
  ...schema,
  "x-kubernetes-validations": rules.map((rule) => (typeof rule === "string" ? { rule } : rule)),
});
export const short = { type: "string", maxLength: 400 };
export const listOf = (items: object, rest: object = {}) => ({ type: "array", items, maxItems: 8, ...rest });
export const mapOf = (values: object) => ({ type: "object", additionalProperties: values, maxProperties: 8 });
export const setOf = (items: object) => listOf(items, { "x-kubernetes-list-type": "set" });
export const listMapOf = (items: object, ...keys: string[]) =>
  listOf(
    { ...items, required: keys },
    { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys },
  );

/** Generates the CRDs' code, and gives a kind's validator and the makings of its objects. */
export async function generateKinds(crds: readonly object[]) {
  const folder = scratch({ "crds.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: crds }) });
  const { load } = await generateInScratch({ inputs: [join(folder, "crds.json")] }, folder);
  const schemas: KindSchema[] = (await load("schemas.ts")).schemas;
  return (kind = "Thing") => {
    const schema = schemas.find(({ descriptor }) => descriptor.kind === kind)!;
    const { descriptor } = schema;
    const make = (fields: object, name = "t") => ({
      apiVersion: descriptor.apiVersion,
      kind,
      metadata: { name },
      ...fields,
    });
    return { schema, descriptor, validate: validatorFor(schema), make };
  };
}

/**
 * Puts a CRD in the cluster's storage, as if a later release had installed it. A server evaluates more than it
 * admits: the list extension waits a release, and a rule's estimated cost must be low.
 */
export async function storeCrd(cluster: TestCluster, crd: any) {
  const [, etcd] = /advertise.client.urls\W+http:..(127\.0\.0\.1:\d+)/i.exec(cluster.log("etcd"))!;
  const stored = { ...crd, metadata: { ...crd.metadata, uid: crypto.randomUUID(), generation: 1 } };
  const [key, value] = [
    `/registry/apiextensions.k8s.io/customresourcedefinitions/${crd.metadata.name}`,
    JSON.stringify(stored),
  ].map((text) => Buffer.from(text).toString("base64"));
  const response = await fetch(`http://${etcd}/v3/kv/put`, {
    method: "POST",
    body: JSON.stringify({ key, value }),
  });
  if (!response.ok) throw new Error(await response.text());
  const path = `/apis/${crd.spec.group}/v1/${crd.spec.names.plural}`;
  while (!(await cluster.transport.request({ method: "GET", path }).catch(() => false))) await sleep(50);
}
