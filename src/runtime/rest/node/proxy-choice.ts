import { ConfigError } from "../errors.js";
import type { Environment } from "../options.js";
import { hostOf, parseUrl, portOf } from "../url.js";
import { builtin } from "./builtins.js";

/** The proxy for a server, by Go's rules: the environment's never applies to loopback or to `NO_PROXY`. */
export function chooseProxy(server: URL, proxyUrl: string | undefined, env: Environment): URL | undefined {
  if (proxyUrl) return parseProxy(proxyUrl, "the proxy URL");
  const variable = server.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const value = env[variable] || env[variable.toLowerCase()];
  if (!value || hostOf(server) === "localhost") return undefined;
  const exemptions = `127.0.0.0/8,::1,${env.NO_PROXY || env.no_proxy || ""}`.toLowerCase().split(",");
  return exemptions.some((entry) => exempts(entry.trim(), server)) ? undefined : parseProxy(value, variable);
}

function parseProxy(text: string, what: string): URL {
  const url = parseUrl(text, "http");
  if (!url?.hostname || !["http:", "https:", "socks5:", "socks5h:"].includes(url.protocol)) {
    throw new ConfigError(`${what} must be an http, https or socks5 URL, such as http://127.0.0.1:3128`);
  }
  return url;
}

function exempts(entry: string, server: URL): boolean {
  if (entry === "*") return true;
  const host = hostOf(server);
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network !== undefined) return isInSubnet(host, network, Number(bits));

  const [, name = entry, port] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (name === "" || (port !== undefined && Number(port) !== portOf(server))) return false;
  const { isIP } = builtin("node:net");
  if (isIP(name) || isIP(host)) return isInSubnet(host, name, isIP(name) === 4 ? 32 : 128);
  // "example.com" covers that host and its subdomains; ".example.com" and "*.example.com" only the subdomains.
  const suffix = name.replace(/^\*\./, ".");
  return suffix.startsWith(".") ? host.endsWith(suffix) : host === suffix || host.endsWith(`.${suffix}`);
}

function isInSubnet(host: string, network: string, bits: number): boolean {
  const { isIP, BlockList } = builtin("node:net");
  const version = isIP(network);
  if (version === 0 || isIP(host) !== version || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const subnet = new BlockList();
  subnet.addSubnet(network, bits, family);
  return subnet.check(host, family);
}
