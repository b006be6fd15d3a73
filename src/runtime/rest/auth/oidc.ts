import { replaceInKubeconfig } from "../config/kubeconfig-edit.js";
import type { Section } from "../config/kubeconfig-file.js";
import { ConfigError, isApiError, messageOf } from "../errors.js";
import { basic } from "../headers.js";
import { parseJsonObject } from "../../../core/index.js";
import type { ConnectOptions } from "../options.js";
import type { ApiRequest, Transport } from "../transport.js";

/** So that a token does not expire on its way, or by the server's clock. client-go's margin. */
const EXPIRY_MARGIN_MS = 10_000;

export interface OidcHost {
  /** The time of day. */
  now(): number;
  /** Connects to the identity provider. */
  connect(options: ConnectOptions): Promise<Transport>;
}

/** The latest refresh of each kubeconfig. A refresh token often works only once, so transports take turns. */
const refreshes = /* @__PURE__ */ new Map<string, Promise<unknown>>();

/** The token of a kubeconfig's `oidc` user, refreshed and stored as kubectl does. */
export function oidcToken(
  config: Section,
  rereadConfig: () => Promise<Section>,
  host: OidcHost,
): () => string | Promise<string> {
  let idToken = config.text("id-token") ?? "";
  let expiresAt = expiryOf(idToken);
  /** A new refresh token, for as long as the file holds the one that it replaced. */
  let unsaved: { replaced: string; token: string } | undefined;
  let refreshing: Promise<string> | undefined;
  const isValid = (): boolean => host.now() + EXPIRY_MARGIN_MS < expiresAt;
  const adopt = (token = ""): void => {
    idToken = token;
    expiresAt = expiryOf(token);
  };

  async function refresh(): Promise<string> {
    // kubectl, or another transport, may have refreshed it since.
    const stored = await rereadConfig().catch(() => config);
    adopt(stored.text("id-token"));
    if (isValid()) return idToken;
    const replaced = stored.text("refresh-token");
    if (!replaced)
      throw stored.error("id-token", "is missing or expired, and there is no refresh-token; sign in again");
    const sent = unsaved?.replaced === replaced ? unsaved.token : replaced;
    const reply = await redeem(stored, sent, host);
    unsaved = { replaced, token: reply.refresh_token || sent };
    await replaceInKubeconfig(stored, { "refresh-token": unsaved.token, "id-token": reply.id_token });
    if (!reply.id_token)
      throw new ConfigError("the oidc provider sent no id_token; sign in with the openid scope");
    adopt(reply.id_token);
    return idToken;
  }

  return () => {
    if (isValid()) return idToken;
    if (refreshing) return refreshing;
    refreshing = Promise.resolve(refreshes.get(config.file))
      .then(refresh, refresh)
      .finally(() => (refreshing = undefined));
    refreshes.set(config.file, refreshing);
    return refreshing;
  };
}

/** A token that states no expiry is left for the server to judge. */
function expiryOf(token: string): number {
  if (!token) return -Infinity;
  const claims = parseJsonObject(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
  return Number((claims as { exp?: unknown } | undefined)?.exp) * 1000 || Infinity;
}

type Reply = Partial<Record<"token_endpoint" | "id_token" | "refresh_token", string>>;

async function redeem(config: Section, refreshToken: string, host: OidcHost): Promise<Reply> {
  const [issuer, id, secret = ""] = ["idp-issuer-url", "client-id", "client-secret"].map((key) =>
    config.text(key),
  );
  if (!issuer || !id) throw config.error(issuer ? "client-id" : "idp-issuer-url", "is missing");
  const ca = config.base64("idp-certificate-authority-data");
  const trust = ca ? { ca } : { caFile: config.text("idp-certificate-authority") };

  const ask = async (url: string, request: Omit<ApiRequest, "path">): Promise<Reply> => {
    const { origin, pathname, search } = new URL(url);
    const transport = await host.connect({ server: origin, ...trust, maxRetries: 0 });
    const { body } = await transport
      .request({ ...request, path: pathname + search })
      .finally(() => transport.close());
    return ((typeof body === "string" ? parseJsonObject(body) : body) ?? {}) as Reply;
  };
  try {
    const discovery = `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
    const { token_endpoint: endpoint } = await ask(discovery, { method: "GET" });
    if (!endpoint) throw new Error("its discovery document names no token_endpoint");
    const post = (fields: object, headers?: object): Promise<Reply> => {
      const form = new URLSearchParams({
        grant_type: "refresh_token",
        refresh_token: refreshToken,
        ...fields,
      });
      return ask(endpoint, {
        method: "POST",
        headers: { "content-type": "application/x-www-form-urlencoded", ...headers },
        body: Buffer.from(form.toString()),
      });
    };
    // Providers take the client's name in the header or in the form, and do not say which. Go tries both too.
    const authorization = basic({ username: encodeURIComponent(id), password: encodeURIComponent(secret) });
    return await post({}, { authorization }).catch((error: unknown) => {
      if (!isApiError(error)) throw error;
      return post({ client_id: id, ...(secret && { client_secret: secret }) });
    });
  } catch (error) {
    // The provider's answer may quote what it was sent, so the error itself is not kept.
    let fault = messageOf(error);
    for (const sent of secret ? [refreshToken, secret] : [refreshToken]) {
      fault = fault.replaceAll(sent, "[redacted]").replaceAll(encodeURIComponent(sent), "[redacted]");
    }
    throw new ConfigError(`cannot refresh the oidc token at ${issuer}: ${fault}`);
  }
}
