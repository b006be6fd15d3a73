import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { TestCluster } from "../../src/testing/index.js";
import { Folder } from "./folder.js";
import { root } from "./paths.js";
import { Replica } from "./replica.js";

export const SAMPLE = join(root, "generated-samples/operator");

/** Runs kubectl as the administrator, unless the arguments name another kubeconfig. */
export function kubectl(cluster: TestCluster, ...args: string[]): Promise<string> {
  if (cluster.binaries.kubectl === undefined) throw new Error("kubectl was not found beside kube-apiserver");
  const cache = `--cache-dir=${join(dirname(cluster.kubeconfig), "kubectl-cache")}`;
  return new Folder(root).run(cluster.binaries.kubectl, `--kubeconfig=${cluster.kubeconfig}`, cache, ...args);
}

/** Writes a kubeconfig that holds only a service account's token and namespace, as a pod has them, and returns its path. */
export async function kubeconfigOf(
  cluster: TestCluster,
  namespace: string,
  account: string,
): Promise<string> {
  const token = await kubectl(cluster, "create", "token", account, "-n", namespace);
  const config = JSON.parse(readFileSync(cluster.kubeconfig, "utf8")) as Record<
    "users" | "contexts",
    { name: string; context?: object }[]
  >;
  const users = config.users.map(({ name }) => ({ name, user: { token } }));
  const contexts = config.contexts.map(({ name, context }) => ({ name, context: { ...context, namespace } }));
  const path = join(dirname(cluster.kubeconfig), `${account}.json`);
  writeFileSync(path, JSON.stringify({ ...config, users, contexts }));
  return path;
}

/** Installs the Manor operator's generated roles. Returns a function that starts `program` under them. */
export async function installManorOperator(
  cluster: TestCluster,
  program: readonly string[] = ["--import=tsx", join(SAMPLE, "src/main.ts")],
): Promise<(...flags: string[]) => Promise<Replica>> {
  await kubectl(cluster, "create", "namespace", "farm-system");
  await kubectl(cluster, "create", "serviceaccount", "manor-operator", "-n", "farm-system");
  await kubectl(cluster, "apply", "-f", join(SAMPLE, "config/rbac"));
  const kubeconfig = await kubeconfigOf(cluster, "farm-system", "manor-operator");
  return (...flags) => Replica.start(root, kubeconfig, [...program, ...flags]);
}
