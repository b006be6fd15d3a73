import { sleep, systemClock } from "../clock.js";
import { isContainer, type ObjectList, type Scale, type StoredObject } from "../../core/index.js";
import { isConflict } from "../rest/errors.js";
import { ENDPOINT, type Endpoint } from "./endpoint.js";
import { interruptible } from "./interruptible.js";
import {
  APPLY_OPTIONS,
  DELETE_OPTIONS,
  GET_OPTIONS,
  LIST_OPTIONS,
  MODIFY_OPTIONS,
  PATCH_OPTIONS,
  REQUEST_OPTIONS,
  SELECTORS,
  WATCH_OPTIONS,
  WRITE_OPTIONS,
} from "./option-names.js";
import {
  type ApplyOptions,
  type DeleteCollectionOptions,
  type DeleteOptions,
  deleteBody,
  type GetOptions,
  type ListOptions,
  listQuery,
  type ModifyOptions,
  type PatchOptions,
  type RequestOptions,
  selectorQuery,
  type WatchOptions,
  type WriteOptions,
} from "./options.js";
import { applyScale, asScale, withReplicas } from "./scale.js";
import type { WatchEvent } from "./verbs.js";
import { watchEvents } from "./watch.js";
import { type Body, sendApply, sendPatch, sendWrite, withName, withTypeMeta } from "./writes.js";

const PAGE_SIZE = 500;
const MODIFY_ATTEMPTS = 20;

type UntypedEdit = (object: StoredObject) => unknown;

