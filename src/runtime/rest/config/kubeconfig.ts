import { oidcToken, type OidcHost } from "../auth/oidc.js";
import { ConfigError } from "../errors.js";
import { builtin } from "../node/builtins.js";
import type {
  ClusterOptions,
  ConnectOptions,
  CredentialOptions,
  Environment,
  ExecOptions,
  Impersonation,
  TokenSource,
} from "../options.js";
import { readKubeconfigFile, type Section } from "./kubeconfig-file.js";

const EXEC_EXTENSION = "client.authentication.k8s.io/exec";

/** What one context, or the pod, says about connecting. */
export interface Profile {
  cluster: ClusterOptions;
  /** A function, so that credentials which the caller replaces need not be usable. */
  credentials(host: OidcHost): CredentialOptions;
  impersonate?: Impersonation | undefined;
  namespace?: string | undefined;
}

/** Where kubectl looks when no file is named. */
export function defaultKubeconfigPaths(env: Environment): string[] {
  const path = builtin("node:path");
  if (env.KUBECONFIG) return [...new Set(env.KUBECONFIG.split(path.delimiter).filter(Boolean))];
  return [path.join(kubeFolder(env), "config")];
}

export function kubeFolder(env: Environment): string {
  const path = builtin("node:path");
  // On Windows, kubectl takes the first of these that holds a kubeconfig.
  const homes = [env.HOME, env.HOMEDRIVE && env.HOMEPATH && env.HOMEDRIVE + env.HOMEPATH, env.USERPROFILE];
  const folders = homes.flatMap((home) => (home ? path.join(home, ".kube") : []));
  const hasConfig = (folder: string): boolean => builtin("node:fs").existsSync(path.join(folder, "config"));
  const found = process.platform === "win32" ? folders.find(hasConfig) : undefined;
  return found ?? folders[0] ?? path.join(builtin("node:os").homedir(), ".kube");
}

/** Undefined if the files select no context. The first file to define something wins it whole. */
export async function loadKubeconfig(
  paths: readonly string[],
  { context: wanted }: Pick<ConnectOptions, "context">,
): Promise<Profile | undefined> {
  const files = await Promise.all(paths.map(readKubeconfigFile));
  const name = wanted || files.map((file) => file.text("current-context")).find(Boolean);
  if (name === undefined) return undefined;
  const context = findEntry(files, "context", name);
  const clusterName = context.text("cluster");
  if (clusterName === undefined) throw context.error("cluster", "is missing");
  const cluster = findEntry(files, "cluster", clusterName);
  const userName = context.text("user");
  const user = userName === undefined ? undefined : optionalEntry(files, "user", userName);
  return {
    cluster: clusterOptions(cluster),
    credentials: (host) =>
      userName
        ? credentialOptions(findEntry(files, "user", userName), cluster, (provider) =>
            providerToken(provider, userName, host),
          )
        : {},
    impersonate: user && impersonation(user),
    namespace: context.text("namespace"),
  };
}

type EntryKind = "context" | "cluster" | "user";

function optionalEntry(files: readonly Section[], kind: EntryKind, name: string): Section | undefined {
  const entry = files.flatMap((file) => file.sections(`${kind}s`)).find((one) => one.text("name") === name);
  return entry?.section(kind) ?? entry;
}

function findEntry(files: readonly Section[], kind: EntryKind, name: string): Section {
  const entry = optionalEntry(files, kind, name);
  if (entry) return entry;
  const entries = files.flatMap((file) => file.sections(`${kind}s`));
  const known = [...new Set(entries.map((candidate) => candidate.text("name")))].join(", ");
  const where = files.map(({ file }) => file).join(", ") || "any kubeconfig";
  throw new ConfigError(
    `there is no ${kind} ${JSON.stringify(name)} in ${where}${known && `; there is ${known}`}`,
  );
}

/** Paths are relative to the file that holds them. */
function pathIn(section: Section, key: string): string | undefined {
  const path = builtin("node:path");
  const given = section.text(key);
  return given && path.resolve(path.dirname(section.file), given);
}

function dataAndPath(section: Section, key: string): [data: string | undefined, path: string | undefined] {
  const [data, path] = [section.base64(`${key}-data`), pathIn(section, key)];
  if (data && path) throw section.error(key, `is given beside ${key}-data; keep one of the two`);
  return [data, path];
}

function clusterOptions(cluster: Section): ClusterOptions {
  const server = cluster.text("server");
  if (server === undefined) throw cluster.error("server", "is missing");
  const [ca, caFile] = dataAndPath(cluster, "certificate-authority");
  return {
    server,
    ca,
    caFile,
    insecureSkipTlsVerify: cluster.flag("insecure-skip-tls-verify"),
    tlsServerName: cluster.text("tls-server-name"),
    proxyUrl: cluster.text("proxy-url"),
    disableCompression: cluster.flag("disable-compression"),
  };
}

function credentialOptions(
  user: Section,
  cluster: Section,
  tokenOf: (provider: Section) => TokenSource,
): CredentialOptions {
  const [cert, certFile] = dataAndPath(user, "client-certificate");
  const [key, keyFile] = dataAndPath(user, "client-key");
  const exec = user.section("exec");
  const provider = user.section("auth-provider");
  return {
    token: user.text("token") ?? (provider && tokenOf(provider)),
    tokenFile: pathIn(user, "tokenFile"),
    username: user.text("username"),
    password: user.text("password"),
    cert,
    certFile,
    key,
    keyFile,
    exec: exec && execOptions(exec, cluster),
  };
}

/** kubectl has dropped every provider but oidc. */
function providerToken(provider: Section, userName: string, host: OidcHost): TokenSource {
  if (provider.text("name") !== "oidc") {
    throw provider.error("name", "names a provider that kubectl has removed; use the vendor's exec plugin");
  }
  const configOf = (section: Section | undefined): Section => {
    const config = section?.section("config");
    if (config) return config;
    throw provider.error("config", "is missing");
  };
  const reread = async (): Promise<Section> =>
    configOf(findEntry([await readKubeconfigFile(provider.file)], "user", userName).section("auth-provider"));
  return oidcToken(configOf(provider), reread, host);
}

function execOptions(exec: Section, cluster: Section): ExecOptions {
  const command = exec.text("command") ?? "";
  const isPath = command.includes("/") || command.includes(builtin("node:path").sep);
  const extension = cluster.sections("extensions").find((entry) => entry.text("name") === EXEC_EXTENSION);
  return {
    apiVersion: exec.text("apiVersion") ?? "",
    command: isPath ? (pathIn(exec, "command") ?? command) : command,
    args: exec.texts("args"),
    env: exec.sections("env").map((entry) => {
      const name = entry.text("name");
      if (name === undefined) throw entry.error("name", "is missing");
      return { name, value: entry.text("value") ?? "" };
    }),
    interactiveMode: exec.text("interactiveMode") as ExecOptions["interactiveMode"],
    provideClusterInfo: exec.flag("provideClusterInfo"),
    clusterConfig: extension?.raw("extension"),
    installHint: exec.text("installHint"),
  };
}

function impersonation(user: Section): Impersonation | undefined {
  const [name, uid, groups] = [user.text("as"), user.text("as-uid"), user.texts("as-groups")];
  const extras = user.section("as-user-extra");
  const extra = extras?.keys().map((key) => [key, extras.texts(key)] as const) ?? [];
  if (name !== undefined) return { user: name, uid, groups, extra: Object.fromEntries(extra) };
  if (uid || groups.length > 0 || extra.length > 0) {
    throw user.error("as", "is missing, and as-uid, as-groups and as-user-extra need it");
  }
  return undefined;
}
