// Uses the runtime's connections, because Node's fetch knows neither proxies nor the system's roots.
import { STATUS_CODES } from "node:http";
import {
  basicFromUrl,
  Cancellation,
  chooseProxy,
  type Environment,
  NodeWire,
  rootOf,
  systemClock,
  type WireRequest,
} from "../../../runtime/index.js";
import { MAX_INPUT_BYTES } from "./limits.js";
import { withRetries } from "./retry.js";

const TIMEOUT_MS = 120_000;
const MAX_REDIRECTS = 20;
const REDIRECTS: readonly number[] = [301, 302, 303, 307, 308];

/** The body at an http(s) URL, through any redirects. The URL's login goes to its own origin only. */
export async function* download(address: string, env: Environment): AsyncGenerator<Uint8Array> {
  yield* await withRetries(async () => {
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of attempt(address, env)) {
      chunks.push(chunk);
      // The caller refuses what is past the limit.
      if ((size += chunk.length) > MAX_INPUT_BYTES) break;
    }
    return chunks;
  });
}

async function* attempt(address: string, env: Environment): AsyncGenerator<Uint8Array> {
  if (!URL.canParse(address)) throw new Error("it is not a valid URL");
  let url = new URL(address);
  const [origin, login] = [url.origin, basicFromUrl(url)];
  const call = new Cancellation();
  const stopTimer = systemClock.after(TIMEOUT_MS, () => {
    call.cancel(new Error(`it took over ${TIMEOUT_MS / 1000} s`));
  });
  try {
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const wire = wireTo(url, env);
      try {
        const authorization = url.origin === origin ? login : undefined;
        const response = await wire.send(requestFor(url, authorization), call);
        const { status, headers } = response;
        if (status === 200) return yield* { [Symbol.asyncIterator]: () => response.chunks() };
        if (!REDIRECTS.includes(status) || headers["location"] === undefined) {
          const error = new Error(`the server answered ${status} ${STATUS_CODES[status] ?? ""}`.trim());
          throw Object.assign(error, { retryAfterMs: Number(headers["retry-after"]) * 1000 || 0 });
        }
        url = redirectTarget(headers["location"], url);
      } finally {
        await wire.close();
      }
    }
    throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
  } catch (error) {
    throw call.cancelled ? call.reason : explained(rootOf(error) as Error);
  } finally {
    stopTimer();
  }
}

/** Node says only "aborted" of a body that is cut short. */
function explained(error: Error): Error {
  return error.message === "aborted"
    ? new Error("the connection ended before the whole file had come")
    : error;
}

function wireTo(server: URL, env: Environment): NodeWire {
  const proxy = chooseProxy(server, undefined, env);
  const route = { server, proxy, env, tlsServerName: undefined, insecureSkipTlsVerify: false };
  return new NodeWire({ route, clock: systemClock, compression: true });
}

function requestFor(url: URL, authorization: string | undefined): WireRequest {
  return {
    method: "GET",
    target: url.pathname + url.search,
    headers: { accept: "*/*", ...(authorization && { authorization }) },
    body: undefined,
    tls: {},
    streaming: true,
  };
}

function redirectTarget(location: string, from: URL): URL {
  const url = URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new Error("it redirects to something that is not an http(s) URL");
}
