import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Environment, findProgram, foldersOf, messageOf } from "../../runtime/index.js";
import { readDataFile } from "../../schema/index.js";
import { installationFolder, installOnce } from "./installation.js";

export interface BuildBinariesOptions {
  /** Read for `PATH`, `KGEN_CACHE_DIR` and `XDG_CACHE_HOME`, and given to Go. Default: `process.env`. */
  env?: Readonly<Record<string, string | undefined>> | undefined;
}

/** The release that kgen's `go.mod` pins, and where its programs are once they are built. */
export function pinnedRelease(env: Environment): { version: string; folder: string } {
  const goMod = readDataFile("cluster/go.mod");
  const version = /\bk8s\.io\/kubernetes v(\S+)/.exec(goMod)![1]!;
  const requirements = goMod.match(/\S+ v\d\S+/g)!.join("\n");
  const digest = createHash("sha256").update(requirements).digest("hex").slice(0, 8);
  return { version, folder: installationFolder(`kubernetes-${version}-${digest}`, env) };
}

/**
 * Compiles etcd, kube-apiserver and kube-controller-manager of a Kubernetes that is newer than conda-forge's
 * into the cache folder, where `startTestCluster` finds them, and returns their folder. It needs Go and about
 * 13 CPU-minutes, and does nothing when they are there.
 */
export async function buildClusterBinaries(options: BuildBinariesOptions = {}): Promise<string> {
  const env = options.env ?? process.env;
  const { version, folder } = pinnedRelease(env);
  await installOnce(folder, async (target, scratch) => {
    const go = findProgram("go", foldersOf(env["PATH"]));
    if (go === undefined) throw new Error(`Building Kubernetes ${version} needs Go, which is not on PATH`);
    process.stderr.write(
      `kgen/testing: building Kubernetes ${version} into ${folder}, which takes minutes\n`,
    );
    for (const name of ["go.mod", "go.sum"])
      await writeFile(join(scratch, name), readDataFile(`cluster/${name}`));
    await promisify(execFile)(
      go,
      ["build", "-buildvcs=false", `-ldflags=${linkerFlags(version)}`, "-o", `${target}/`, "tool"],
      // For this machine, whatever project the caller's settings are meant for.
      { cwd: scratch, env: { ...env, CGO_ENABLED: "0", GOWORK: "off", GOOS: "", GOARCH: "" } },
    ).catch((cause: unknown) => {
      throw new Error(`Building Kubernetes ${version} failed: ${messageOf(cause)}`, { cause });
    });
    // Go names etcd after its module, go.etcd.io/etcd/server.
    const extension = process.platform === "win32" ? ".exe" : "";
    await rename(join(target, `server${extension}`), join(target, `etcd${extension}`));
  });
  return folder;
}

/** Without its version, the server cannot tell which features are on. */
function linkerFlags(version: string): string {
  const [major, minor] = version.split(".");
  const stamps = [`gitVersion=v${version}`, `gitMajor=${major}`, `gitMinor=${minor}`];
  return ["-s -w", ...stamps.map((stamp) => `-X k8s.io/component-base/version.${stamp}`)].join(" ");
}
