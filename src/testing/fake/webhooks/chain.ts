import { type AdmissionHook, handlersOf, type WebhookSource } from "../../../controller/index.js";
import { compareText, type KindDescriptor } from "../../../core/index.js";
import { messageOf } from "../../../runtime/index.js";
import { type ApiObject, fromWire, toWire } from "../objects.js";
import { notModelled, unclassified } from "../status.js";

type GroupKind = Pick<KindDescriptor, "group" | "kind">;

const isSameKind = (a: GroupKind, b: GroupKind): boolean => a.group === b.group && a.kind === b.kind;

/** The webhooks that a fake calls. Their handlers are looked up for each request, so later ones count too. */
export class WebhookChain {
  readonly #sources = new Set<WebhookSource>();

  add(source: WebhookSource): () => void {
    // Fails now, and not at the first write, if this is something else.
    handlersOf(source);
    this.#sources.add(source);
    return () => void this.#sources.delete(source);
  }

  /** Those of every version of the kind, by name, which is their order in a generated configuration. */
  matching(kind: GroupKind, phase: AdmissionHook["phase"], operation: string): AdmissionHook[] {
    return [...this.#sources]
      .flatMap((source) => handlersOf(source).admission)
      .filter((handler) => handler.phase === phase && isSameKind(handler.kind, kind))
      .filter(({ operations }) => operations.some((own) => own === operation))
      .sort((a, b) => compareText(a.name, b.name));
  }

  hubOf(kind: GroupKind): KindDescriptor | undefined {
    return [...this.#sources]
      .flatMap((source) => handlersOf(source).conversions)
      .find(({ hub }) => isSameKind(hub, kind))?.hub;
  }

  async convert(object: ApiObject, to: KindDescriptor): Promise<ApiObject> {
    const handlers = [...this.#sources].map(handlersOf).find((candidate) => candidate.converts(to));
    if (handlers === undefined) {
      throw notModelled(`the conversion webhook of ${to.kind}`, "give it your converters with useWebhooks");
    }
    try {
      const converted = fromWire(await handlers.convert(toWire(object), to.apiVersion)) as ApiObject;
      // An apply may have left these null, and the server drops that from a converter's answer.
      for (const key of ["labels", "annotations"] as const)
        if (!converted.metadata[key]) delete converted.metadata[key];
      return converted;
    } catch (error) {
      throw unclassified(
        `conversion webhook for ${object.apiVersion}, Kind=${object.kind} failed: ${messageOf(error)}`,
      );
    }
  }
}
