import { isApiError } from "../../../runtime/index.js";
import type { Backend } from "../call.js";
import type { Storage } from "../storage.js";
import { type Address, type Controller, ControllerClient } from "./controller.js";
import { CrdController } from "./crd-controller.js";
import { GarbageCollector } from "./garbage-collector.js";
import { NamespaceController } from "./namespace-controller.js";

type Task = Address & { controller: Controller };

const ACCOUNTS = "system:serviceaccount:kube-system";

/** Runs the controllers until they have nothing left to do, so that a test need not wait for them. */
export class Controllers {
  readonly #storage: Storage;
  readonly #stopped = new AbortController();
  readonly #waiting = new Map<string, Task>();
  readonly #refused = new Map<string, Task>();
  #isRunning = false;

  constructor(backend: Backend, collectsGarbage: boolean) {
    const client = (manager: string, user: string): ControllerClient =>
      new ControllerClient(backend, this.#stopped.signal, manager, user);
    const controllers: Controller[] = [
      new CrdController(backend, client("kube-apiserver", "system:apiserver")),
    ];
    if (collectsGarbage) {
      const manager = "kube-controller-manager";
      controllers.push(
        new GarbageCollector(backend, client(manager, `${ACCOUNTS}:generic-garbage-collector`)),
        new NamespaceController(backend, client(manager, `${ACCOUNTS}:namespace-controller`)),
      );
    }
    this.#storage = backend.storage;
    this.#storage.subscribe((change) => {
      for (const [index, controller] of controllers.entries()) {
        for (const { collection, key } of controller.affectedBy(change))
          this.#waiting.set(`${index} ${collection} ${key}`, { controller, collection, key });
      }
    });
  }

  /** A real controller retries after a delay. Here the next write is the cue, so no timer is needed. */
  afterWrite(): Promise<void> {
    if (!this.#isRunning) for (const [id, task] of this.#refused) this.#waiting.set(id, task);
    return this.catchUp();
  }

  /** Does not wait for a run that is under way, which may itself be waiting for the caller, in a webhook. */
  async catchUp(): Promise<void> {
    if (this.#isRunning) return;
    this.#isRunning = true;
    try {
      // A Map's iterator also reaches the entries that are added on the way.
      for (const [id, task] of this.#waiting) {
        if (this.#stopped.signal.aborted) return;
        this.#waiting.delete(id);
        this.#refused.delete(id);
        await this.#run(id, task);
      }
    } finally {
      this.#isRunning = false;
    }
  }

  stop(): void {
    this.#stopped.abort();
  }

  async #run(id: string, task: Task): Promise<void> {
    const object = this.#storage.get(task.collection, task.key);
    try {
      if (object !== undefined) await task.controller.reconcile(task.collection, object);
    } catch (error) {
      if (isApiError(error)) this.#refused.set(id, task);
      else if (!this.#stopped.signal.aborted) throw error;
    }
  }
}
