import type { Socket } from "node:net";
import { basicFromUrl } from "../headers.js";
import { hostOf, portOf, userInfoOf } from "../url.js";
import { codedError } from "../wire.js";
import { builtin } from "./builtins.js";

const SOCKS = { version: 5, noAuth: 0, passwordAuth: 2, connect: 1, ipv4: 1, name: 3, ipv6: 4 } as const;
const SOCKS_FAULTS: readonly string[] = [
  "succeeded",
  "general failure",
  "not allowed by its rules",
  "network unreachable",
  "host unreachable",
  "connection refused",
  "TTL expired",
  "command not supported",
  "address type not supported",
];

export function isSocks(proxy: URL): boolean {
  return proxy.protocol.startsWith("socks");
}

/** Asks the proxy at the other end of the socket to join it to the server. */
export function openTunnel(socket: Socket, proxy: URL, server: URL): Promise<void> {
  return isSocks(proxy) ? socksConnect(socket, proxy, server) : httpConnect(socket, proxy, server);
}

function httpConnect(socket: Socket, proxy: URL, server: URL): Promise<void> {
  const http = builtin("node:http");
  const authority = `${server.hostname}:${portOf(server)}`;
  const authorization = basicFromUrl(proxy);
  const headers = { host: authority, ...(authorization && { "proxy-authorization": authorization }) };
  const agent = Object.assign(new http.Agent({ keepAlive: true }), { createConnection: () => socket });
  return new Promise((resolve, reject) => {
    http
      .request({ agent, method: "CONNECT", path: authority, headers })
      .on("connect", ({ statusCode = 0 }) => {
        if (statusCode < 300) resolve();
        else reject(refusal(proxy, `answered ${statusCode} ${http.STATUS_CODES[statusCode] ?? ""}`.trim()));
      })
      .on("error", (error: NodeJS.ErrnoException) => {
        if (error.code?.startsWith("HPE_")) reject(refusal(proxy, "does not speak HTTP"));
        else reject(error.code === "ECONNRESET" ? refusal(proxy, "closed the connection") : error);
      })
      .end();
  });
}

/** RFC 1928, with the passwords of RFC 1929. The proxy resolves the name. architecture.md says why no library does this. */
async function socksConnect(socket: Socket, proxy: URL, server: URL): Promise<void> {
  const user = userInfoOf(proxy);
  const twoBytes = (bytes: Buffer): boolean => bytes.length >= 2;
  const methods = user ? [SOCKS.noAuth, SOCKS.passwordAuth] : [SOCKS.noAuth];
  const [version, method] = await ask(socket, proxy, [SOCKS.version, methods.length, ...methods], twoBytes);
  if (version !== SOCKS.version) throw refusal(proxy, "does not speak SOCKS5");
  if (method === SOCKS.passwordAuth && user) {
    const login = [1, ...counted(user.username), ...counted(user.password)];
    const [, verdict] = await ask(socket, proxy, login, twoBytes);
    if (verdict !== 0) throw refusal(proxy, "refused the user name or password");
  } else if (method !== SOCKS.noAuth) {
    throw refusal(proxy, "asks for credentials that its URL does not give");
  }

  const port = portOf(server);
  const request = [SOCKS.version, SOCKS.connect, 0, ...socksAddress(hostOf(server)), port >> 8, port & 0xff];
  const [, fault = 1] = await ask(socket, proxy, request, isWholeSocksReply);
  if (fault !== 0) throw refusal(proxy, `could not connect: ${SOCKS_FAULTS[fault] ?? `error ${fault}`}`);
}

function counted(text: string): number[] {
  const bytes = Buffer.from(text);
  if (bytes.length > 255) throw codedError("ERR_PROXY", "SOCKS5 takes no name or password over 255 bytes");
  return [bytes.length, ...bytes];
}

function socksAddress(host: string): number[] {
  const version = builtin("node:net").isIP(host);
  if (version === 0) return [SOCKS.name, ...counted(host)];
  if (version === 4) return [SOCKS.ipv4, ...host.split(".").map(Number)];
  const [head = [], tail = []] = host.split("::").map((half) => (half ? half.split(":") : []));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return [SOCKS.ipv6, ...Buffer.from(groups.map((group) => group.padStart(4, "0")).join(""), "hex")];
}

function isWholeSocksReply(bytes: Buffer): boolean {
  const [, fault, , addressType, nameLength = 0] = bytes;
  if (fault) return true;
  const addressLength = addressType === SOCKS.ipv4 ? 4 : addressType === SOCKS.ipv6 ? 16 : 1 + nameLength;
  return bytes.length >= 6 + addressLength;
}

/** Nothing can follow the reply unasked, since in TLS and in HTTP the client speaks first. */
function ask(
  socket: Socket,
  proxy: URL,
  request: number[],
  isWhole: (reply: Buffer) => boolean,
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    let reply = Buffer.alloc(0);
    const onClose = (): void => reject(refusal(proxy, "closed the connection"));
    const onData = (chunk: Buffer): void => {
      reply = Buffer.concat([reply, chunk]);
      if (!isWhole(reply)) return;
      socket.off("data", onData).off("close", onClose).off("error", reject);
      resolve(reply);
    };
    socket.on("data", onData).on("close", onClose).on("error", reject).write(Buffer.from(request));
  });
}

function refusal(proxy: URL, fault: string): Error {
  return codedError("ERR_PROXY", `the proxy ${proxy.host} ${fault}`);
}
