import type { AddressInfo, Server } from "node:net";
import type { Endpoint } from "../client/endpoint.js";
import { REQUEST_OPTIONS } from "../client/option-names.js";
import type { RequestOptions } from "../client/options.js";
import { isBadRequest, messageOf } from "../rest/errors.js";
import { subjectOf } from "../rest/failures.js";
import { callSafely } from "../rest/hooks.js";
import { builtin, hasBuiltins } from "../rest/node/builtins.js";
import type { ApiRequest, Transport } from "../rest/transport.js";
import { Channels, V4 } from "./channels.js";
import { forwardConnection } from "./forwarded-connection.js";
import { Lifetime } from "./lifetime.js";

export interface PortForwardOptions extends RequestOptions {
  /** Default: a free one. */
  localPort?: number | undefined;
  /** The address to listen on. Whoever can reach it can reach the pod. Default: `127.0.0.1`. */
  localAddress?: string | undefined;
  /** Hears of each connection that fails. The tunnel carries on. Default: `console.warn`. */
  onError?: ((error: unknown) => void) | undefined;
}

/** A local port that leads to a pod's. */
export interface Tunnel {
  readonly localPort: number;
  readonly localAddress: string;
  /** Stops listening, and drops every connection. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

const LARGEST_PORT = 0xffff;

export async function portForward(
  endpoint: Endpoint,
  name: string,
  port: number,
  options: PortForwardOptions,
): Promise<Tunnel> {
  endpoint.checkOptions("portForward", options, ["localPort", "localAddress", "onError", ...REQUEST_OPTIONS]);
  const { transport } = endpoint;
  const { localPort = 0, onError = warn } = options;
  const call = { verb: "get", name, subresource: "portforward", query: { ports: port } } as const;
  const request = endpoint.request(call, options);
  if (!isPort(port))
    throw endpoint.refusal(call, `the port must be a number from 1 to ${LARGEST_PORT}, not ${port}`);
  if (!hasBuiltins()) throw endpoint.refusal(call, "listening on a port needs Node, Deno or Bun");

  const lifetime = new Lifetime(options.signal);
  const server = builtin("node:net").createServer({
    allowHalfOpen: true,
    pauseOnConnect: true,
    noDelay: true,
  });
  try {
    await checkAccess(transport, request, lifetime);
    // To Node, an empty address is every address.
    await listen(server, options.localAddress || "127.0.0.1", localPort, request);
    lifetime.signal.throwIfAborted();
  } catch (error) {
    lifetime.end();
    server.close();
    throw error;
  }
  const { address, port: boundPort } = server.address() as AddressInfo;

  const connections = new Set<Promise<void>>();
  const report = (error: unknown): void => callSafely("onError", onError, error);
  server.on("error", report).on("connection", (local) => {
    const done: Promise<void> = forwardConnection(local, transport, { ...request, signal: lifetime.signal })
      .catch(report)
      .finally(() => connections.delete(done));
    connections.add(done);
  });
  const closed = new Promise((resolve) => lifetime.onEnd(() => server.close(resolve)));

  const close = async (): Promise<void> => {
    lifetime.end();
    await Promise.all([closed, ...connections]);
  };
  return { localPort: boundPort, localAddress: address, close, [Symbol.asyncDispose]: close };
}

/**
 * Makes a missing pod or permission fail the call, not its first connection. It names no port, so only the kubelet
 * refuses it and nothing reaches the pod: a debugger, for one, would quit when its first client left.
 */
async function checkAccess(transport: Transport, request: ApiRequest, tunnel: Lifetime): Promise<void> {
  try {
    const portless = { ...request, query: {}, signal: tunnel.signal };
    await (await Channels.open(transport, portless, [V4], tunnel)).socket.close();
  } catch (error) {
    if (!(isBadRequest(error) && error.status.message?.includes('parameter "port"'))) throw error;
  }
}

async function listen(server: Server, host: string, port: number, request: ApiRequest): Promise<void> {
  try {
    await new Promise<void>((resolve, reject) =>
      server.once("error", reject).listen({ host, port }, resolve),
    );
  } catch (cause) {
    const error = new Error(`${subjectOf(request)}: cannot listen on ${host}:${port}: ${messageOf(cause)}`, {
      cause,
    });
    throw Object.assign(error, { code: (cause as NodeJS.ErrnoException).code });
  }
}

function isPort(port: number): boolean {
  return Number.isInteger(port) && port >= 1 && port <= LARGEST_PORT;
}

function warn(error: unknown): void {
  console.warn(`kgen: a forwarded connection failed: ${messageOf(error)}`);
}
