import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { connect as dial } from "node:net";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test, vi } from "vitest";
import { Clientset } from "../../generated-samples/crd/gen/index.js";
import { connect, isExpired, isForbidden, isNetworkError, isNotFound } from "../../src/runtime/public.js";
import { reservePort } from "../../src/testing/cluster/ports.js";
import { buildClusterBinaries, findClusterBinaries, startTestCluster } from "../../src/testing/index.js";
import { describeWithCluster, hasCluster } from "../support/cluster.js";
import { crdFor, object } from "../support/crds.js";
import { root, sampleCrds, scratch } from "../support/generate.js";

const isListening = (url: string) =>
  new Promise<boolean>((resolve) => {
    const socket = dial(Number(new URL(url).port), "127.0.0.1", () => resolve(!!socket.destroy()));
    socket.on("error", () => resolve(false));
  });

describe.skipIf(process.platform === "win32")("finding the programs", () => {
  function programs(files: Record<string, string>): string {
    const folder = scratch(files);
    for (const name of Object.keys(files)) chmodSync(join(folder, name), 0o755);
    return folder;
  }
  const servers = () => programs({ etcd: "", "kube-apiserver": "" });
  const micromamba = (script: string) => programs({ micromamba: `#!/bin/sh\nPATH=/bin:/usr/bin\n${script}` });

  test("KUBEBUILDER_ASSETS comes before PATH", async () => {
    const [assets, path] = [servers(), servers()];
    expect((await findClusterBinaries({ env: { KUBEBUILDER_ASSETS: assets, PATH: path } })).etcd).toBe(
      join(assets, "etcd"),
    );
    expect((await findClusterBinaries({ env: { PATH: path } })).etcd).toBe(join(path, "etcd"));
  });

  test("installs that race leave one whole folder, which is then reused", async () => {
    const PATH = micromamba(
      'mkdir -p "$5/bin"; cd "$5/bin"; touch etcd; sleep 0.2; touch kube-apiserver kubectl; chmod +x *',
    );
    const cache = scratch();
    const [first, second] = await Promise.all(
      [0, 1].map(() => findClusterBinaries({ env: { PATH, KGEN_CACHE_DIR: cache } })),
    );
    expect(first).toEqual(second);
    expect(existsSync(first!.kubectl!)).toBe(true);
    expect(readdirSync(cache)).toHaveLength(1);
    expect(await findClusterBinaries({ env: { KGEN_CACHE_DIR: cache } })).toEqual(first);
  });

  test("KGEN_KUBERNETES_VERSION chooses the release, whatever is on PATH", async () => {
    const installer = micromamba(
      'mkdir -p "$5/bin"; cd "$5/bin"; echo "$@" > etcd; touch kube-apiserver; chmod +x *',
    );
    const env = { PATH: `${servers()}:${installer}`, KGEN_CACHE_DIR: scratch() };
    const find = (version: string) =>
      findClusterBinaries({ env: { ...env, KGEN_KUBERNETES_VERSION: version } });
    expect(readFileSync((await find("1.29")).etcd, "utf8")).toContain("kubernetes-server=1.29.4 ");
    expect(await find("v1.29.4")).toEqual(await find("1.29"));
    expect(readFileSync((await find("1.31.2")).etcd, "utf8")).toContain("kubernetes-server=1.31.2 ");
    await expect(find("latest")).rejects.toThrow('such as 1.29 or 1.34.3, not "latest"');
  });

  const go = (script: string) => programs({ go: `#!/bin/sh\nPATH=/bin:/usr/bin\n${script}` });
  const COMPILE =
    'test -s go.sum && mkdir "$5" && cd "$5" && echo "$@" > server && touch kube-apiserver && chmod +x *';

  test("a build is made once, and is then preferred to conda-forge's release", async () => {
    const env = { KGEN_CACHE_DIR: scratch() };
    await expect(findClusterBinaries({ env, kubernetes: "1.37" })).rejects.toThrow(
      /The option kubernetes asks for 1.37, which is not built yet.*buildClusterBinaries/s,
    );
    const folder = await buildClusterBinaries({ env: { ...env, PATH: go(COMPILE) } });
    expect(readFileSync(join(folder, "etcd"), "utf8")).toContain("version.gitMinor=37");
    expect(await buildClusterBinaries({ env })).toBe(folder);
    for (const kubernetes of [undefined, "1.37", "v1.37.3"]) {
      expect((await findClusterBinaries({ env, kubernetes })).etcd).toBe(join(folder, "etcd"));
    }
    for (const kubernetes of ["1.3", "1.34", "1.36"]) {
      await expect(findClusterBinaries({ env, kubernetes })).rejects.toThrow(/micromamba.*builds 1.37.3/s);
    }
  });

  test("a build that fails or is killed leaves nothing in the way of the next", async () => {
    const env = { KGEN_CACHE_DIR: scratch() };
    await expect(buildClusterBinaries({ env })).rejects.toThrow("needs Go, which is not on PATH");
    await expect(
      buildClusterBinaries({ env: { ...env, PATH: go("echo no network >&2; exit 1") } }),
    ).rejects.toThrow("no network");
    const killed = spawn(process.execPath, ["--import", "tsx", "hack/build-cluster.ts"], {
      cwd: root,
      env: { ...env, PATH: go(`${COMPILE}; kill -9 $PPID`) },
    });
    expect(await once(killed, "exit")).toEqual([null, "SIGKILL"]);
    expect(readdirSync(env.KGEN_CACHE_DIR)).toEqual([expect.stringContaining(".partial-")]);
    await expect(findClusterBinaries({ env, kubernetes: "1.37" })).rejects.toThrow("not built yet");
    const folder = await buildClusterBinaries({ env: { ...env, PATH: go(COMPILE) } });
    expect(readdirSync(env.KGEN_CACHE_DIR)).toEqual([basename(folder)]);
  });

  test("a failure says why, and what to do", async () => {
    const cache = scratch();
    await expect(findClusterBinaries({ env: { KGEN_CACHE_DIR: cache } })).rejects.toThrow(
      /micromamba is not on PATH.*setup-envtest/s,
    );
    const PATH = micromamba("echo no network >&2; exit 1");
    await expect(findClusterBinaries({ env: { PATH, KGEN_CACHE_DIR: cache } })).rejects.toThrow("no network");
    expect(readdirSync(cache)).toEqual([]);
  });
});

