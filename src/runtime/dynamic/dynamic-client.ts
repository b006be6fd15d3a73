import { checkTransport } from "../client/endpoint.js";
import { applyAll, type ApplyResult } from "../manifests/apply-all.js";
import type { ApplyAllOptions } from "../manifests/options.js";
import type { Transport } from "../rest/transport.js";
import { Discovery } from "./discovery.js";
import type { ResourceReference } from "./reference.js";
import { dynamicResourceClient, type DynamicResourceClient } from "./resource-client.js";
import { RESTMapper } from "./rest-mapper.js";

/** Clients for kinds that are known only at run time. */
export class DynamicClient {
  readonly transport: Transport;
  readonly discovery: Discovery;
  readonly mapper: RESTMapper;

  constructor(transport: Transport) {
    checkTransport(transport, "new DynamicClient(await connect())");
    this.transport = transport;
    this.discovery = new Discovery(transport);
    this.mapper = new RESTMapper(this.discovery);
  }

  /**
   * Without a namespace: the client of a cluster-scoped resource, or one that lists and watches everywhere.
   * The namespace is ignored if the reference says that the resource is cluster-scoped.
   */
  resource(reference: ResourceReference, namespace?: string): DynamicResourceClient {
    return dynamicResourceClient(this.transport, reference, namespace);
  }

  /**
   * Applies manifests of any kinds, server-side: CRDs and namespaces first, then, once the CRDs are served, the
   * rest in order. Resolves to the objects in the order given. If any fails, the others are still applied, and
   * it rejects with an `ApplyError`. Otherwise it goes on to `wait` and then to `prune`, if asked.
   */
  applyAll(manifests: Iterable<unknown>, options: ApplyAllOptions = {}): Promise<ApplyResult> {
    return applyAll(this, manifests, options);
  }
}
