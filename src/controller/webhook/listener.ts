import type { IncomingMessage, ServerResponse } from "node:http";
import { type Clock, messageOf } from "../../runtime/index.js";
import {
  CONVERT_PATH,
  type KubernetesObject,
  parseJsonObject,
  type Status,
  stringifyJson,
} from "../../core/index.js";
import type { AdmissionHook } from "./admission.js";
import { Deadline, timeoutMsOf } from "./deadline.js";
import { failure, isBug } from "./denials.js";
import type { Handlers } from "./handlers.js";
import { admissionReviewOf, conversionReviewOf, Refusal, type Review } from "./reviews.js";

const MIB = 1024 * 1024;
/** controller-runtime's: two objects of the 3 MiB that the API server takes, and room for the rest. */
const LARGEST_ADMISSION_REVIEW = 7 * MIB;
/** It holds a whole list. */
const LARGEST_CONVERSION_REVIEW = 256 * MIB;

/** Answers one HTTP request. Never rejects. */
export async function serve(
  handlers: Handlers,
  clock: Clock,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { url = "/" } = request;
  const mark = url.indexOf("?");
  const path = mark < 0 ? url : url.slice(0, mark);
  const meter = handlers.meterAt(path);
  const startedAt = performance.now();
  const deadline = new Deadline(clock, timeoutMsOf(url), response);
  meter?.begin();
  try {
    checkHead(request, handlers, path);
    const hook = handlers.hookAt(path);
    const limit = hook ? LARGEST_ADMISSION_REVIEW : LARGEST_CONVERSION_REVIEW;
    const body = parseJsonObject(await deadline.race(readBody(request, limit)));
    send(
      response,
      200,
      await (hook ? admit(handlers, hook, body, deadline) : convert(handlers, body, deadline)),
    );
  } catch (error) {
    const code = error instanceof Refusal ? error.code : 500;
    handlers.log.warn("A webhook request was not answered", { webhook: path, code, error });
    // The rest of the body is discarded, since a client that is cut off while it sends never reads the answer.
    request.resume();
    if (code === 405) response.setHeader("allow", "POST");
    send(response, code, JSON.stringify(failure(code, "", messageOf(error))));
  } finally {
    deadline.cancel();
    meter?.end(response.statusCode, (performance.now() - startedAt) / 1000);
  }
}

function checkHead(request: IncomingMessage, handlers: Handlers, path: string): void {
  if (!handlers.serves(path)) {
    throw new Refusal(404, `no webhook is at ${path}; the paths are: ${handlers.paths.join(", ") || "none"}`);
  }
  if (request.method !== "POST") throw new Refusal(405, `a webhook takes POST, not ${request.method}`);
  const type = request.headers["content-type"] ?? "";
  if (!/^application\/json\s*(;|$)/i.test(type)) {
    throw new Refusal(415, `a webhook takes application/json, not ${JSON.stringify(type)}`);
  }
  if (request.readableEnded) {
    throw new Refusal(500, "the body has been read already; put the webhooks before any body parser");
  }
}

function readBody(request: IncomingMessage, limit: number): Promise<string> {
  return new Promise((resolve, reject) => {
    const refuse = (): void => reject(new Refusal(413, `the body is larger than ${limit / MIB} MiB`));
    if (Number(request.headers["content-length"]) > limit) return refuse();
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limit) chunks.push(chunk);
      else if (size - chunk.length <= limit) refuse();
    });
    request.on("end", () => resolve((chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks)).toString()));
  });
}

async function admit(
  handlers: Handlers,
  hook: AdmissionHook,
  body: unknown,
  deadline: Deadline,
): Promise<string> {
  const review = admissionReviewOf(body, hook.kind);
  if (handlers.warmingUp) await deadline.race(handlers.warmingUp);
  const { patch, ...decision } = await deadline.race(hook.decide(review.request, deadline));
  if (patch === undefined) return reply(review, decision);
  return reply(review, { ...decision, patchType: "JSONPatch", patch: Buffer.from(patch).toString("base64") });
}

async function convert(handlers: Handlers, body: unknown, deadline: Deadline): Promise<string> {
  const review = conversionReviewOf(body);
  const { objects, desiredAPIVersion, uid } = review.request;
  const context = { signal: deadline.signal };
  try {
    const convertedObjects: KubernetesObject[] = [];
    for (const object of objects) {
      const conversion = handlers.conversionOf(object);
      convertedObjects.push(await deadline.race(conversion.convert(object, desiredAPIVersion, context)));
    }
    return reply(review, { result: { status: "Success" }, convertedObjects });
  } catch (error) {
    if (error instanceof Refusal) throw error;
    if (isBug((error as Error).cause)) handlers.meterAt(CONVERT_PATH)?.panic();
    handlers.log.error("A conversion failed", { requestID: uid, error });
    return reply(review, { result: { status: "Failure", message: messageOf(error) } satisfies Status });
  }
}

function reply({ apiVersion, kind, request }: Review<{ uid: string }>, response: object): string {
  return stringifyJson({ apiVersion, kind, response: { uid: request.uid, ...response } });
}

function send(response: ServerResponse, code: number, body: string): void {
  if (response.headersSent) return;
  const headers = { "content-type": "application/json", "content-length": Buffer.byteLength(body) };
  response.writeHead(code, headers).end(body);
}
