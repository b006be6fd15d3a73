import { once } from "node:events";
import type { RequestListener, ServerResponse } from "node:http";
import type { Server } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { type Clock, messageOf } from "../../runtime/index.js";
import { DEFAULT_WEBHOOK_ADDRESS, listenOn } from "../manager/endpoints.js";
import type { WebhookServerOptions } from "../manager/options.js";
import type { WatcherHost } from "../tls/certificate-watcher.js";
import { createTlsServer } from "../tls/server.js";

/** How long a stop waits for a connection that is open but has sent no request yet. */
const QUIET_MS = 1000;

export interface WebhookServer {
  readonly port: number | undefined;
  /** Takes no more connections, and lets the requests under way finish within the time given. */
  drain(clock: Clock, timeoutMs: number): Promise<void>;
}

export async function startWebhookServer(
  options: WebhookServerOptions,
  host: WatcherHost,
  listener: RequestListener,
): Promise<WebhookServer> {
  const sockets = new Set<Duplex>();
  /** Each connection's latest, which it may have finished. */
  const responses = new WeakMap<Duplex, ServerResponse>();
  const secured = new Set<Duplex>();
  let isDraining = false;

  const server = await createServer(options, host, (request, response) => {
    responses.set(request.socket, response);
    if (isDraining) closeAfter(response);
    listener(request, response);
  });
  server.on("connection", (socket: Duplex) => track(sockets, socket));
  server.on("secureConnection", (socket: Duplex) => track(secured, socket));
  await listenOn(server, options.address ?? DEFAULT_WEBHOOK_ADDRESS);

  const underWay = (): ServerResponse[] =>
    [...secured].flatMap((socket) => responses.get(socket) ?? []).filter((one) => !one.writableFinished);
  const destroy = (): void => sockets.forEach((socket) => socket.destroy());
  return {
    get port() {
      return (server.address() as AddressInfo | null)?.port;
    },
    async drain(clock, timeoutMs) {
      isDraining = true;
      underWay().forEach(closeAfter);
      const closed = once(server.close(), "close");
      const cancel = clock.after(timeoutMs, destroy);
      const quiet = setInterval(() => underWay().length > 0 || destroy(), QUIET_MS);
      if (timeoutMs === 0) destroy();
      await closed;
      cancel();
      clearInterval(quiet);
    },
  };
}

async function createServer(
  options: WebhookServerOptions,
  host: WatcherHost,
  listener: RequestListener,
): Promise<Server> {
  const { certDir = join(tmpdir(), "k8s-webhook-server", "serving-certs") } = options;
  try {
    return await createTlsServer({ ...options, certDir }, host, listener);
  } catch (cause) {
    throw new Error(`cannot serve webhooks without a certificate and its key: ${messageOf(cause)}`, {
      cause,
    });
  }
}

function track(sockets: Set<Duplex>, socket: Duplex): void {
  sockets.add(socket.once("close", () => sockets.delete(socket)));
}

function closeAfter(response: ServerResponse): void {
  if (!response.headersSent) response.setHeader("connection", "close");
}
