// What the API server sends to a webhook, and the checks of its shape.
import {
  isObject,
  type JsonObject,
  type JsonPatchOperation,
  type KindDescriptor,
  type KubernetesObject,
  type Status,
} from "../../core/index.js";

export type AdmissionOperation = "CREATE" | "UPDATE" | "DELETE" | "CONNECT";

export interface UserInfo {
  readonly username: string;
  readonly uid?: string | undefined;
  readonly groups?: readonly string[] | undefined;
  readonly extra?: { readonly [key: string]: readonly string[] } | undefined;
}

type GroupVersion = { readonly group: string; readonly version: string };

/** The `request` of an `admission.k8s.io` AdmissionReview. */
export interface AdmissionRequest {
  readonly uid: string;
  readonly operation: AdmissionOperation;
  readonly kind: GroupVersion & { readonly kind: string };
  readonly resource: GroupVersion & { readonly resource: string };
  readonly subResource?: string | undefined;
  /** What the client sent, before the server converted it to the webhook's version. */
  readonly requestKind?: (GroupVersion & { readonly kind: string }) | undefined;
  readonly requestResource?: (GroupVersion & { readonly resource: string }) | undefined;
  readonly requestSubResource?: string | undefined;
  /** Absent while a name is yet to be generated. */
  readonly name?: string | undefined;
  readonly namespace?: string | undefined;
  readonly userInfo: UserInfo;
  readonly object?: unknown;
  readonly oldObject?: unknown;
  readonly dryRun?: boolean | undefined;
  /** The CreateOptions, UpdateOptions or DeleteOptions. */
  readonly options?: unknown;
}

export interface AdmissionResponse<Patch = JsonPatchOperation[]> {
  allowed: boolean;
  status?: Status;
  warnings?: string[];
  patch?: Patch;
}

export interface ConversionRequest {
  readonly uid: string;
  readonly desiredAPIVersion: string;
  readonly objects: readonly KubernetesObject[];
}

/** A request that no handler sees. It is answered with this HTTP status. */
export class Refusal extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

export interface Review<Request> {
  readonly apiVersion: string;
  readonly kind: string;
  readonly request: Request;
}

const OBJECTS_OF: ReadonlyMap<unknown, readonly string[]> = new Map([
  ["CREATE", ["object"]],
  ["UPDATE", ["object", "oldObject"]],
  ["DELETE", ["oldObject"]],
  ["CONNECT", []],
]);

export function admissionReviewOf(body: unknown, served: KindDescriptor): Review<AdmissionRequest> {
  const review = reviewOf(body, "admission.k8s.io", "AdmissionReview");
  const { operation } = review.request;
  const fields = OBJECTS_OF.get(operation);
  if (fields === undefined) throw new Refusal(400, `request.operation is unknown: ${brief(operation)}`);
  for (const field of fields) {
    const { apiVersion, kind } = objectOf(review.request[field], `request.${field}`);
    if (apiVersion === served.apiVersion && kind === served.kind) continue;
    throw new Refusal(
      400,
      `this path takes ${served.apiVersion} ${served.kind}, but request.${field} is ${brief(`${apiVersion} ${kind}`)}; ` +
        "check the rules of the webhook configuration",
    );
  }
  return review as unknown as Review<AdmissionRequest>;
}

export function conversionReviewOf(body: unknown): Review<ConversionRequest> {
  const review = reviewOf(body, "apiextensions.k8s.io", "ConversionReview");
  const { desiredAPIVersion, objects } = review.request;
  if (typeof desiredAPIVersion !== "string") throw new Refusal(400, "request.desiredAPIVersion is missing");
  if (!Array.isArray(objects)) throw new Refusal(400, "request.objects is not a list");
  objects.forEach((object, index) => objectOf(object, `request.objects[${index}]`));
  return review as unknown as Review<ConversionRequest>;
}

function reviewOf(body: unknown, group: string, kind: string): Review<JsonObject> {
  if (!isObject(body)) throw new Refusal(400, "the body is not a JSON object");
  const { apiVersion, request } = body;
  if (body["kind"] !== kind || (apiVersion !== `${group}/v1` && apiVersion !== `${group}/v1beta1`)) {
    const found = `kind ${brief(body["kind"])} and apiVersion ${brief(apiVersion)}`;
    throw new Refusal(400, `this path takes ${group}/v1 ${kind}, but the body has ${found}`);
  }
  if (!isObject(request)) throw new Refusal(400, `the ${kind} has no request`);
  if (typeof request["uid"] !== "string") throw new Refusal(400, "request.uid is missing");
  return body as unknown as Review<JsonObject>;
}

function objectOf(value: unknown, place: string): KubernetesObject {
  if (isObject(value) && typeof value["apiVersion"] === "string" && typeof value["kind"] === "string") {
    return value as unknown as KubernetesObject;
  }
  throw new Refusal(400, `${place} is not an object with an apiVersion and a kind`);
}

function brief(value: unknown): string {
  return typeof value === "string" ? JSON.stringify(value.slice(0, 100)) : "(none)";
}
