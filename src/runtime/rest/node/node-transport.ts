import { systemClock, type Clock } from "../../clock.js";
import { NetworkError } from "../errors.js";
import { HttpTransport } from "../http-transport.js";
import type { TransportOptions } from "../options.js";
import type { Link } from "../sender.js";
import type { ApiSocket, ApiStream, UpgradeRequest } from "../transport.js";
import type { UpgradingRequest } from "../wire.js";
import type { Upgrade } from "./node-wire.js";

/** What a transport lends to the WebSocket client in a request. */
export interface UpgradeHost {
  protocols: readonly string[];
  clock: Clock;
  /** Aborts when the transport is closed. */
  closed: AbortSignal;
  /** Sends the request as any stream, with `upgrade` in place of the exchange of each attempt. */
  send(upgrade: Upgrade): Promise<ApiStream>;
}

export type OpenWebSocket = (host: UpgradeHost) => Promise<ApiSocket>;

/** The transport of `connect()`. It owns its sockets, so it can also upgrade one. */
export class NodeTransport extends HttpTransport {
  readonly #clock: Clock;
  readonly #closed = new AbortController();

  constructor(link: Link, options: TransportOptions) {
    super(link, options);
    this.#clock = options.clock ?? systemClock;
  }

  async upgrade(request: UpgradeRequest): Promise<ApiSocket> {
    const open = request["~webSocket"] as OpenWebSocket | undefined;
    if (!open) throw new TypeError("upgrade takes the request of a client's exec or portForward, whole");
    return open({
      protocols: request.protocols,
      clock: this.#clock,
      closed: this.#closed.signal,
      send: (upgrade) => this.stream({ ...request, upgrade } as UpgradingRequest),
    });
  }

  override close(): Promise<void> {
    this.#closed.abort(new NetworkError("the transport is closed", { code: "ERR_TRANSPORT_CLOSED" }));
    return super.close();
  }
}
