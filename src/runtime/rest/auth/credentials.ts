import type { Clock } from "../../clock.js";
import type { ConnectOptions, Environment, ExecOptions } from "../options.js";
import { ConfigError } from "../errors.js";
import { basic, basicFromUrl } from "../headers.js";
import { sameTls, type CredentialSource, type TlsMaterial } from "../wire.js";
import { ExecPlugin } from "./exec.js";
import { rotatingTls, rotatingToken } from "./files.js";
import { tokenCredentials } from "./token.js";

/** A plugin runs only if there is no other credential. */
export function pluginToRun({
  exec,
  token,
  tokenFile,
  username,
  cert,
  certFile,
}: ConnectOptions): ExecOptions | undefined {
  return token || tokenFile || username || cert || certFile ? undefined : exec;
}

/** Reads the files at once, so that a wrong path fails `connect`. An exec plugin runs at the first request. */
export function credentialsFor(
  options: ConnectOptions,
  server: URL,
  clock: Clock,
  env: Environment,
): CredentialSource {
  const { token, tokenFile, username, password } = options;
  const tlsFiles = rotatingTls(clock, options);
  const tls = (): TlsMaterial => tlsFiles.get();
  const exec = pluginToRun(options);
  if (exec) return new ExecPlugin({ exec, cluster: options, tls, clock, env });

  if ((token || tokenFile) && (username || password)) {
    throw new ConfigError("both a token and a user name or password are given; keep one of the two");
  }
  const file = tokenFile
    ? rotatingToken(clock, tokenFile, typeof token === "string" ? token : "")
    : undefined;
  const source = tokenCredentials(
    file ? () => file.get() : token,
    username || password ? basic(options) : basicFromUrl(server),
    tls,
  );
  return {
    current: () => source.current(),
    refused(used) {
      file?.reload();
      return !sameTls(tlsFiles.reload(), used.tls) || source.refused(used);
    },
  };
}
