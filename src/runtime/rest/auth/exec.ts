import type { Clock } from "../../clock.js";
import { decodeText } from "../../text.js";
import { parseYaml } from "../config/yaml.js";
import { ConfigError } from "../errors.js";
import { bearer } from "../headers.js";
import { builtin } from "../node/builtins.js";
import { createSecureContext } from "../node/secure-context.js";
import type { ClusterOptions, Environment, ExecOptions } from "../options.js";
import type { Credentials, CredentialSource, TlsMaterial } from "../wire.js";
import { timeOfDay } from "./expiry.js";
import { type Launch, launchOnWindows } from "./windows-command.js";

const V1 = "client.authentication.k8s.io/v1";
const V1BETA1 = "client.authentication.k8s.io/v1beta1";
const LONGEST_OUTPUT = 1 << 20;

interface ExecSettings {
  exec: ExecOptions;
  cluster: ClusterOptions;
  tls: () => TlsMaterial;
  clock: Clock;
  env: Environment;
}

interface Issued {
  authorization: string | undefined;
  cert: string | undefined;
  key: string | undefined;
  expiresAt: number;
}

/** Gets credentials from a command, such as `aws eks get-token`, and keeps them until they expire. */
export class ExecPlugin implements CredentialSource {
  readonly #settings: ExecSettings;
  #issued: Issued | undefined;
  #running: Promise<Issued> | undefined;
  #stopCommand: (() => void) | undefined;

  constructor(settings: ExecSettings) {
    checkPlugin(settings.exec);
    this.#settings = settings;
  }

