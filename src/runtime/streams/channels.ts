import { subjectOf } from "../rest/failures.js";
import type { OpenWebSocket } from "../rest/node/node-transport.js";
import type { ApiRequest, ApiSocket, Transport } from "../rest/transport.js";
import type { Lifetime } from "./lifetime.js";
import { NodeSocket } from "./node-socket.js";

/** Adds a message that closes one channel, which is how standard input ends. Kubernetes 1.30 brought it. */
export const V5 = "v5.channel.k8s.io";
export const V4 = "v4.channel.k8s.io";

/** The server holds each message whole, and refuses one over 32 MB. */
const LARGEST_PAYLOAD = 64 * 1024;

/** Kubernetes' channels over one WebSocket: the first byte of each message is its channel's number. */
export class Channels {
  readonly socket: ApiSocket;
  readonly #own: NodeSocket | undefined;

  /** `owner` ends when a transport of `connect()` is closed, even if this socket is long gone by then. */
  static async open(
    transport: Transport,
    request: ApiRequest,
    protocols: string[],
    owner: Lifetime,
  ): Promise<Channels> {
    if (typeof transport.upgrade !== "function") {
      throw new TypeError(
        `${subjectOf(request)}: this transport has no upgrade method, so it cannot open a WebSocket; ` +
          "use connect() under Node, Deno or Bun, and have any wrapper pass upgrade on",
      );
    }
    let own: NodeSocket | undefined;
    const open: OpenWebSocket = async (host) => {
      owner.follow(host.closed);
      own = await NodeSocket.open(host);
      return own;
    };
    const socket = await transport.upgrade({ ...request, protocols, "~webSocket": open });
    return new Channels(socket, own);
  }

  private constructor(socket: ApiSocket, own: NodeSocket | undefined) {
    this.socket = socket;
    this.#own = own;
  }

  async send(channel: number, bytes: Uint8Array): Promise<void> {
    for (let start = 0; start < bytes.length; start += LARGEST_PAYLOAD) {
      const payload = bytes.subarray(start, start + LARGEST_PAYLOAD);
      const message = new Uint8Array(1 + payload.length);
      message[0] = channel;
      message.set(payload, 1);
      await this.socket.send(message);
    }
  }

  /** Resolves once the server has taken all that was sent, where the transport can tell. */
  async delivered(): Promise<void> {
    await this.#own?.delivered();
  }
}