/** The one implementation behind every client. `AllVerbs` gives it a kind's types and documents it. */
export class GenericClient {
  readonly #endpoint: Endpoint;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  get [ENDPOINT](): Endpoint {
    return this.#endpoint;
  }

  async create(object: Body, options: WriteOptions = {}): Promise<StoredObject> {
    this.#check("create", options, WRITE_OPTIONS);
    if (object.metadata?.resourceVersion) {
      throw this.#endpoint.refusal(
        { verb: "create", name: object.metadata.name },
        "metadata.resourceVersion belongs to the server; leave it out to create a copy, or use update",
      );
    }
    return sendWrite(this.#endpoint, { verb: "create", body: this.#complete(object) }, options);
  }

  async get(name: string, options: GetOptions = {}): Promise<StoredObject> {
    this.#check("get", options, GET_OPTIONS);
    return this.#endpoint.send(
      { verb: "get", name, query: { resourceVersion: options.resourceVersion } },
      options,
    );
  }

  async list(options: ListOptions = {}): Promise<ObjectList<StoredObject>> {
    this.#check("list", options, LIST_OPTIONS);
    const call = { verb: "list", query: listQuery(options) } as const;
    const list = await this.#endpoint.send<ObjectList<StoredObject>>(call, options);
    const { apiVersion, kind } = this.#endpoint.descriptor;
    list.metadata ??= { resourceVersion: "" };
    // Built-in kinds leave these out of list items, and some aggregated servers send null for no items.
    for (const item of (list.items ??= [])) {
      item.apiVersion ??= apiVersion;
      item.kind ??= kind;
    }
    return list;
  }

  async *listAll(options: ListOptions = {}): AsyncGenerator<StoredObject, void, undefined> {
    this.#check("listAll", options, LIST_OPTIONS);
    let token = options.continue;
    do {
      const page = await this.list({ ...options, limit: options.limit ?? PAGE_SIZE, continue: token });
      for (const item of page.items) {
        options.signal?.throwIfAborted();
        yield item;
      }
      token = page.metadata.continue;
    } while (token);
  }

  watch(options: WatchOptions = {}): AsyncGenerator<WatchEvent<StoredObject>, void, undefined> {
    return interruptible(options?.signal, (signal) => {
      this.#check("watch", options, WATCH_OPTIONS);
      return watchEvents(this.#endpoint, { ...options, signal });
    });
  }

  update(object: Body, options: WriteOptions = {}): Promise<StoredObject> {
    return this.#replace(object, undefined, options);
  }

  updateStatus(object: Body, options: WriteOptions = {}): Promise<StoredObject> {
    return this.#replace(object, "status", options);
  }

  modify(name: string, edit: UntypedEdit, options: ModifyOptions = {}): Promise<StoredObject> {
    return this.#modify(name, edit, undefined, options);
  }

  modifyStatus(name: string, edit: UntypedEdit, options: ModifyOptions = {}): Promise<StoredObject> {
    return this.#modify(name, edit, "status", options);
  }

  async patch(name: string, patch: object, options: PatchOptions = {}): Promise<StoredObject> {
    this.#check("patch", options, PATCH_OPTIONS);
    return sendPatch(this.#endpoint, { name, subresource: options.subresource }, patch, options);
  }

  apply(object: Body, options: ApplyOptions = {}): Promise<StoredObject> {
    return this.#apply(object, undefined, options);
  }

  applyStatus(object: Body, options: ApplyOptions = {}): Promise<StoredObject> {
    return this.#apply(object, "status", options);
  }

  async delete(name: string, options: DeleteOptions = {}): Promise<StoredObject | undefined> {
    this.#check("delete", options, DELETE_OPTIONS);
    const call = { verb: "delete", name, body: deleteBody(options) } as const;
    const reply = await this.#endpoint.send<StoredObject | undefined>(call, options);
    return isHeld(reply) ? reply : undefined;
  }

  async deleteCollection(options: DeleteCollectionOptions = {}): Promise<void> {
    const verb = "deleteCollection";
    this.#check(verb, options, [...SELECTORS, ...DELETE_OPTIONS]);
    const query = selectorQuery(options);
    for (const selector of SELECTORS) {
      // The server takes blanks and commas alone for no selector too.
      if (selector in options && /^[\s,]*$/.test(String(query[selector] ?? ""))) {
        throw this.#endpoint.refusal(
          { verb },
          `${selector} is empty or undefined; to delete without it, leave the key out`,
        );
      }
    }
    await this.#endpoint.send({ verb, query, body: deleteBody(options) }, options);
  }

  async getScale(name: string, options: RequestOptions = {}): Promise<Scale> {
    this.#check("getScale", options, REQUEST_OPTIONS);
    return withReplicas(await this.#endpoint.send({ verb: "get", name, subresource: "scale" }, options));
  }

  async updateScale(name: string, scale: Body, options: WriteOptions = {}): Promise<Scale> {
    this.#check("updateScale", options, WRITE_OPTIONS);
    const call = { verb: "update", name, subresource: "scale", body: asScale(scale, name) } as const;
    return withReplicas(await sendWrite(this.#endpoint, call, options));
  }

  async applyScale(name: string, scale: Body, options: ApplyOptions = {}): Promise<Scale> {
    this.#check("applyScale", options, APPLY_OPTIONS);
    return withReplicas(await applyScale(this.#endpoint, name, asScale(scale, name), options));
  }

  #check(method: string, options: unknown, known: readonly string[]): void {
    this.#endpoint.checkOptions(method, options, known);
  }

  #complete(object: Body): Body {
    return withTypeMeta(object, this.#endpoint.descriptor);
  }

  async #apply(object: Body, subresource: string | undefined, options: ApplyOptions): Promise<StoredObject> {
    this.#check("apply", options, APPLY_OPTIONS);
    return sendApply(
      this.#endpoint,
      { name: object.metadata?.name, subresource },
      this.#complete(object),
      options,
    );
  }

  async #replace(
    object: Body,
    subresource: string | undefined,
    options: WriteOptions,
  ): Promise<StoredObject> {
    this.#check("update", options, WRITE_OPTIONS);
    const call = { verb: "update", name: object.metadata?.name, subresource } as const;
    if (!this.#endpoint.descriptor.builtin && !object.metadata?.resourceVersion) {
      throw this.#endpoint.refusal(
        call,
        "needs metadata.resourceVersion; start from the object you read, or use modify, patch or apply",
      );
    }
    return sendWrite(this.#endpoint, { ...call, body: this.#complete(object) }, options);
  }

  async #modify(
    name: string,
    edit: UntypedEdit,
    subresource: string | undefined,
    options: ModifyOptions,
  ): Promise<StoredObject> {
    this.#check("modify", options, MODIFY_OPTIONS);
    for (let attempt = 1; ; attempt++) {
      const current = await this.#endpoint.send<StoredObject>({ verb: "get", name }, options);
      const { resourceVersion } = current.metadata;
      const returned = await edit(current);
      const edited: Body = isContainer(returned) ? returned : current;
      if (!edited.metadata) {
        throw this.#endpoint.refusal(
          { verb: "update", name },
          "modify's callback returned an object without metadata",
        );
      }
      // Whatever the callback did, the write is conditional on what it was shown.
      const body = this.#complete(
        withName({ ...edited, metadata: { ...edited.metadata, resourceVersion } }, name),
      );
      try {
        return await sendWrite(this.#endpoint, { verb: "update", name, subresource, body }, options);
      } catch (error) {
        if (!isConflict(error) || attempt >= (options.attempts ?? MODIFY_ATTEMPTS)) throw error;
      }
      // Full jitter, or writers that collided once would collide again.
      await sleep(systemClock, Math.random() * Math.min(10 * 2 ** attempt, 1000), options.signal);
    }
  }
}

/** Some built-in kinds answer a delete with the object even though it is gone. */
function isHeld(reply: Partial<StoredObject> | undefined): boolean {
  const metadata = reply?.metadata;
  if (!metadata?.deletionTimestamp) return false;
  return Boolean(metadata.finalizers?.length) || metadata.deletionGracePeriodSeconds !== 0;
}
