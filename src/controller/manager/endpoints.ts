import { once } from "node:events";
import type { IncomingMessage, RequestListener, Server } from "node:http";
import { type AddressInfo, isIPv4 } from "node:net";
import { messageOf } from "../../runtime/index.js";
import type { Logger } from "../logger.js";

export const DEFAULT_WEBHOOK_ADDRESS = ":9443";

/** Fails by throwing or by returning false. */
export type Check = () => boolean | void | Promise<boolean | void>;

export interface Reply {
  status: number;
  body: string;
  contentType?: string;
}

/** Returns nothing for a path that is not its own. */
export type Route = (url: URL, request: IncomingMessage) => Promise<Reply> | undefined;

export type ServerFactory = (listener: RequestListener) => Server | Promise<Server>;

/** An import of node:http reads all its exports, and from Node 22 one of them loads undici. */
const createServer: ServerFactory = (listener) =>
  process.getBuiltinModule("node:http").createServer(listener);

/** The checks behind `/healthz` or `/readyz`. */
export class Probe {
  readonly #path: string;
  readonly #log: Logger;
  readonly #checks = new Map<string, Check>();

  constructor(path: string, log: Logger) {
    this.#path = path;
    this.#log = log;
  }

  add(name: string, check: Check): void {
    if (this.#checks.has(name)) throw new Error(`${this.#path} already has a check named "${name}"`);
    this.#checks.set(name, check);
  }

  /** Also serves each check under its name, and takes `?verbose` and `?exclude=`, as the API server does. */
  readonly route: Route = ({ pathname, searchParams }) => {
    const isAll = pathname === this.#path || pathname === `${this.#path}/`;
    const checks = [...this.#checks].filter(([name]) =>
      isAll
        ? !searchParams.getAll("exclude").includes(name)
        : pathname === `${this.#path}/${encodeURIComponent(name)}`,
    );
    return isAll || checks.length > 0 ? this.#run(checks, searchParams.has("verbose")) : undefined;
  };

  async #run(checks: readonly [string, Check][], verbose: boolean): Promise<Reply> {
    const passed = await Promise.all(checks.map(([name, check]) => this.#passes(name, check)));
    const lines = checks.map(([name], index) => (passed[index] ? `[+]${name} ok\n` : `[-]${name} failed\n`));
    if (passed.includes(false)) return { status: 500, body: lines.join("") };
    return { status: 200, body: `${verbose ? lines.join("") : ""}ok` };
  }

  async #passes(name: string, check: Check): Promise<boolean> {
    try {
      return (await check()) !== false;
    } catch (error) {
      // The cause goes to the log alone, since anyone may read the reply.
      this.#log.warn("A check failed", { probe: this.#path, check: name, error });
      return false;
    }
  }
}

interface Endpoint {
  readonly address: string;
  readonly create: ServerFactory;
  readonly routes: Route[];
  server?: Server;
}

/** The servers of the probes and the metrics. Those of one sort at one address share a server. */
export class Endpoints {
  readonly #byName = new Map<string, Endpoint>();

  add(name: string, address: string, routes: readonly Route[], create: ServerFactory = createServer): void {
    const { port } = parseAddress(address);
    const [otherName, other] = [...this.#byName].find(([, endpoint]) => endpoint.address === address) ?? [];
    const isShared = other?.create === create;
    if (other !== undefined && !isShared && port !== 0) {
      throw new TypeError(
        `${otherName} and ${name} cannot share ${address}, since only one of them is TLS; ` +
          "use two ports, or serve the metrics to anyone with secureMetrics: false",
      );
    }
    const endpoint = isShared ? other : { address, create, routes: [] };
    endpoint.routes.push(...routes);
    this.#byName.set(name, endpoint);
  }

  async listen(): Promise<void> {
    for (const endpoint of new Set(this.#byName.values())) {
      const server = await endpoint.create((request, response) => {
        void answer(endpoint.routes, request).then(
          ({ status, body, contentType = "text/plain; charset=utf-8" }) =>
            response.writeHead(status, { "content-type": contentType }).end(body),
        );
      });
      await listenOn(server, endpoint.address);
      endpoint.server = server;
    }
  }

  portOf(name: string): number | undefined {
    return (this.#byName.get(name)?.server?.address() as AddressInfo | null | undefined)?.port;
  }

  async close(): Promise<void> {
    for (const { server } of new Set(this.#byName.values())) {
      if (server === undefined) continue;
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    }
  }
}

export async function listenOn(server: Server, address: string): Promise<void> {
  await once(server.listen(parseAddress(address)), "listening").catch((cause: unknown) => {
    throw new Error(`cannot serve on ${address}: ${messageOf(cause)}`, { cause });
  });
}

async function answer(routes: readonly Route[], request: IncomingMessage): Promise<Reply> {
  try {
    const url = new URL(request.url ?? "/", "http://localhost");
    for (const route of routes) {
      const reply = route(url, request);
      if (reply !== undefined) return await reply;
    }
    return { status: 404, body: "not found\n" };
  } catch (error) {
    return { status: 500, body: `${messageOf(error)}\n` };
  }
}

export function isLoopback(address: string): boolean {
  const { host = "" } = parseAddress(address);
  return host === "localhost" || host === "::1" || (isIPv4(host) && host.startsWith("127."));
}

export function parseAddress(address: string): { port: number; host?: string } {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]*)):(\d{1,5})$/.exec(address) ?? [];
  if (port === undefined || Number(port) > 65_535) {
    throw new RangeError(`an address is host:port or :port, such as ":8081", not ${JSON.stringify(address)}`);
  }
  const host = bracketed ?? plain;
  return host ? { host, port: Number(port) } : { port: Number(port) };
}
