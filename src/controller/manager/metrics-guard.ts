import { createHash } from "node:crypto";
import type { Clock, Transport } from "../../runtime/index.js";
import type { Logger } from "../logger.js";
import type { UserInfo } from "../webhook/reviews.js";
import type { Reply, Route } from "./endpoints.js";

const ALLOWED_FOR_MS = 60_000;
const REFUSED_FOR_MS = 30_000;
const REVIEW_TIMEOUT_MS = 10_000;
const MOST_REMEMBERED = 1000;
/** Reviews skip the client's rate limit, so strangers must not be able to start many. */
const MOST_PENDING = 16;

const UNAUTHORIZED: Reply = { status: 401, body: "Unauthorized\n" };

interface Decision {
  /** Undefined allows the request. */
  readonly refusal: Promise<Reply | undefined>;
  expiresAt: number;
}

/** Lets a request through if the API server knows its bearer token, and allows that user to get the path. */
export class MetricsGuard {
  readonly #host: { transport: Transport; clock: Clock; log: Logger };
  readonly #decisions = new Map<string, Decision>();
  #pending = 0;

  constructor(host: { transport: Transport; clock: Clock; log: Logger }) {
    this.#host = host;
  }

  protect(route: Route): Route {
    return async (url, request) => {
      const [, token] = /^bearer +(\S+)/i.exec(request.headers.authorization ?? "") ?? [];
      if (token === undefined) return UNAUTHORIZED;
      const refusal = await this.#decide(token, (request.method ?? "GET").toLowerCase(), url.pathname);
      return refusal ?? route(url, request) ?? { status: 404, body: "not found\n" };
    };
  }

  async #decide(token: string, verb: string, path: string): Promise<Reply | undefined> {
    const { clock, log } = this.#host;
    const key = createHash("sha256").update(`${verb} ${path} ${token}`).digest("base64");
    const known = this.#decisions.get(key);
    if (known !== undefined && clock.now() < known.expiresAt) return known.refusal;
    if (this.#pending >= MOST_PENDING) return { status: 429, body: "Too many requests\n" };

    this.#pending++;
    const refusal = this.#review(token, verb, path).catch((error: unknown) => {
      // The cause goes to the log alone, since anyone may read the reply.
      log.error("Could not check a caller of the metrics port", { error });
      return { status: 500, body: "Authentication or authorization failed\n" };
    });
    const decision = { refusal, expiresAt: Infinity };
    this.#decisions.delete(key);
    if (this.#decisions.size >= MOST_REMEMBERED) this.#decisions.delete(this.#decisions.keys().next().value!);
    this.#decisions.set(key, decision);
    const reply = await refusal;
    this.#pending--;
    decision.expiresAt = reply?.status === 500 ? 0 : clock.now() + (reply ? REFUSED_FOR_MS : ALLOWED_FOR_MS);
    return reply;
  }

  async #review(token: string, verb: string, path: string): Promise<Reply | undefined> {
    const { authenticated, user } = await this.#ask<{ authenticated?: boolean; user: UserInfo }>(
      "authentication.k8s.io/v1",
      "TokenReview",
      { token },
    );
    if (authenticated !== true) return UNAUTHORIZED;
    const { username, ...identity } = user;
    const { allowed } = await this.#ask<{ allowed?: boolean }>(
      "authorization.k8s.io/v1",
      "SubjectAccessReview",
      {
        ...identity,
        user: username,
        nonResourceAttributes: { verb, path },
      },
    );
    return allowed === true
      ? undefined
      : { status: 403, body: `Authorization denied for user ${username}\n` };
  }

  async #ask<Status>(apiVersion: string, kind: string, spec: object): Promise<Status> {
    const { body } = await this.#host.transport.request({
      method: "POST",
      path: `/apis/${apiVersion}/${kind.toLowerCase()}s`,
      body: { apiVersion, kind, spec },
      timeoutMs: REVIEW_TIMEOUT_MS,
      urgent: true,
    });
    return (body as { status: Status }).status;
  }
}
