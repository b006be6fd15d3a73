import type { IncomingMessage, ServerResponse } from "node:http";
import { type Clock, systemClock } from "../../runtime/index.js";
import {
  type DeepReadonly,
  type KindDescriptor,
  type KindTypes,
  type KubernetesObject,
  mutatePath,
  validatePath,
} from "../../core/index.js";
import { jsonLogger, type Logger } from "../logger.js";
import type { AdmissionHandler, AdmissionPhase } from "./admission.js";
import type { Converters } from "./conversion.js";
import { attachHandlers, Handlers } from "./handlers.js";
import { serve } from "./listener.js";
import type { AdmissionOperation } from "./reviews.js";
import type { ConversionBuilder, WebhookBuilder, WebhookOptions, WebhookRegistry } from "./types.js";

export interface WebhooksOptions {
  /** Default: `jsonLogger()`. */
  logger?: Logger | undefined;
  /** Default: the system's. */
  clock?: Clock | undefined;
}

/**
 * Admission and conversion handlers, with no server. A manager has its own, as `manager.webhooks`.
 *
 * @example
 * const webhooks = new Webhooks();
 * webhooks.webhook(Manor).default((manor) => { manor.spec.expose ??= "ClusterIP"; });
 * https.createServer({ cert, key }, webhooks.listener).listen(9443);
 */
export class Webhooks implements WebhookRegistry {
  /** Answers the API server's reviews, in a `node:https` server or anything that takes such a listener. */
  readonly listener: (request: IncomingMessage, response: ServerResponse) => void;
  readonly #handlers: Handlers;

  constructor({ clock = systemClock, logger = jsonLogger({ clock }) }: WebhooksOptions = {}) {
    this.#handlers = new Handlers(logger);
    this.listener = (request, response) => void serve(this.#handlers, clock, request, response);
    attachHandlers(this, this.#handlers);
  }

  webhook<T extends KindTypes>(kind: KindDescriptor<T>, options: WebhookOptions = {}): WebhookBuilder<T> {
    checkKind(kind, "webhook");
    const { reviewFinalizerRemoval = false } = options;
    const paths = {
      mutating: options.mutatePath ?? mutatePath(kind),
      validating: options.validatePath ?? validatePath(kind),
    };
    const adder =
      (phase: AdmissionPhase, ...operations: AdmissionOperation[]) =>
      (handler: AdmissionHandler): object => {
        if (typeof handler !== "function") throw new TypeError(`a ${phase} webhook needs a function`);
        this.#handlers
          .hookFor(phase, kind, paths[phase])
          .add(operations, { handler, reviewFinalizerRemoval });
        return builder;
      };
    const builder = {
      default: adder("mutating", "CREATE", "UPDATE"),
      validate: adder("validating", "CREATE", "UPDATE"),
      validateDelete: adder("validating", "DELETE"),
    };
    return builder as unknown as WebhookBuilder<T>;
  }

  conversion<Hub extends KindTypes>(hub: KindDescriptor<Hub>): ConversionBuilder<Hub> {
    checkKind(hub, "conversion");
    const conversion = this.#handlers.conversionFor(hub);
    const builder = {
      spoke: (kind: KindDescriptor, converters: Converters): object => {
        checkKind(kind, "spoke");
        conversion.addSpoke(kind, converters);
        return builder;
      },
    };
    return builder as unknown as ConversionBuilder<Hub>;
  }

  /** Converts an object as the API server would have it converted. */
  async convert<To extends KindTypes>(
    object: DeepReadonly<KubernetesObject>,
    to: KindDescriptor<To>,
  ): Promise<To["object"]> {
    return this.#handlers.convert(object as KubernetesObject, to.apiVersion);
  }
}

function checkKind(kind: KindDescriptor, method: string): void {
  if (typeof kind?.apiVersion === "string" && typeof kind.group === "string") return;
  throw new TypeError(`${method}() takes a generated kind, such as Manor`);
}
