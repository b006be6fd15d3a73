import type { Socket } from "node:net";
import type { SecureContext } from "node:tls";
import type { Clock } from "../../clock.js";
import type { Cancellation } from "../cancellation.js";
import type { Environment } from "../options.js";
import { hostOf, portOf } from "../url.js";
import { codedError, type TlsMaterial } from "../wire.js";
import { builtin } from "./builtins.js";
import { defaultRoots } from "./roots.js";
import { createSecureContext } from "./secure-context.js";
import { isSocks, openTunnel } from "./tunnels.js";

const DIAL_TIMEOUT_MS = 30_000;
const HANDSHAKE_TIMEOUT_MS = 10_000;
const KEEP_ALIVE_MS = 30_000;
/** Node's 250 ms gives up on the first of several addresses while a distant server is still answering. */
const NEXT_ADDRESS_AFTER_MS = 1000;

export interface Route {
  server: URL;
  proxy: URL | undefined;
  tlsServerName: string | undefined;
  insecureSkipTlsVerify: boolean;
  /** May name files of roots. */
  env: Environment;
}

/** An HTTP proxy is handed plain HTTP requests whole. Everything else goes through a tunnel. */
export function isForwarded({ server, proxy }: Route): boolean {
  return proxy !== undefined && !isSocks(proxy) && server.protocol === "http:";
}

/** Opens connections to the server with one set of certificates. */
export class Dialer {
  readonly material: TlsMaterial;
  readonly #route: Route;
  readonly #clock: Clock;
  #serverContext: SecureContext | undefined;
  #proxyContext: SecureContext | undefined;

  constructor(route: Route, material: TlsMaterial, clock: Clock) {
    this.material = material;
    this.#route = route;
    this.#clock = clock;
  }

  /** A proxy cannot forward an upgrade, so that takes a tunnel even to a plain HTTP server. */
  async dial(call: Cancellation, upgrading: boolean): Promise<Socket> {
    const { server, proxy, tlsServerName, insecureSkipTlsVerify, env } = this.#route;
    const { ca } = this.material;
    let socket = await this.#connect(proxy ?? server, call);
    if (proxy?.protocol === "https:") {
      // kubectl trusts a proxy by the cluster's authority too.
      this.#proxyContext ??= createSecureContext({ ca }, defaultRoots(env));
      socket = await this.#secure(socket, hostOf(proxy), this.#proxyContext, call);
    }
    if (proxy && (upgrading || !isForwarded(this.#route))) {
      await this.#step(
        socket,
        openTunnel(socket, proxy, server),
        DIAL_TIMEOUT_MS,
        "the proxy's tunnel",
        call,
      );
    }
    if (server.protocol === "http:") return socket;
    this.#serverContext ??= createSecureContext(
      this.material,
      ca || insecureSkipTlsVerify ? [] : defaultRoots(env),
    );
    return this.#secure(socket, tlsServerName || hostOf(server), this.#serverContext, call);
  }

  async #connect(url: URL, call: Cancellation): Promise<Socket> {
    const socket = builtin("node:net").connect({
      host: hostOf(url),
      port: portOf(url),
      noDelay: true,
      keepAlive: true,
      keepAliveInitialDelay: KEEP_ALIVE_MS,
      autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS,
    });
    await this.#step(socket, event(socket, "connect"), DIAL_TIMEOUT_MS, `connecting to ${url.host}`, call);
    return socket;
  }

  async #secure(
    plain: Socket,
    host: string,
    secureContext: SecureContext,
    call: Cancellation,
  ): Promise<Socket> {
    const socket = builtin("node:tls").connect({
      socket: plain,
      host,
      // An address is checked against the certificate, but may not be sent as the server's name.
      ...(builtin("node:net").isIP(host) ? {} : { servername: host }),
      secureContext,
      rejectUnauthorized: !this.#route.insecureSkipTlsVerify,
      ALPNProtocols: ["http/1.1"],
    });
    socket.once("close", () => plain.destroy());
    await this.#step(socket, event(socket, "secureConnect"), HANDSHAKE_TIMEOUT_MS, "the TLS handshake", call);
    return socket;
  }

  /** Destroys the socket unless the work succeeds in time. */
  async #step(
    socket: Socket,
    work: Promise<void>,
    limitMs: number,
    what: string,
    call: Cancellation,
  ): Promise<void> {
    const stopTimer = this.#clock.after(limitMs, () => {
      socket.destroy(codedError("ETIMEDOUT", `${what} took over ${limitMs / 1000} s`));
    });
    try {
      await call.race(work);
    } catch (error) {
      socket.destroy();
      throw error;
    } finally {
      stopTimer();
    }
  }
}

/** The error listener stays, so that no later error of this socket can crash the process. */
function event(socket: Socket, name: string): Promise<void> {
  return new Promise((resolve, reject) => socket.once(name, resolve).on("error", reject));
}
