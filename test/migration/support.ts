import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { afterAll, beforeAll, vi } from "vitest";
import { migrateStorage, type MigrationOptions, Webhooks } from "../../src/controller/public.js";
import { decodeFields, describeOwner, describePath } from "../../src/controller/index.js";
import { type ApiRequest, isApiError, type Transport } from "../../src/runtime/public.js";
import type { TestCluster } from "../../src/testing/index.js";
import { integer, object, text } from "../support/crds.js";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

export const logger = { debug() {}, info() {}, warn() {}, error() {} };

export interface Server {
  transport: Transport;
  compact(): unknown;
  webhooks: Webhooks;
  /** How a CRD reaches `webhooks`. */
  clientConfig(): object;
  /** Makes the server call the admission handlers of this kind. */
  admit(kind: any, phase: "Mutating" | "Validating"): Promise<void>;
}

export function serverOf(cluster: TestCluster): Server {
  const webhooks = new Webhooks({ logger });
  let listener: ReturnType<typeof createServer>;
  beforeAll(async () => {
    const { certDir, address } = cluster.webhooks;
    const [cert, key] = ["tls.crt", "tls.key"].map((name) => readFileSync(join(certDir, name)));
    listener = createServer({ cert, key, keepAliveTimeout: 120_000 }, webhooks.listener);
    await new Promise<void>((resolve) =>
      listener.listen(Number(address.split(":")[1]), "127.0.0.1", resolve),
    );
  });
  afterAll(() => {
    listener.close();
    listener.closeAllConnections();
  });
  return {
    get transport() {
      return cluster.transport;
    },
    compact: () => cluster.compact(),
    webhooks,
    clientConfig: () => ({ url: `https://${cluster.webhooks.address}/convert`, caBundle: btoa(cluster.ca) }),
    admit({ group, version }, phase) {
      const path = `/${phase === "Mutating" ? "mutate" : "validate"}-${group.replaceAll(".", "-")}-${version}-thing`;
      const rule = {
        apiGroups: [group],
        apiVersions: [version],
        resources: ["things"],
        operations: ["UPDATE"],
      };
      const webhook = { name: group, clientConfig: { service: { path } }, rules: [rule] };
      return cluster.installWebhooks({
        apiVersion: "admissionregistration.k8s.io/v1",
        kind: `${phase}WebhookConfiguration`,
        metadata: { name: group },
        webhooks: [{ ...webhook, sideEffects: "None", admissionReviewVersions: ["v1"] }],
      });
    },
  };
}

export const list = (items: object) => ({ type: "array", items });
export const set = (items: object) => ({ ...list(items), "x-kubernetes-list-type": "set" });
export const keyed = (key: string, properties: Record<string, object>) => ({
  ...list(object(properties, { required: [key] })),
  "x-kubernetes-list-type": "map",
  "x-kubernetes-list-map-keys": [key],
});
export const map = (values: object) => ({ type: "object", additionalProperties: values });

interface Shape {
  spec: Record<string, object>;
  status?: Record<string, object>;
  /** The field of the spec that the scale subresource sets. */
  count?: string;
}

export interface Versions {
  v1: Shape;
  v2: Shape;
  /** From v1's fields to v2's. Without these, the CRD has no webhook. */
  up?: (object: any) => object;
  down?: (object: any) => object;
}

const PLAIN = { spec: { size: integer, image: text, note: text }, status: { phase: text }, count: "size" };
export const ALIKE: Versions = { v1: PLAIN, v2: PLAIN };

let groups = 0;

