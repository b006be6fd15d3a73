import type { Clock, Informer } from "../../runtime/index.js";
import type { Logger } from "../logger.js";
import { type Handlers, handlersOf } from "../webhook/handlers.js";
import { Refusal } from "../webhook/reviews.js";
import type { WebhookServer } from "../webhook/server.js";
import { Webhooks } from "../webhook/webhooks.js";
import { DEFAULT_WEBHOOK_ADDRESS, parseAddress } from "./endpoints.js";
import type { Metrics } from "./metrics.js";
import type { WebhookServerOptions } from "./options.js";

interface Host {
  readonly clock: Clock;
  readonly log: Logger;
  readonly metrics: Metrics;
}

/** A manager's webhooks, and their part in its start, its readiness and its stop. */
export class WebhookService {
  readonly webhooks: Webhooks;
  readonly handlers: Handlers;
  readonly #host: Host;
  readonly #options: WebhookServerOptions | undefined;
  #server: WebhookServer | undefined;

  constructor(host: Host, options: WebhookServerOptions | undefined) {
    if (options) parseAddress(options.address ?? DEFAULT_WEBHOOK_ADDRESS);
    this.#host = host;
    this.#options = options;
    this.webhooks = new Webhooks({ clock: host.clock, logger: host.log });
    this.handlers = handlersOf(this.webhooks);
    this.handlers.meterFor = (path) => host.metrics.webhookMeter(path);
  }

  get isWanted(): boolean {
    return Boolean(this.#options) && this.handlers.paths.length > 0;
  }

  get port(): number | undefined {
    return this.#server?.port;
  }

  /**
   * Listens and then syncs the caches, since a cache may need a conversion to list its objects. Admission waits
   * for the sync, so that no handler judges by an empty cache.
   */
  async start(syncCaches: () => Promise<void>): Promise<void> {
    const { handlers } = this;
    const synced = this.#listen().then(syncCaches);
    handlers.warmingUp = synced.then(
      () => (handlers.warmingUp = undefined),
      () => Promise.reject(new Refusal(503, "the manager stopped before its caches were synced")),
    );
    handlers.warmingUp.catch(() => {});
    await synced;
  }

  /** A Service sends nothing to a pod that is not ready, so readiness must not wait for such a cache. */
  isNeededBy({ name }: Informer): boolean {
    return this.handlers.conversions.some(({ hub }) =>
      name.split(" ").some((word) => word.startsWith(`${hub.plural}.${hub.group}/`)),
    );
  }

  async stop(timeoutMs: number): Promise<void> {
    await this.#server?.drain(this.#host.clock, timeoutMs);
  }

  async #listen(): Promise<void> {
    const { log, metrics } = this.#host;
    const { paths } = this.handlers;
    if (paths.length === 0) return;
    if (!this.#options)
      return void log.info("Opening no port for webhooks without the webhooks option", { paths });
    const { startWebhookServer } = await import("../webhook/server.js");
    this.#server = await startWebhookServer(
      this.#options,
      { log, metrics: metrics.registry },
      this.webhooks.listener,
    );
    log.info("Serving webhooks", { port: this.port, paths });
  }
}
