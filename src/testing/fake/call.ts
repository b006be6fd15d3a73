import type { ApiSocket, Clock } from "../../runtime/index.js";
import type { TestUser } from "../cluster/options.js";
import type { Catalog } from "./catalog.js";
import type { Ongoing } from "./feed.js";
import type { ApiObject } from "./objects.js";
import type { Kubelet } from "./pods/kubelet.js";
import type { RecordedRequest } from "./request.js";
import type { Resource } from "./resource.js";
import { failure, notFound } from "./status.js";
import { keyOf, type Storage } from "./storage.js";
import type { WebhookChain } from "./webhooks/chain.js";
import type { KubernetesVersion } from "../../schema/index.js";

/** What all the requests to one fake share. */
export interface Backend {
  readonly kubernetes: KubernetesVersion;
  readonly storage: Storage;
  readonly catalog: Catalog;
  readonly webhooks: WebhookChain;
  readonly kubelet: Kubelet;
  readonly clock: Clock;
  readonly requireNamespaces: boolean;
  readonly ignoreCelRules: boolean;
}

/** Who is waiting for an answer. */
export interface Caller {
  readonly user: TestUser;
  readonly signal?: AbortSignal | undefined;
}

/** A request for a resource that the fake serves. */
export interface Call extends Backend, Caller {
  readonly resource: Resource;
  readonly namespace: string | undefined;
  /** Empty for a collection. */
  readonly name: string;
  readonly subresource: string | undefined;
  readonly query: RecordedRequest["query"];
  readonly contentType: string;
  /** The call's own copy. */
  readonly body: unknown;
  readonly warnings: string[];
}

export interface WholeReply {
  /** Default: 200. */
  code?: number;
  body: unknown;
  contentType?: string;
}

/** A watch, or a log that is followed. */
export interface StreamedReply {
  code?: number;
  contentType?: string;
  feed: Ongoing;
  text: AsyncIterable<string>;
}

export interface UpgradedReply {
  code: 101;
  feed: Ongoing;
  socket: ApiSocket;
}

export type Reply = WholeReply | StreamedReply | UpgradedReply;

/** In the version in which it is stored. */
export function findStored({ storage, resource, namespace, name }: Call): ApiObject | undefined {
  return storage.get(resource.collection, keyOf({ namespace, name }));
}

export function getStored(call: Call): ApiObject {
  const stored = findStored(call);
  if (stored === undefined) throw notFound(call.resource.descriptor, call.name);
  return stored;
}

/** Stands for the server's request timeout. */
const MOST_ATTEMPTS = 1000;
const OVERTAKEN = new Error("the object changed during the request");

/** Call this just before a write, with no wait between. A webhook may have given another request its turn. */
export function checkUndisturbed(call: Call, stored: ApiObject | undefined): void {
  call.signal?.throwIfAborted();
  if (findStored(call) !== stored) throw OVERTAKEN;
}

/** Starts again with the newest object whenever `checkUndisturbed` fails, as the server does. */
export async function untilUndisturbed<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (let attempts = 0; attempts < MOST_ATTEMPTS; attempts++) {
    try {
      return await attempt();
    } catch (error) {
      if (error !== OVERTAKEN) throw error;
    }
  }
  throw failure(
    504,
    `Timeout: the object changed during each of ${MOST_ATTEMPTS} attempts; does a webhook write to it?`,
  );
}

/** Each text once, however often the request starts again. */
export function warn({ warnings }: Call, texts: readonly string[]): void {
  for (const text of texts) if (!warnings.includes(text)) warnings.push(text);
}

export function isDryRun({ query }: Call): boolean {
  return query["dryRun"] !== undefined;
}
