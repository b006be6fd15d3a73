import { checkOptions, isContainer, type KindDescriptor, parseJsonObject } from "../../core/index.js";
import { describeOperation } from "../rest/errors.js";
import type { ApiRequest, HttpMethod, Operation, Query, Transport } from "../rest/transport.js";
import type { RequestOptions } from "./options.js";
import { resourcePath } from "./paths.js";

/** One call, before it has a URL. */
export interface Call {
  verb: keyof typeof METHODS;
  /** Present, even if undefined, for calls on one object: a missing name must never address the collection. */
  name?: string | undefined;
  subresource?: string | undefined;
  query?: Query | undefined;
  body?: unknown;
  headers?: ApiRequest["headers"];
}

const METHODS = {
  get: "GET",
  list: "GET",
  watch: "GET",
  create: "POST",
  update: "PUT",
  patch: "PATCH",
  apply: "PATCH",
  delete: "DELETE",
  deleteCollection: "DELETE",
} as const satisfies Record<string, HttpMethod>;

/** Catches a `connect()` that was not awaited, which would otherwise fail obscurely at the first request. */
export function checkTransport(transport: Transport, usage: string): void {
  if (typeof (transport as Partial<Transport> | undefined)?.request === "function") return;
  throw new TypeError(`this needs a transport: ${usage}`);
}

/** The key under which a client shows its endpoint to helpers, also to those of another copy of the runtime. */
export const ENDPOINT: unique symbol = /* @__PURE__ */ Symbol.for("kgen.endpoint");

/** One kind in one namespace: turns calls into requests. */
export class Endpoint {
  declare readonly transport: Transport;
  declare readonly descriptor: KindDescriptor;
  declare readonly namespace: string | undefined;

  constructor(transport: Transport, descriptor: KindDescriptor, namespace: string | undefined) {
    checkTransport(transport, "clientFor(await connect(), kind)");
    if (namespace && descriptor.scope === "Cluster") {
      throw new Error(`${descriptor.kind} is cluster-scoped, so its client takes no namespace`);
    }
    this.transport = transport;
    this.descriptor = descriptor;
    this.namespace = namespace || undefined;
  }

  async send<Reply>(call: Call, options: RequestOptions): Promise<Reply> {
    const { body } = await this.transport.request(this.request(call, options));
    // Some gateways mislabel JSON as text, and some answer 200 with a page to sign in on.
    const reply = typeof body === "string" ? parseJsonObject(body) : body;
    const isAcknowledgement = METHODS[call.verb] !== "GET" && body === undefined;
    if (isAcknowledgement || isContainer(reply)) return reply as Reply;
    throw this.refusal(call, "the reply is not a JSON object; is this a Kubernetes API server?");
  }

  /** An error for a call that is not worth sending, worded like the server's refusals. */
  refusal(call: Pick<Call, "verb" | "name">, cause: string): Error {
    return new Error(`${describeOperation(this.#operation(call.verb, call.name))}: ${cause}`);
  }

  /** Every method that users call starts with this, so that no option is silently passed over. */
  checkOptions(method: string, options: unknown, known: readonly string[]): void {
    checkOptions(describeOperation(this.#operation(method)), options, known);
  }

  request(call: Call, { signal, timeoutMs, urgent }: RequestOptions): ApiRequest {
    const { verb, name, subresource, ...content } = call;
    const operation = { ...this.#operation(verb, name), subresource, namespace: this.namespace };
    return {
      method: METHODS[verb],
      path: this.#path(call),
      ...content,
      signal,
      timeoutMs,
      urgent,
      operation,
    };
  }

  #operation(verb: string, name?: string): Operation {
    const { plural: resource, group, version } = this.descriptor;
    return { verb, group, version, resource, name };
  }

  #path(call: Call): string {
    const spansNamespaces = this.descriptor.scope === "Namespaced" && this.namespace === undefined;
    if (spansNamespaces && call.verb !== "list" && call.verb !== "watch") {
      throw this.refusal(call, "needs a namespace; a client without one can only list and watch");
    }
    const name = "name" in call ? (call.name ?? "") : undefined;
    try {
      return resourcePath(this.descriptor, this.namespace, name, call.subresource);
    } catch (error) {
      throw this.refusal({ verb: call.verb }, (error as Error).message);
    }
  }
}
