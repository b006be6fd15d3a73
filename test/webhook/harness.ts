import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { request, type RequestOptions } from "node:https";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import type { TLSSocket } from "node:tls";
import { jsonLogger, Webhooks, type WebhooksOptions } from "kgen/controller";
import { parseJson, stringifyJson } from "kgen/runtime";
import { onTestFinished } from "vitest";

export const MUTATE = "/mutate-farm-example-com-v1-manor";
export const VALIDATE = "/validate-farm-example-com-v1-manor";

export const manor = (spec: object = {}, metadata: object = {}) => ({
  apiVersion: "farm.example.com/v1",
  kind: "Manor",
  metadata: { name: "web", namespace: "prod", ...metadata },
  spec: { image: "nginx", ...spec },
});

export const admissionReview = (object: unknown, request: object = {}) => ({
  apiVersion: "admission.k8s.io/v1",
  kind: "AdmissionReview",
  request: { uid: "u1", operation: "CREATE", userInfo: { username: "ann" }, object, ...request },
});

export const conversionReview = (version: string, objects: unknown[]) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "ConversionReview",
  request: { uid: "u2", desiredAPIVersion: `farm.example.com/${version}`, objects },
});

export function recordingLogger() {
  const logs: Record<string, any>[] = [];
  return { logs, logger: jsonLogger({ write: (line) => logs.push(JSON.parse(line)) }) };
}

/** Handlers behind a plain HTTP server of the test's own. */
export async function listen(
  options: WebhooksOptions = {},
  before: (request: IncomingMessage) => Promise<unknown> = async () => {},
) {
  const { logs, logger } = recordingLogger();
  const webhooks = new Webhooks({ logger, ...options });
  const server = createServer(
    (request, response) => void before(request).then(() => webhooks.listener(request, response)),
  ).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const post = async (path: string, body: unknown, init: RequestInit = {}) => {
    const reply = await fetch(url + path, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: typeof body === "string" ? body : stringifyJson(body),
      ...init,
    });
    const text = await reply.text();
    const parsed = parseJson(text) as any;
    const { response } = parsed;
    const patchText = response?.patch && Buffer.from(response.patch, "base64").toString();
    return {
      code: reply.status,
      text,
      body: parsed,
      response,
      patchText,
      patch: patchText && JSON.parse(patchText),
    };
  };
  return { webhooks, logs, url, post };
}

/** One HTTPS request to loopback, on a new connection unless it is given an agent. */
export async function sendTls(options: RequestOptions, body?: object) {
  const headers = { "content-type": "application/json", ...(options.headers as object) };
  const sent = request({ host: "127.0.0.1", agent: false, ...options, headers });
  const [reply] = (await once(sent.end(body && stringifyJson(body)), "response")) as [IncomingMessage];
  const serial = (reply.socket as TLSSocket).getPeerCertificate().serialNumber;
  return { code: reply.statusCode, headers: reply.headers, serial, text: await readText(reply) };
}
