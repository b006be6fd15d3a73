import type { Transport } from "../rest/transport.js";
import type { KindDescriptor, KindTypes } from "../../core/index.js";
import { Endpoint } from "./endpoint.js";
import { GenericClient } from "./generic-client.js";
import { bindMethod } from "./methods.js";
import type { AllNamespacesClient, ResourceClient } from "./verbs.js";

/** What a namespaced kind's client is without a namespace; any other kind's is complete. */
type ClientWithoutNamespace<T extends KindTypes> = T["scope"] extends "Namespaced"
  ? AllNamespacesClient<T>
  : ResourceClient<T>;

/** The client for one kind in one namespace. It is the clientset's, without the other kinds in a bundle. */
export function clientFor<T extends KindTypes>(
  transport: Transport,
  descriptor: KindDescriptor<T>,
  namespace: T["scope"] extends "Cluster" ? never : string,
): ResourceClient<T>;
/** The same in generic code, where the kind's scope is not known. */
export function clientFor<T extends KindTypes>(
  transport: Transport,
  descriptor: KindDescriptor<T> & { readonly "~scope"?: "Namespaced" },
  namespace: string,
): ResourceClient<T>;
/** The client for a cluster-scoped kind, or for listing and watching a namespaced one everywhere. */
export function clientFor<T extends KindTypes>(
  transport: Transport,
  descriptor: KindDescriptor<T>,
  namespace?: T["scope"] extends "Cluster" ? undefined : string,
): ClientWithoutNamespace<T>;
export function clientFor(transport: Transport, descriptor: KindDescriptor, namespace?: string): object {
  const endpoint = new Endpoint(transport, descriptor, namespace);
  const client = new GenericClient(endpoint);
  const add = (name: string, value: unknown): object =>
    Object.defineProperty(client, name, { value, configurable: true, writable: true });
  for (const entry of Object.entries(descriptor.connections?.(transport, descriptor, namespace) ?? {}))
    add(...entry);
  for (const [name, method] of Object.entries(descriptor.methods ?? {}))
    add(name, bindMethod(endpoint, name, method));
  return client;
}
