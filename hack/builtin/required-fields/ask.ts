// Asks a real server, for each required field in each place of each kind, whether it takes an object without it.
import { apiVersionOf } from "../../../src/core/api-version.js";
import { resourcePath } from "../../../src/runtime/client/paths.js";
import { type ApiRequest, connect, isApiError, type Transport } from "../../../src/runtime/public.js";
import { messageOf } from "../../../src/runtime/rest/errors.js";
import type { JsonObject } from "../../../src/core/json-values.js";
import { type LinkedSchema, linkSchema } from "../../../src/schema/linked-schema.js";
import { goTypeName } from "../../../src/schema/optional-on-write.js";
import {
  type BuiltinKind,
  builtinKinds,
  builtinSchema,
  servedPackages,
} from "../../../src/schema/builtin/snapshot.js";
import { startTestCluster } from "../../../src/testing/cluster/test-cluster.js";
import { type Place, placesIn, sampleOf, structAt } from "./places.js";
import { FORBIDDEN_PLACES, NAMES } from "./samples.js";
import type { KubernetesVersion } from "../../../src/schema/kubernetes-version.js";

export interface Verdict {
  kind: string;
  /** Of the struct, such as `spec.template.spec.containers`. */
  place: string;
  type: string;
  field: string;
  isList: boolean;
  isRequired: boolean;
  /** What the server put in the place of the field, if it took the object. */
  filled?: unknown;
}

interface Answer {
  object?: unknown;
  /** Each as its path and reason. */
  causes: string[];
  message?: string;
}

/** Any other code says nothing about the object. The server answers some omissions with a 500. */
const REFUSALS = [400, 422, 500];
const NAMESPACE = "default";
const EVERY_API = ["--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true"];
/** These fields are written through a subresource of an object that exists. */
const SUBRESOURCES = { status: "status", "spec.ephemeralContainers": "ephemeralcontainers" };

/** Throws if the server's answers leave any field in doubt. */
export async function askAboutRequiredFields(kubernetes: KubernetesVersion): Promise<Verdict[]> {
  const kinds = servedPackages(kubernetes)
    .flatMap((each) => builtinKinds(each, kubernetes))
    .filter(({ verbs }) => verbs?.includes("create") ?? true)
    // A Binding needs its pod.
    .toSorted((a, b) => Number(a.kind === "Binding") - Number(b.kind === "Binding"));
  const cluster = await startTestCluster({ kubernetes, apiServerFlags: EVERY_API });
  const transport = await connect({ kubeconfig: cluster.kubeconfig, onWarning: () => {} });
  try {
    const results: PromiseSettledResult<Verdict>[] = [];
    for (const kind of kinds) {
      const inquiry = new Inquiry(transport, kind, kubernetes);
      results.push(...(await inquiry.askAll()));
    }
    const doubts = results.flatMap((result) =>
      result.status === "rejected" ? [messageOf(result.reason)] : [],
    );
    if (doubts.length === 0)
      return results.map((result) => (result as PromiseFulfilledResult<Verdict>).value);
    throw new Error(`Mend hack/builtin/required-fields/samples.ts:\n${[...new Set(doubts)].join("\n")}`);
  } finally {
    await transport.close();
    await cluster.stop();
  }
}

/** The questions about one kind. */
class Inquiry {
  readonly #transport: Transport;
  readonly #kind: BuiltinKind;
  readonly #kubernetes: KubernetesVersion;
  readonly #shape: LinkedSchema;
  readonly #path: string;
  readonly #name: string;
  #stored: Promise<JsonObject> | undefined;

  constructor(transport: Transport, kind: BuiltinKind, kubernetes: KubernetesVersion) {
    this.#transport = transport;
    this.#kind = kind;
    this.#kubernetes = kubernetes;
    this.#shape = linkSchema(builtinSchema(kind.typeId, kubernetes));
    this.#path = resourcePath(kind, kind.scope === "Namespaced" ? NAMESPACE : undefined);
    // The versions of a kind share their objects.
    this.#name = NAMES[kind.kind] ?? kind.version;
  }

