import { delimiter } from "node:path";
import { findProgram, foldersOf, messageOf } from "../../runtime/index.js";
import { condaBinFolder, installFromConda } from "./conda.js";

/** Absolute paths of the programs that a test cluster runs. */
export interface ClusterBinaries {
  etcd: string;
  kubeApiserver: string;
  /** Undefined when the source of the other programs lacks it and it is not on PATH. */
  kubeControllerManager: string | undefined;
  /** Undefined when the source of the other programs lacks it and it is not on PATH. */
  kubectl: string | undefined;
}

export interface FindBinariesOptions {
  /** Passes over a source that lacks kube-controller-manager. Default: false. */
  controllerManager?: boolean | undefined;
  /**
   * Read for `KGEN_KUBERNETES_VERSION`, `KUBEBUILDER_ASSETS`, `PATH`, `KGEN_CACHE_DIR` and `XDG_CACHE_HOME`.
   * Default: `process.env`.
   */
  env?: Readonly<Record<string, string | undefined>> | undefined;
}

const DEFAULT_VERSION = "1.34.3";
/** conda-forge's release of each minor version that kgen is tested on. */
const RELEASES = ["1.29.4", "1.30.3", "1.31.4", "1.32.3", "1.33.4", DEFAULT_VERSION];

/**
 * Finds etcd and kube-apiserver in `KUBEBUILDER_ASSETS`, else on PATH, else installs them from conda-forge
 * into a cache folder with micromamba. `KGEN_KUBERNETES_VERSION`, such as `1.29`, goes straight to the
 * cache folder. Rejects with advice when none of these works.
 */
export async function findClusterBinaries(options: FindBinariesOptions = {}): Promise<ClusterBinaries> {
  const env = options.env ?? process.env;
  const needed = [
    "etcd",
    "kube-apiserver",
    ...(options.controllerManager ? ["kube-controller-manager"] : []),
  ];
  const asked = env["KGEN_KUBERNETES_VERSION"];
  const version = asked ? releaseOf(asked) : DEFAULT_VERSION;
  const installation = `kubernetes-${version}`;
  // Programs from elsewhere may be of any version.
  const path = asked ? [] : foldersOf(env["PATH"]);
  const assets = asked ? [] : foldersOf(env["KUBEBUILDER_ASSETS"]);
  const cached = [condaBinFolder(installation, env)];
  const complete = (source: string[]): boolean => needed.every((name) => findProgram(name, source));

  if (assets.length > 0 && !complete(assets)) {
    const missing = needed.filter((name) => !findProgram(name, assets));
    const fault = `KUBEBUILDER_ASSETS (${assets.join(delimiter)}) lacks ${missing.join(" and ")}`;
    // setup-envtest brings no controller manager. Any other gap is a mistake, and would test another version.
    if (missing.join() !== "kube-controller-manager") throw new Error(`${fault}; correct it, or unset it`);
    process.emitWarning(`${fault}; looking elsewhere`);
  }
  const source = [assets, path, cached].find(complete);
  if (source === undefined) {
    const packages = [`kubernetes-server=${version}`, `kubernetes-client=${version}`, "etcd"];
    try {
      const folder = await installFromConda(installation, packages, env);
      if (!complete(cached)) throw new Error(`${folder} is incomplete; delete its parent to install again`);
    } catch (cause) {
      if (!asked) throw unavailable(needed, messageOf(cause));
      throw new Error(`KGEN_KUBERNETES_VERSION asks for ${version}, but ${messageOf(cause)}`, { cause });
    }
  }
  const search = [...(source ?? cached), ...path, ...cached];
  return {
    etcd: findProgram("etcd", search)!,
    kubeApiserver: findProgram("kube-apiserver", search)!,
    kubeControllerManager: findProgram("kube-controller-manager", search),
    kubectl: findProgram("kubectl", search),
  };
}

function releaseOf(asked: string): string {
  const [, version] = /^v?(1\.\d+(?:\.\d+)?)$/.exec(asked.trim()) ?? [];
  if (version === undefined) {
    throw new Error(
      `KGEN_KUBERNETES_VERSION must be a version such as 1.29 or ${DEFAULT_VERSION}, not ${JSON.stringify(asked)}`,
    );
  }
  return RELEASES.find((release) => release.startsWith(`${version}.`)) ?? version;
}

function unavailable(needed: readonly string[], cause: string): Error {
  return new Error(
    [
      `A test cluster needs ${needed.join(", ")}. They are not in KUBEBUILDER_ASSETS or on PATH, and ${cause.trim()}.`,
      "To get them, do one of these:",
      "  - install micromamba, and the next run fetches them from conda-forge",
      '  - export KUBEBUILDER_ASSETS="$(setup-envtest use -p path)"',
      "  - put them on PATH",
    ].join("\n"),
  );
}