  async current(): Promise<Credentials> {
    const { clock, tls } = this.#settings;
    const cached = this.#issued && timeOfDay(clock) < this.#issued.expiresAt ? this.#issued : undefined;
    const { authorization, cert, key } = cached ?? (await (this.#running ??= this.#refresh()));
    return { authorization, tls: { ca: tls().ca, cert, key } };
  }

  /** As in client-go, the next request gets new credentials and this one is not repeated. */
  refused(used: Credentials): boolean {
    const issued = this.#issued;
    if (issued?.authorization === used.authorization && issued?.cert === used.tls.cert)
      this.#issued = undefined;
    return false;
  }

  close(): void {
    this.#stopCommand?.();
  }

  async #refresh(): Promise<Issued> {
    try {
      this.#issued = await parseOutput(this.#settings.exec, await this.#run());
      return this.#issued;
    } finally {
      this.#running = undefined;
      this.#stopCommand = undefined;
    }
  }

  #run(): Promise<Buffer> {
    const { exec } = this.#settings;
    return new Promise((resolve, reject) => {
      const interactive = isInteractive(exec);
      const env = {
        ...this.#settings.env,
        ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
        KUBERNETES_EXEC_INFO: JSON.stringify(execInfo(this.#settings, interactive)),
      };
      const { command, args = [] } = exec;
      const launch: Launch =
        process.platform === "win32" ? launchOnWindows(command, args, env) : { file: command, args };
      const child = builtin("node:child_process").spawn(launch.file, launch.args, {
        env,
        windowsVerbatimArguments: launch.verbatim,
        stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
        windowsHide: !interactive,
      });
      const fail = (fault: string): void => {
        reject(pluginError(exec, fault));
        child.stdout.destroy();
        child.kill();
      };
      this.#stopCommand = () => fail("was stopped");
      const output: Buffer[] = [];
      let outputBytes = 0;
      child.stdout.on("data", (chunk: Buffer) => {
        output.push(chunk);
        if ((outputBytes += chunk.length) > LONGEST_OUTPUT) fail("printed more than 1 MB");
      });
      // The error itself is not kept: it lists the arguments, which may hold a client secret.
      child.on("error", ({ code }: NodeJS.ErrnoException) => {
        const hint = exec.installHint ? `\n\n${exec.installHint.trim()}` : "";
        fail(code === "ENOENT" ? `is not installed, or not on PATH${hint}` : `cannot be run (${code})`);
      });
      child.on("close", (code, signal) => {
        if (code === 0) resolve(Buffer.concat(output));
        else fail(signal ? `was ended by ${signal}` : `failed with exit code ${code}; see its error output`);
      });
    });
  }
}

function pluginError(exec: ExecOptions, fault: string): ConfigError {
  return new ConfigError(`the exec plugin ${JSON.stringify(exec.command)} ${fault}`);
}

function checkPlugin(exec: ExecOptions): void {
  const { command, apiVersion, interactiveMode } = exec;
  if (!command) throw new ConfigError("the exec plugin has no command");
  // Node would refuse it too, and quote the argument.
  const values = [...(exec.args ?? []), ...(exec.env ?? []).map(({ value }) => value)];
  if (values.join("").includes("\0")) throw pluginError(exec, "has a NUL in its arguments or environment");
  if (apiVersion !== V1 && apiVersion !== V1BETA1) {
    throw pluginError(exec, `has the apiVersion ${JSON.stringify(apiVersion)}; use ${V1} or ${V1BETA1}`);
  }
  if (
    !["Never", "IfAvailable", "Always"].includes(interactiveMode ?? (apiVersion === V1 ? "" : "IfAvailable"))
  ) {
    throw pluginError(exec, "needs an interactiveMode of Never, IfAvailable or Always");
  }
}

function isInteractive(exec: ExecOptions): boolean {
  if (exec.interactiveMode === "Never") return false;
  const terminal = builtin("node:tty").isatty(0);
  if (!terminal && exec.interactiveMode === "Always") {
    throw pluginError(exec, "must be interactive, but standard input is not a terminal");
  }
  return terminal;
}

function execInfo({ exec, cluster, tls }: ExecSettings, interactive: boolean): object {
  const { ca } = tls();
  const description = {
    server: cluster.server,
    "tls-server-name": cluster.tlsServerName,
    "insecure-skip-tls-verify": cluster.insecureSkipTlsVerify || undefined,
    "certificate-authority-data": ca && Buffer.from(ca).toString("base64"),
    "proxy-url": cluster.proxyUrl,
    "disable-compression": cluster.disableCompression || undefined,
    config: exec.clusterConfig ?? null,
  };
  const spec = { interactive, cluster: exec.provideClusterInfo ? description : undefined };
  return { kind: "ExecCredential", apiVersion: exec.apiVersion, spec };
}

interface ExecCredential {
  apiVersion?: unknown;
  status?: Record<string, unknown> | null;
}

/** No message quotes the output, which holds the credential. */
async function parseOutput(exec: ExecOptions, output: Buffer): Promise<Issued> {
  const parse = async (): Promise<unknown> => (await parseYaml(decodeText(output)))[0];
  const credential = (await parse().catch(() => undefined)) as ExecCredential | undefined;
  if (typeof credential !== "object" || credential === null) {
    throw pluginError(exec, "printed something other than an ExecCredential in JSON or YAML");
  }
  if (credential.apiVersion !== exec.apiVersion) {
    throw pluginError(exec, `printed an ExecCredential whose apiVersion is not ${exec.apiVersion}`);
  }
  const field = (name: string): string | undefined => {
    const value = credential.status?.[name];
    return typeof value === "string" && value !== "" ? value : undefined;
  };
  const [token, cert, key] = [field("token"), field("clientCertificateData"), field("clientKeyData")];
  if (!cert !== !key || !(token || cert)) {
    throw pluginError(
      exec,
      "must print status.token, or both status.clientCertificateData and clientKeyData",
    );
  }
  if (cert) createSecureContext({ cert, key });
  const expiry = field("expirationTimestamp");
  const expiresAt = expiry === undefined ? Infinity : Date.parse(expiry);
  if (Number.isNaN(expiresAt)) throw pluginError(exec, "printed an expirationTimestamp that is not a time");
  return { authorization: bearer(token), cert, key, expiresAt };
}
