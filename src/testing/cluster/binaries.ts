import { existsSync } from "node:fs";
import { delimiter } from "node:path";
import { type Environment, findProgram, foldersOf, messageOf } from "../../runtime/index.js";
import { condaBinFolder, installFromConda } from "./conda.js";
import { pinnedRelease } from "./go-build.js";
import { installationFolder } from "./installation.js";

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
  /** A version such as `1.37` or `1.34.3`. Default: `KGEN_KUBERNETES_VERSION`, else whichever is found. */
  kubernetes?: string | undefined;
  /** Passes over a source that lacks kube-controller-manager. Default: false. */
  controllerManager?: boolean | undefined;
  /**
   * Read for `KGEN_KUBERNETES_VERSION`, `KUBEBUILDER_ASSETS`, `PATH`, `KGEN_CACHE_DIR` and `XDG_CACHE_HOME`.
   * Default: `process.env`.
   */
  env?: Readonly<Record<string, string | undefined>> | undefined;
}

const BUILD_COMMAND = `node -e "require('kgen/testing').buildClusterBinaries()"`;
const NEWEST_IN_CONDA = "1.34.3";
/** conda-forge's release of each minor version that kgen is tested on. */
const CONDA_RELEASES = ["1.29.4", "1.30.3", "1.31.4", "1.32.3", "1.33.4", NEWEST_IN_CONDA];

/**
 * Finds etcd and kube-apiserver in `KUBEBUILDER_ASSETS`, else on PATH, else where `buildClusterBinaries` put
 * them, else installs them from conda-forge into a cache folder with micromamba. A version that is asked for
 * comes only from the last two. Rejects with advice when none of these works.
 */
export async function findClusterBinaries(options: FindBinariesOptions = {}): Promise<ClusterBinaries> {
  const env = options.env ?? process.env;
  const needed = [
    "etcd",
    "kube-apiserver",
    ...(options.controllerManager ? ["kube-controller-manager"] : []),
  ];
  const asked = options.kubernetes ?? (env["KGEN_KUBERNETES_VERSION"] || undefined);
  const asker = options.kubernetes === undefined ? "KGEN_KUBERNETES_VERSION" : "The option kubernetes";
  const source =
    asked === undefined ? await findAnyRelease(needed, env) : await findRelease(asked, asker, needed, env);
  // A build has no kubectl.
  const search = [...source, condaBinFolder(`kubernetes-${NEWEST_IN_CONDA}`, env), ...foldersOf(env["PATH"])];
  return {
    etcd: findProgram("etcd", search)!,
    kubeApiserver: findProgram("kube-apiserver", search)!,
    kubeControllerManager: findProgram("kube-controller-manager", search),
    kubectl: findProgram("kubectl", search),
  };
}

function missingFrom(folders: string[], needed: readonly string[]): string[] {
  return needed.filter((name) => !findProgram(name, folders));
}

async function findAnyRelease(needed: readonly string[], env: Environment): Promise<string[]> {
  const assets = foldersOf(env["KUBEBUILDER_ASSETS"]);
  const missing = missingFrom(assets, needed);
  if (assets.length > 0 && missing.length > 0) {
    const fault = `KUBEBUILDER_ASSETS (${assets.join(delimiter)}) lacks ${missing.join(" and ")}`;
    // setup-envtest brings no controller manager. Any other gap is a mistake, and would test another version.
    if (missing.join() !== "kube-controller-manager") throw new Error(`${fault}; correct it, or unset it`);
    process.emitWarning(`${fault}; looking elsewhere`);
  }
  const sources = [assets, foldersOf(env["PATH"]), [pinnedRelease(env).folder]];
  return (
    sources.find((folders) => missingFrom(folders, needed).length === 0) ??
    installRelease(NEWEST_IN_CONDA, needed, env).catch((cause: unknown) => {
      throw unavailable(needed, messageOf(cause));
    })
  );
}

async function findRelease(
  asked: string,
  asker: string,
  needed: readonly string[],
  env: Environment,
): Promise<string[]> {
  const [, version] = /^v?(1\.\d+(?:\.\d+)?)$/.exec(String(asked).trim()) ?? [];
  if (version === undefined) {
    throw new Error(
      `${asker} must be a version such as 1.29 or ${NEWEST_IN_CONDA}, not ${JSON.stringify(asked)}`,
    );
  }
  const matches = (release: string): boolean => `${release}.`.startsWith(`${version}.`);
  const pinned = pinnedRelease(env);
  if (matches(pinned.version)) {
    if (existsSync(pinned.folder)) return checked(pinned.folder, pinned.folder, needed);
    throw new Error(
      `${asker} asks for ${version}, which is not built yet. With Go on PATH, run this once:\n  ${BUILD_COMMAND}`,
    );
  }
  const release = CONDA_RELEASES.find(matches) ?? version;
  return installRelease(release, needed, env).catch((cause: unknown) => {
    const known = `kgen installs ${CONDA_RELEASES.join(", ")} and builds ${pinned.version}`;
    const advice = `For another, ask for no version and set KUBEBUILDER_ASSETS`;
    throw new Error(`${asker} asks for ${release}, but ${messageOf(cause).trim()}\n${known}. ${advice}.`, {
      cause,
    });
  });
}

async function installRelease(
  version: string,
  needed: readonly string[],
  env: Environment,
): Promise<string[]> {
  const name = `kubernetes-${version}`;
  const packages = [`kubernetes-server=${version}`, `kubernetes-client=${version}`, "etcd"];
  return checked(await installFromConda(name, packages, env), installationFolder(name, env), needed);
}

function checked(folder: string, installation: string, needed: readonly string[]): string[] {
  const missing = missingFrom([folder], needed);
  if (missing.length === 0) return [folder];
  throw new Error(`${installation} lacks ${missing.join(" and ")}; delete it to install again`);
}

function unavailable(needed: readonly string[], cause: string): Error {
  return new Error(
    [
      `A test cluster needs ${needed.join(", ")}. They are not in KUBEBUILDER_ASSETS or on PATH, and ${cause.trim()}.`,
      "To get them, do one of these:",
      "  - install micromamba, and the next run fetches them from conda-forge",
      `  - install Go, and run ${BUILD_COMMAND}`,
      '  - export KUBEBUILDER_ASSETS="$(setup-envtest use -p path)"',
      "  - put them on PATH",
    ].join("\n"),
  );
}
