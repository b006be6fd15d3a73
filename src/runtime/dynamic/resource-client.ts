import { Endpoint, type Call } from "../client/endpoint.js";
import { GenericClient } from "../client/generic-client.js";
import { GET_OPTIONS, LIST_OPTIONS } from "../client/option-names.js";
import { listQuery, type GetOptions, type ListOptions, type RequestOptions } from "../client/options.js";
import { withoutStringData } from "../client/string-data.js";
import type { AllVerbs } from "../client/verbs.js";
import type { Body } from "../client/writes.js";
import type { ObjectList, StoredObject } from "../../core/index.js";
import type { Transport } from "../rest/transport.js";
import { podConnections, type PodConnections } from "../streams/connections.js";
import { descriptorFor, lookUp, type DynamicDescriptor, type ResourceReference } from "./reference.js";
import { ACCEPT_TABLE, type Table, type TableOptions } from "./table.js";
import type { UnstructuredTypes } from "./unstructured.js";

/** Every verb of a typed client, and a pod's connections, on `Unstructured` objects. The server refuses those that the kind lacks. */
export interface DynamicResourceClient extends AllVerbs<UnstructuredTypes>, PodConnections {
  /** One object as a row under its kind's printer columns. */
  getTable(name: string, options?: GetOptions & TableOptions): Promise<Table>;
  /** Like `list`, as rows under the kind's printer columns. */
  listTable(options?: ListOptions & TableOptions): Promise<Table>;
}

export function dynamicResourceClient(
  transport: Transport,
  reference: ResourceReference,
  namespace: string | undefined,
): DynamicResourceClient {
  const descriptor = descriptorFor(reference, namespace ? "Namespaced" : "Cluster");
  const endpoint = new DynamicEndpoint(
    transport,
    descriptor,
    descriptor.scope === "Cluster" ? undefined : namespace,
  );
  const connections = podConnections(transport, descriptor, endpoint.namespace);
  return Object.assign(new TableClient(endpoint), connections) as unknown as DynamicResourceClient;
}

/** Finds out the kind when it needs it: from a list's own kind, or else from discovery. */
class DynamicEndpoint extends Endpoint {
  declare readonly descriptor: DynamicDescriptor;

  override async send<Reply>(call: Call, options: RequestOptions): Promise<Reply> {
    const reply = await super.send<Reply>(await this.#withKind(call, options), options);
    const listKind =
      call.verb === "list" ? (reply as Partial<ObjectList<StoredObject>> | undefined)?.kind : "";
    if (listKind?.endsWith("List") && !(reply as ObjectList<StoredObject>).items?.[0]?.kind) {
      this.descriptor.kind ||= listKind.slice(0, -"List".length);
    }
    return reply;
  }

  async #withKind(call: Call, options: RequestOptions): Promise<Call> {
    const body = call.body as Body | undefined;
    if (call.verb === "patch" || body?.kind !== "") return call;
    this.descriptor.kind ||= (await lookUp(this.transport, this.descriptor, options))?.kind ?? "";
    const complete = { ...body, kind: this.descriptor.kind };
    return { ...call, body: call.verb === "apply" ? withoutStringData(complete) : complete };
  }
}

class TableClient extends GenericClient {
  readonly #endpoint: Endpoint;

  constructor(endpoint: Endpoint) {
    super(endpoint);
    this.#endpoint = endpoint;
  }

  async getTable(name: string, options: GetOptions & TableOptions = {}): Promise<Table> {
    this.#endpoint.checkOptions("getTable", options, ["includeObject", ...GET_OPTIONS]);
    return this.#table({ verb: "get", name, query: { resourceVersion: options.resourceVersion } }, options);
  }

  async listTable(options: ListOptions & TableOptions = {}): Promise<Table> {
    this.#endpoint.checkOptions("listTable", options, ["includeObject", ...LIST_OPTIONS]);
    return this.#table({ verb: "list", query: listQuery(options) }, options);
  }

  async #table(call: Call, options: RequestOptions & TableOptions): Promise<Table> {
    const query = { ...call.query, includeObject: options.includeObject };
    const headers = { accept: ACCEPT_TABLE };
    const table = await this.#endpoint.send<Table & Body>({ ...call, query, headers }, options);
    if (table.kind !== "Table") throw this.#endpoint.refusal(call, "the server does not answer with a table");
    table.rows ??= [];
    return table;
  }
}