test("reserved ports are all different", async () => {
  const reserved = await Promise.all(Array.from({ length: 300 }, reservePort));
  for (const port of reserved) port.release();
  expect(new Set(reserved.map(({ port }) => port)).size).toBe(300);
});

test("bad CRD sources are refused before anything starts", async () => {
  await expect(startTestCluster({ crds: "no/such/folder" })).rejects.toThrow("no such file or folder");
  await expect(startTestCluster({ crds: [{ kind: "Pod" }] })).rejects.toThrow(
    "Found no CustomResourceDefinition",
  );
});

describe.skipIf(!hasCluster)("starting and ending", () => {
  test("a server that cannot start fails with the end of its log", async () => {
    await expect(startTestCluster({ apiServerFlags: ["--no-such-flag"] })).rejects.toThrow(
      /kube-apiserver exited with code 1.*unknown flag: --no-such-flag/s,
    );
  });

  test("a test process that is killed leaves no server and no folder", async () => {
    const script = `import { startTestCluster } from "./src/testing/index.ts";
      const { url, kubeconfig } = await startTestCluster();
      console.log(JSON.stringify({ url, kubeconfig }));
      setInterval(() => {}, 1000);`;
    const args = ["--import", "tsx", "--input-type=module", "-e", script];
    const child = spawn(process.execPath, args, { cwd: root, stdio: ["ignore", "pipe", "inherit"] });
    const { url, kubeconfig } = JSON.parse(String(await once(child.stdout, "data")));
    const remains = async () => [await isListening(url), existsSync(dirname(kubeconfig))];
    expect(await remains()).toEqual([true, true]);
    child.kill("SIGKILL");
    await vi.waitFor(async () => expect(await remains()).toEqual([false, false]), 60_000);
  }, 300_000);
});

const options = {
  crds: [sampleCrds, crdFor(object({}))],
  auth: "certificate",
  users: [{ name: "ann", token: "ann's,token" }],
  controllerManager: true,
} as const;

describeWithCluster("a running cluster", options, (cluster) => {
  const manors = () => new Clientset(cluster.transport).farmV1().manors("default");
  const manor = (name: string, metadata = {}) => ({ metadata: { name, ...metadata }, spec: { image: "x" } });

  test("serves CRDs from folders and objects, to kubectl too", async ({ skip }) => {
    const { kubectl } = cluster.binaries;
    if (kubectl === undefined) return skip();
    const args = ["--kubeconfig", cluster.kubeconfig, "--cache-dir", scratch(), "get", "crd", "-o", "name"];
    expect((await promisify(execFile)(kubectl, args)).stdout).toMatch(
      /ats\.cnat.*barns\.farm.*manors\.farm.*things\.test/s,
    );
  });

  test("knows other users, by token and by certificate", async () => {
    const byToken = JSON.parse(readFileSync(cluster.kubeconfig, "utf8"));
    byToken.users[0].user = { token: options.users[0].token };
    const kubeconfigs = {
      ann: join(scratch({ config: JSON.stringify(byToken) }), "config"),
      bob: cluster.kubeconfigFor({ name: "bob" }),
    };
    for (const [name, kubeconfig] of Object.entries(kubeconfigs)) {
      const transport = await connect({ kubeconfig });
      const error = await new Clientset(transport)
        .farmV1()
        .barns()
        .list()
        .catch((caught) => caught);
      await transport.close();
      expect([isForbidden(error), error.message]).toEqual([true, expect.stringContaining(`User "${name}"`)]);
    }
  });

  test("collects garbage", async () => {
    const { apiVersion, kind, metadata } = await manors().create(manor("owner"));
    await manors().create(
      manor("child", { ownerReferences: [{ apiVersion, kind, name: "owner", uid: metadata.uid }] }),
    );
    await manors().delete("owner");
    await vi.waitFor(() => expect(manors().get("child")).rejects.toSatisfy(isNotFound), 100_000);
  });

  test("keeps its data, but not its history, through a compaction and a restart", async () => {
    const { resourceVersion } = (await manors().create(manor("kept"))).metadata;
    await cluster.compact();
    await cluster.killApiServer();
    await expect(manors().create(manor("lost"))).rejects.toSatisfy(isNetworkError);
    await cluster.startApiServer();
    expect((await manors().get("kept")).metadata.resourceVersion).toBe(resourceVersion);
    await expect(manors().watch({ resourceVersion }).next()).rejects.toSatisfy(isExpired);
  }, 300_000);

  test("stops, more than once, and leaves nothing", async () => {
    await Promise.all([cluster.stop(), cluster[Symbol.asyncDispose]()]);
    expect([await isListening(cluster.url), existsSync(dirname(cluster.kubeconfig))]).toEqual([false, false]);
  });
});
