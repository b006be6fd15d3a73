import { DynamicClient, type ApiRequest, type Transport } from "kgen/runtime";

export const CONFIG_MAPS = { group: "", version: "v1", resource: "configmaps" };
export const SECRETS = { group: "", version: "v1", resource: "secrets" };

export function manifest(apiVersion: string, kind: string, name: string, rest: object = {}, metadata = {}) {
  return { apiVersion, kind, metadata: { name, ...metadata }, ...rest };
}

export const configMap = (name: string, metadata = {}) => manifest("v1", "ConfigMap", name, {}, metadata);
export const secret = (name: string) =>
  manifest("v1", "Secret", name, { stringData: { password: "sesame" } });
/** The password, plain or in base64. */
export const PASSWORD = /sesame|c2VzYW1l/;

export function crd(kind: string, versions = ["v1"]) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const spec = {
    group: "zoo.example.com",
    names: { kind, plural },
    scope: "Namespaced",
    versions: versions.map((name) => ({ name, served: true, storage: name === "v1", schema })),
  };
  return manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${plural}.zoo.example.com`, {
    spec,
  });
}

/** A client each of whose requests waits for the hook, which may throw in the server's place. */
export function hooked(transport: Transport, hook: (request: ApiRequest) => unknown): DynamicClient {
  return new DynamicClient({
    namespace: transport.namespace,
    fieldManager: transport.fieldManager,
    request: async (request) => (await hook(request), transport.request(request)),
    stream: async (request) => (await hook(request), transport.stream(request)),
    close: async () => {},
    [Symbol.asyncDispose]: async () => {},
  });
}
