import type { Clock } from "../clock.js";
import type { Cancellation } from "./cancellation.js";
import type { RequestHeaders, WireResponse } from "./wire.js";

/** A page cannot hold a WebSocket's sender back. Past this the watch ends, as a server ends one that is read slowly. */
const MOST_UNREAD_BYTES = 2 ** 25;
export const HANDSHAKE_TIMEOUT_MS = 3000;
/** The close code of a connection that ended without a word. */
const LOST = 1006;

/** What is used of the browser's class, which Node 20's declarations lack. */
interface BrowserSocket {
  binaryType: string;
  onopen(): void;
  onerror(): void;
  onmessage(event: { data: string | ArrayBuffer }): void;
  onclose(event: { code: number }): void;
  close(): void;
}
declare const WebSocket: new (url: string, protocols: string[]) => BrowserSocket;

/** The subprotocols that stand for these headers. False if the server could then answer otherwise. */
export function protocolsFor(
  { accept, authorization, "user-agent": _agent, ...others }: RequestHeaders,
  isSameOrigin: boolean,
): string[] | false {
  if (accept !== "application/json" || Object.keys(others).length > 0) return false;
  // Unlike `fetch`, a WebSocket takes cookies to another origin, where they could stand for a user.
  if (!authorization) return isSameOrigin && [];
  const token = /^Bearer (.+)/.exec(authorization as string)?.[1];
  if (!token) return false;
  const encoded = btoa(token).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  // The server removes the token, and needs exactly one other to answer with.
  return ["kgen", `base64url.bearer.authorization.k8s.io.${encoded}`];
}

/** Gives each message as a line, which is how a watch over HTTP has its events. A browser hides why it rejects. */
export function openWatchSocket(
  url: string,
  protocols: string[],
  call: Cancellation,
  clock: Clock,
  onTimeout: () => void,
): Promise<WireResponse> {
  const socket = new WebSocket(url.replace("http", "ws"), protocols);
  const close = (): void => socket.close();
  const reader = new ReadableStream<Uint8Array>(
    {
      start(lines) {
        socket.onmessage = ({ data }) => {
          const text = typeof data === "string" ? data : new TextDecoder().decode(data);
          lines.enqueue(new TextEncoder().encode(`${text}\n`));
          if (lines.desiredSize! < 0) close();
        };
        socket.onclose = ({ code }) =>
          code === LOST ? lines.error(new Error("the connection was lost")) : lines.close();
      },
    },
    { highWaterMark: MOST_UNREAD_BYTES, size: (line) => line.length },
  ).getReader();
  const stopTimer = clock.after(HANDSHAKE_TIMEOUT_MS, () => {
    onTimeout();
    close();
  });
  socket.binaryType = "arraybuffer";
  call.onCancel(close);
  return new Promise<WireResponse>((resolve, reject) => {
    socket.onopen = () =>
      resolve({ status: 101, headers: {}, chunks: () => ({ next: () => reader.read() }) } as WireResponse);
    socket.onerror = reject;
  }).finally(stopTimer);
}