/** A kind of its own, stored as v1, with what a test does to it. */
export async function defineKind(server: Server, versions: Versions) {
  const group = `g${groups++}.example.com`;
  const names = { kind: "Thing", plural: "things" };
  const kindIn = (version: string): any => ({
    ...names,
    group,
    version,
    apiVersion: `${group}/${version}`,
    scope: "Namespaced",
  });
  const send = async (request: ApiRequest): Promise<any> => (await server.transport.request(request)).body;
  const merge = (path: string, body: object, query = {}) =>
    send({ method: "PATCH", path, body, query, headers: { "content-type": "application/merge-patch+json" } });
  const crdPath = `${CRDS}/things.${group}`;
  const pathOf = (version: string, name = "", namespace = "default") =>
    `/apis/${group}/${version}/namespaces/${namespace}/things${name && `/${name}`}`;
  const versionOf = (name: string, storage: string, served: boolean) => {
    const { spec, status, count } = versions[name] as Shape;
    const scale = count && { specReplicasPath: `.spec.${count}`, statusReplicasPath: ".status.replicas" };
    return {
      name,
      served,
      storage: name === storage,
      schema: { openAPIV3Schema: object({ spec: object(spec), ...(status && { status: object(status) }) }) },
      subresources: { status: status && {}, scale },
    };
  };
  let edits = 0;
  /** Each edit has a printer column of its own, which shows when the server's handler has caught up. */
  const versionsOf = (storage: string, others: Record<string, boolean>) => {
    const additionalPrinterColumns = [{ name: `edit-${edits++}`, type: "string", jsonPath: ".kind" }];
    return Object.entries({ ...others, [storage]: true }).map(([name, served]) => ({
      ...versionOf(name, storage, served),
      additionalPrinterColumns,
    }));
  };
  const caughtUp = async (storage: string) => {
    if ((await send({ method: "GET", path: "/version" })).gitVersion.includes("fake")) return;
    const headers = { accept: "application/json;as=Table;v=v1;g=meta.k8s.io" };
    const check = async () => {
      const table = await send({ method: "GET", path: pathOf(storage, "", "kube-public"), headers });
      if (table.columnDefinitions.at(-1).name !== `edit-${edits - 1}`)
        throw new Error("the old CRD is served");
    };
    await vi.waitFor(check, { timeout: 60_000 });
  };

  const { up, down } = versions;
  if (up && down)
    server.webhooks.conversion(kindIn("v1")).spoke(kindIn("v2"), { fromHub: up, toHub: down } as never);
  const webhook = { conversionReviewVersions: ["v1"], clientConfig: server.clientConfig() };
  const conversion = up && { strategy: "Webhook", webhook };
  const spec = { group, names, scope: "Namespaced", conversion, versions: versionsOf("v1", { v2: true }) };
  const header = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };
  await send({
    method: "POST",
    path: CRDS,
    body: { ...header, metadata: { name: `things.${group}` }, spec },
  });
  await caughtUp("v1");

  const bodyOf = (version: string, name: string, content: any) => ({
    apiVersion: `${group}/${version}`,
    kind: "Thing",
    ...content,
    metadata: { name: name.split("/")[0], ...content.metadata },
  });
  const get = (version: string, name: string) => send({ method: "GET", path: pathOf(version, name) });
  return {
    group,
    kindIn,
    get,
    /** `others` says of each other version whether it is served. */
    async store(storage: string, others: Record<string, boolean> = {}) {
      await merge(crdPath, { spec: { versions: versionsOf(storage, others) } });
      await caughtUp(storage);
    },
    editCrd: (patch: object) => merge(crdPath, patch),
    trimByHand: () => merge(`${crdPath}/status`, { status: { storedVersions: ["v2"] } }),
    storedVersions: async () => (await send({ method: "GET", path: crdPath })).status.storedVersions,
    create: (fieldManager: string, version: string, name: string, content: object, namespace?: string) =>
      send({
        method: "POST",
        path: pathOf(version, "", namespace),
        query: { fieldManager },
        body: bodyOf(version, name, content),
      }),
    /** A name may end in a subresource. */
    patch: (fieldManager: string, version: string, name: string, patch: object) =>
      merge(pathOf(version, name), patch, { fieldManager }),
    apply: (fieldManager: string, version: string, name: string, content: object) =>
      send({
        method: "PATCH",
        path: pathOf(version, name),
        query: { fieldManager },
        headers: { "content-type": "application/apply-patch+yaml" },
        body: bodyOf(version, name, content),
      }),
    remove: (name: string, namespace?: string) =>
      send({ method: "DELETE", path: pathOf("v2", name, namespace) }),
    migrate: (options: MigrationOptions = {}, transport = server.transport) =>
      migrateStorage(transport, kindIn("v1"), { settleMs: 0, ...options }),
    /** Each entry's version and fields, by its manager. */
    async owners(name: string) {
      const { managedFields = [] } = (await get("v2", name)).metadata;
      const entries = managedFields.map((entry) => [
        `${entry.operation} ${describeOwner({ ...entry, operation: "" })} ${entry.apiVersion.split("/")[1]}`,
        [...decodeFields(entry.fieldsV1)].map(describePath).sort(),
      ]);
      return Object.fromEntries(entries);
    },
    /** All that a migration must leave as it is. */
    async content(name: string, version = "v2") {
      const {
        metadata: { resourceVersion: _, managedFields: __, ...metadata },
        ...rest
      } = await get(version, name);
      return { ...rest, metadata };
    },
  };
}

export const outcome = (request: Promise<unknown>): Promise<string> =>
  request.then(
    () => "accepted",
    (error) => (isApiError(error) ? `${error.code} ${error.status.message}` : error.message),
  );

/** A transport that calls `before` ahead of each request. */
export function watched(transport: Transport, before: (request: ApiRequest) => unknown): Transport {
  const request = async (sent: ApiRequest) => {
    await before(sent);
    return transport.request(sent);
  };
  return { request } as Transport;
}
