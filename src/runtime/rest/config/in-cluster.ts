import { ConfigError } from "../errors.js";
import { builtin, readText } from "../node/builtins.js";
import type { Environment } from "../options.js";
import type { Profile } from "./kubeconfig.js";

const SERVICE_ACCOUNT_DIR = "/var/run/secrets/kubernetes.io/serviceaccount";

export function isInCluster(env: Environment): boolean {
  return Boolean(env.KUBERNETES_SERVICE_HOST && env.KUBERNETES_SERVICE_PORT);
}

/** The settings that the kubelet gives a pod. */
export function loadInCluster(env: Environment, directory = SERVICE_ACCOUNT_DIR): Profile {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port) {
    throw new ConfigError(
      "this is not a pod: KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not set",
    );
  }
  return {
    cluster: {
      server: `https://${host.includes(":") ? `[${host}]` : host}:${port}`,
      caFile: existing(directory, "ca.crt"),
    },
    credentials: () => ({ tokenFile: builtin("node:path").join(directory, "token") }),
    namespace: namespaceIn(env, directory),
  };
}

/** Undefined outside a pod, and in one without a service account. */
export function podNamespace(env: Environment, directory = SERVICE_ACCOUNT_DIR): string | undefined {
  return isInCluster(env) && existing(directory, "token") ? namespaceIn(env, directory) : undefined;
}

function namespaceIn(env: Environment, directory: string): string | undefined {
  const file = existing(directory, "namespace");
  return env.POD_NAMESPACE || (file && readText(file, "namespace file").trim());
}

function existing(directory: string, name: string): string | undefined {
  const path = builtin("node:path").join(directory, name);
  return builtin("node:fs").existsSync(path) ? path : undefined;
}