  async askAll(): Promise<PromiseSettledResult<Verdict>[]> {
    const places = placesIn(this.#shape).filter(
      ({ fields }) => !FORBIDDEN_PLACES.test(`${this.#kind.kind}.${fields.join(".")}`),
    );
    const questions = places.flatMap((place) =>
      place.struct.required!.map((field) => ({
        subresource: this.#subresourceFor([...place.fields, field].join(".")),
        place,
        field,
      })),
    );
    const askEach = (list: typeof questions): Promise<PromiseSettledResult<Verdict>[]> =>
      Promise.allSettled(list.map(({ place, field, subresource }) => this.#ask(place, field, subresource)));
    // Even a dry run cannot create what exists, so the creates come first.
    const created = await askEach(questions.filter(({ subresource }) => subresource === undefined));
    const updated = await askEach(questions.filter(({ subresource }) => subresource !== undefined));
    return [...created, ...updated];
  }

  #subresourceFor(path: string): string | undefined {
    const { subresources, methods = [] } = this.#kind;
    const served = [subresources.status && "status", ...methods.map(({ subresource }) => subresource)];
    return Object.entries(SUBRESOURCES).find(
      ([field, name]) => path.startsWith(`${field}.`) && served.includes(name),
    )?.[1];
  }

  async #ask({ fields, struct }: Place, field: string, subresource: string | undefined): Promise<Verdict> {
    const isList = struct.properties?.get(field)?.type === "array";
    const subject = {
      kind: this.#kind.kind,
      place: fields.join("."),
      type: goTypeName(struct),
      field,
      isList,
    };
    const without = this.#sample(fields);
    delete structAt(without, this.#shape, fields)![field];
    const { object, causes, message } = await this.#try(without, subresource);
    if (object !== undefined)
      return { ...subject, isRequired: false, filled: structAt(object, this.#shape, fields)?.[field] };
    if (causes.some((cause) => cause.endsWith(`.${field} FieldValueRequired`)))
      return { ...subject, isRequired: true };
    // Any other refusal counts only if it has a cause that the field's presence removes.
    const control = await this.#try(this.#sample(fields), subresource);
    if (causes.some((cause) => !control.causes.includes(cause))) return { ...subject, isRequired: true };
    throw new Error(`${subject.type} is refused with and without a field: ${message}`);
  }

  #sample(fields: readonly string[]): JsonObject {
    const sample = sampleOf(this.#shape, this.#kubernetes, fields) as JsonObject;
    const metadata = { ...(sample["metadata"] as object), ...(this.#name && { name: this.#name }) };
    return { ...sample, apiVersion: apiVersionOf(this.#kind), kind: this.#kind.kind, metadata };
  }

  async #try(sample: JsonObject, subresource: string | undefined): Promise<Answer> {
    const request = await this.#requestFor(sample, subresource);
    try {
      const { body } = await this.#transport.request({ ...request, query: { dryRun: "All" } });
      return { object: body, causes: [] };
    } catch (error) {
      if (!isApiError(error) || !REFUSALS.includes(error.code)) throw error;
      const causes = error.status.details?.causes?.map(({ field, reason }) => `${field} ${reason}`);
      return { causes: causes ?? [error.reason], message: error.message };
    }
  }

  async #requestFor(sample: JsonObject, subresource: string | undefined): Promise<ApiRequest> {
    if (subresource === undefined) return { method: "POST", path: this.#path, body: sample };
    const stored = await (this.#stored ??= this.#store());
    const part = subresource === "status" ? "status" : "spec";
    const value = { ...(stored[part] as object), ...(sample[part] as object) };
    // A patch, since the server's own controllers may have written to the object.
    return {
      method: "PATCH",
      path: `${this.#path}/${this.#name}/${subresource}`,
      headers: { "content-type": "application/json-patch+json" },
      body: [{ op: "add", path: `/${part}`, value }],
    };
  }

  async #store(): Promise<JsonObject> {
    return (await this.#transport.request({ method: "POST", path: this.#path, body: this.#sample([]) }))
      .body as JsonObject;
  }
}
