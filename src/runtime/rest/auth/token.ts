import { bearer } from "../headers.js";
import type { TokenSource } from "../options.js";
import type { Credentials, CredentialSource, TlsMaterial } from "../wire.js";

/** Credentials from a token, a function that gives one, or else a Basic header. */
export function tokenCredentials(
  token: TokenSource | undefined,
  basic: string | undefined,
  tls: () => TlsMaterial = () => ({}),
): CredentialSource {
  if (typeof token === "function") {
    const current = async (): Promise<Credentials> => ({ authorization: bearer(await token()), tls: tls() });
    return { current, refused: async (used) => (await current()).authorization !== used.authorization };
  }
  const authorization = bearer(token) ?? basic;
  return { current: () => ({ authorization, tls: tls() }), refused: () => false };
}
