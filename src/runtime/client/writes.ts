import type { ObjectMeta } from "../../core/index.js";
import type { Call, Endpoint } from "./endpoint.js";
import { type ApplyOptions, type WriteOptions, writeQuery } from "./options.js";
import { withoutStringData } from "./string-data.js";

/** What the client needs to know of any object that it sends. */
export interface Body {
  readonly apiVersion?: string | undefined;
  readonly kind?: string | undefined;
  readonly metadata?: ObjectMeta | undefined;
}

/** The object and subresource that a write addresses. */
export type Target = Pick<Call, "name" | "subresource">;

const PATCH_TYPES: Readonly<Record<string, string>> = {
  merge: "application/merge-patch+json",
  json: "application/json-patch+json",
  strategic: "application/strategic-merge-patch+json",
};

export function withTypeMeta<T extends Body>(body: T, typeMeta: { apiVersion: string; kind: string }): T {
  return { ...body, apiVersion: body.apiVersion ?? typeMeta.apiVersion, kind: body.kind ?? typeMeta.kind };
}

/** A subresource's body must repeat the name in its URL. */
export function withName<T extends Body>(body: T, name: string): T {
  return { ...body, metadata: { ...body.metadata, name: body.metadata?.name ?? name } };
}

export function sendWrite<Reply>(endpoint: Endpoint, call: Call, options: WriteOptions): Promise<Reply> {
  const query = { ...writeQuery(options, endpoint.transport.fieldManager), ...call.query };
  return endpoint.send({ ...call, query }, options);
}

export async function sendPatch<Reply>(
  endpoint: Endpoint,
  target: Target,
  patch: object,
  options: WriteOptions,
): Promise<Reply> {
  const call = { verb: "patch", ...target } as const;
  const given = Object.entries(patch).filter(([, body]) => body !== undefined);
  const [type = "", body] = given[0] ?? [];
  if (given.length !== 1 || !Object.hasOwn(PATCH_TYPES, type)) {
    throw endpoint.refusal(call, "a patch is exactly one of { merge }, { json } and { strategic }");
  }
  return sendWrite(endpoint, { ...call, body, headers: { "content-type": PATCH_TYPES[type]! } }, options);
}

export async function sendApply<Reply>(
  endpoint: Endpoint,
  target: Target,
  body: Body,
  options: ApplyOptions,
): Promise<Reply> {
  const call = { verb: "apply", ...target } as const;
  if (body.metadata?.managedFields != null) {
    throw endpoint.refusal(
      call,
      "metadata.managedFields belongs to the server; apply only the fields you own, not an object you read",
    );
  }
  if (!(options.fieldManager ?? endpoint.transport.fieldManager)) {
    throw endpoint.refusal(call, "needs a fieldManager; give one to connect() or to this call");
  }
  const headers = { "content-type": "application/apply-patch+yaml" };
  return sendWrite(
    endpoint,
    { ...call, body: withoutStringData(body), headers, query: { force: options.force } },
    options,
  );
}
