import { pluginToRun } from "../auth/credentials.js";
import type { OidcHost } from "../auth/oidc.js";
import { ConfigError } from "../errors.js";
import { builtin } from "../node/builtins.js";
import { withoutUndefined, type ConnectOptions, type Environment } from "../options.js";
import { parseServerUrl } from "../url.js";
import { adaptKubeConfig } from "./client-node.js";
import { isInCluster, loadInCluster, podNamespace } from "./in-cluster.js";
import { defaultKubeconfigPaths, loadKubeconfig, type Profile } from "./kubeconfig.js";
import { applyPluginPolicy } from "./kuberc.js";

const CREDENTIALS = ["token", "tokenFile", "username", "cert", "certFile", "exec"] as const;

/** Fills in the options from the kubeconfig or the pod. What the caller gave wins, as kubectl's flags do. */
export async function resolveOptions(
  given: ConnectOptions,
  env: Environment,
  host: OidcHost,
): Promise<{ options: ConnectOptions; server: URL }> {
  const profile = await loadProfile(given, env);
  const { ca, caFile, insecureSkipTlsVerify, ...address } = profile.cluster;
  const ownTrust = given.ca || given.caFile || given.insecureSkipTlsVerify;
  const options: ConnectOptions = {
    ...address,
    ...(ownTrust ? {} : { ca, caFile, insecureSkipTlsVerify }),
    impersonate: profile.impersonate,
    namespace: profile.namespace,
    ...withoutUndefined(given),
  };
  const server = parseServerUrl(options.server ?? "", defaultScheme(given, options));
  // As in kubectl, a kubeconfig's credentials never travel in the clear.
  if (server.protocol === "https:" && !CREDENTIALS.some((name) => given[name])) {
    Object.assign(options, profile.credentials(host));
    const exec = pluginToRun(options);
    if (exec) options.exec = await applyPluginPolicy(exec, env);
  }
  return { options, server };
}

async function loadProfile(options: ConnectOptions, env: Environment): Promise<Profile> {
  const { kubeconfig, context, inCluster, serviceAccountDir } = options;
  if (inCluster) {
    if (kubeconfig || context) throw new ConfigError("inCluster excludes kubeconfig and context; keep one");
    return loadInCluster(env, serviceAccountDir);
  }
  if (kubeconfig && typeof kubeconfig !== "string") return adaptKubeConfig(kubeconfig, context);
  if (options.server !== undefined && !kubeconfig && !context)
    return { cluster: {}, credentials: () => ({}) };

  const candidates = kubeconfig ? [kubeconfig] : defaultKubeconfigPaths(env);
  const paths = kubeconfig ? candidates : candidates.filter((path) => builtin("node:fs").existsSync(path));
  const profile = await loadKubeconfig(paths, options);
  if (profile) {
    // As in client-go, a context without a namespace means the pod's.
    if (inCluster !== false) profile.namespace ??= podNamespace(env, serviceAccountDir);
    return profile;
  }
  if (!kubeconfig && inCluster !== false && isInCluster(env)) return loadInCluster(env, serviceAccountDir);
  throw new ConfigError(
    paths.length > 0
      ? `${paths.join(", ")}: no current-context is set; pass a context, or run kubectl config use-context`
      : `found no kubeconfig at ${candidates.join(", ")}, and no pod's service account; ` +
          "set KUBECONFIG, or pass kubeconfig or server",
  );
}

/** kubectl reads a kubeconfig's bare `host:port` as HTTP unless its cluster says something of TLS. */
function defaultScheme(given: ConnectOptions, resolved: ConnectOptions): "http" | "https" {
  return given.server || resolved.ca || resolved.caFile || resolved.insecureSkipTlsVerify ? "https" : "http";
}
