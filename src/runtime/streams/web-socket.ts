import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { Cancellation } from "../rest/cancellation.js";
import { ConfigError, messageOf } from "../rest/errors.js";
import { builtin } from "../rest/node/builtins.js";
import { requireBunAtLeast } from "../rest/node/bun.js";
import { MAX_HEADER_BYTES } from "../rest/node/node-wire.js";
import { codedError, type RequestHeaders } from "../rest/wire.js";

/** What kgen uses of the `ws` package, declared here so that a copy of this file compiles without its types. */
export interface Ws {
  readonly protocol: string;
  on(event: "message" | "pong", listener: (data: Buffer) => void): Ws;
  on(event: "close", listener: (code: number) => void): Ws;
  on(event: "error", listener: (error: Error) => void): Ws;
  on(event: "open", listener: () => void): Ws;
  on(event: "unexpected-response", listener: (request: unknown, response: IncomingMessage) => void): Ws;
  send(data: Uint8Array, callback: (error?: Error | null) => void): void;
  ping(data: string): void;
  pause(): void;
  resume(): void;
  close(code: number): void;
  terminate(): void;
}

export type WsClass = new (url: string, protocols: string[], options: object) => Ws;

export async function loadWs(): Promise<WsClass> {
  requireBunAtLeast(5, "a WebSocket to the API server");
  try {
    // @ts-ignore: a copy of this file must compile without the types of ws.
    return ((await import("ws")) as unknown as { WebSocket: WsClass }).WebSocket;
  } catch (cause) {
    throw new ConfigError(
      `cannot load the ws package: ${messageOf(cause)}; install it, and leave it out of an ES module bundle`,
      { cause },
    );
  }
}

export interface Handshake {
  /** Already open to the server, through any proxy and TLS. */
  socket: Socket;
  target: string;
  headers: RequestHeaders;
  protocols: readonly string[];
}

/** `answer` is undefined once the WebSocket is open, or else the server's refusal. */
export function shakeHands(
  WebSocket: WsClass,
  { socket, target, headers, protocols }: Handshake,
  call: Cancellation,
): { ws: Ws; answer: Promise<IncomingMessage | undefined> } {
  const agent = Object.assign(new (builtin("node:http").Agent)(), { createConnection: () => socket });
  const options = { agent, headers, perMessageDeflate: false, maxHeaderSize: MAX_HEADER_BYTES };
  const ws = new WebSocket(`ws://${String(headers.host)}${target}`, [...protocols], options);
  const answer = new Promise<IncomingMessage | undefined>((resolve, reject) => {
    ws.on("open", () => resolve(undefined)).on("error", reject);
    ws.on("unexpected-response", (_, response) => {
      response.on("close", () => socket.destroy());
      if ((response.statusCode ?? 0) >= 300) return resolve(response);
      response.destroy();
      reject(
        codedError(
          "ERR_NO_UPGRADE",
          "the answer is not a WebSocket; a gateway on the way may not allow them",
        ),
      );
    });
  });
  call.onCancel(() => {
    ws.terminate();
    socket.destroy();
  });
  return { ws, answer };
}
