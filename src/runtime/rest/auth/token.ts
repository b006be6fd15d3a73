import { basic, bearer } from "../headers.js";
import type { CredentialOptions } from "../options.js";
import { userInfoOf } from "../url.js";
import type { Credentials, CredentialSource, TlsMaterial } from "../wire.js";

/** Credentials from a token, a function that gives one, or a user name and password. */
export function tokenCredentials(
  options: Pick<CredentialOptions, "token" | "username" | "password">,
  server: URL,
  tls: () => TlsMaterial = () => ({}),
): CredentialSource {
  const { token, username, password } = options;
  if (typeof token === "function") {
    const current = async (): Promise<Credentials> => ({ authorization: bearer(await token()), tls: tls() });
    return { current, refused: async (used) => (await current()).authorization !== used.authorization };
  }
  const user = username || password ? options : userInfoOf(server);
  const authorization = bearer(token) ?? (user && basic(user));
  return { current: () => ({ authorization, tls: tls() }), refused: () => false };
}
