import { systemClock } from "../clock.js";
import { checkOptions } from "../../core/index.js";
import { credentialsFor } from "./auth/credentials.js";
import { timeOfDay } from "./auth/expiry.js";
import { resolveOptions } from "./config/resolve.js";
import { ConfigError } from "./errors.js";
import { createFetchTransport } from "./fetch-transport.js";
import { hasBuiltins } from "./node/builtins.js";
import { requireBunAtLeast } from "./node/bun.js";
import { NodeTransport } from "./node/node-transport.js";
import { NodeWire } from "./node/node-wire.js";
import { chooseProxy } from "./node/proxy-choice.js";
import { type ConnectOptions, TRANSPORT_OPTIONS } from "./options.js";
import { Slots } from "./slots.js";
import type { Transport } from "./transport.js";

const DEFAULT_MAX_CONCURRENT_REQUESTS = 64;

/** What `fetch` alone cannot honour. */
const SYSTEM_OPTIONS = [
  "kubeconfig",
  "context",
  "inCluster",
  "ca",
  "caFile",
  "insecureSkipTlsVerify",
  "tlsServerName",
  "proxyUrl",
  "tokenFile",
  "username",
  "cert",
  "certFile",
  "exec",
] as const;

const CONNECT_OPTIONS = [
  "server",
  "token",
  ...SYSTEM_OPTIONS,
  "password",
  "key",
  "keyFile",
  "disableCompression",
  "serviceAccountDir",
  "env",
  "maxConcurrentRequests",
  ...TRANSPORT_OPTIONS,
] as const satisfies (keyof ConnectOptions)[];

/**
 * Makes a transport for the cluster that kubectl would use, or for the one that the options name. It reads the
 * settings and sends nothing. Where there is no file system, it needs `server` and uses `fetch`.
 */
export async function connect(given: ConnectOptions = {}): Promise<Transport> {
  // A misspelt `kubeconfig` or `context` would lead to another cluster.
  checkOptions("connect", given, CONNECT_OPTIONS);
  if (!hasBuiltins()) return connectWithFetch(given);
  requireBunAtLeast(4, "connect(), unlike createFetchTransport(),");
  const { env = process.env, clock = systemClock } = given;
  const { options, server } = await resolveOptions(given, env, {
    now: () => timeOfDay(clock),
    connect: (provider) => connect({ ...provider, env, clock }),
  });
  const credentials = credentialsFor(options, server, clock, env);
  const wire = new NodeWire({
    route: {
      server,
      proxy: chooseProxy(server, options.proxyUrl, env),
      tlsServerName: options.tlsServerName,
      insecureSkipTlsVerify: options.insecureSkipTlsVerify === true,
      env,
    },
    clock,
    compression: !options.disableCompression,
  });
  const most = options.maxConcurrentRequests ?? DEFAULT_MAX_CONCURRENT_REQUESTS;
  if (!(most >= 1)) throw new ConfigError(`maxConcurrentRequests must be at least 1, not ${most}`);
  return new NodeTransport({ server, wire, credentials, slots: new Slots(most) }, options);
}

function connectWithFetch(options: ConnectOptions): Transport {
  const unsupported = SYSTEM_OPTIONS.filter((name) => options[name]);
  if (options.server === undefined || unsupported.length > 0) {
    throw new ConfigError(
      `${unsupported.join(", ") || "finding a kubeconfig"} needs Node 20.19 or later, Deno or Bun; ` +
        "here, pass only server and token",
    );
  }
  const shared = Object.fromEntries(TRANSPORT_OPTIONS.map((name) => [name, options[name]]));
  return createFetchTransport({ ...shared, server: options.server, token: options.token });
}
