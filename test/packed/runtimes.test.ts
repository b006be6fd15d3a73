import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { beforeAll, describe, expect, test } from "vitest";
import { CertificateAuthority } from "../../src/testing/cluster/certificates.js";
import type { TestCluster } from "../../src/testing/index.js";
import { startClusterWithNode } from "../streams/kubelet.js";
import { createNamespace, hasCluster } from "../support/cluster.js";
import type { Folder } from "../support/folder.js";
import { sampleCrds } from "../support/paths.js";
import { emptyProject, packSdk, program } from "./projects.js";
import { bun, deno } from "./runtimes.js";

describe.skipIf(!hasCluster)("an SDK on a real server", () => {
  let app: Folder;
  let cluster: TestCluster;
  beforeAll(async () => {
    app = emptyProject();
    app.write({ "package.json": { private: true }, "tour.mjs": program("sdk-tour.mjs") });
    await app.run(
      "npm",
      "install",
      await packSdk(sampleCrds, "--builtin", "core/v1", "--package", "farm-sdk"),
    );
    const node = await startClusterWithNode();
    ({ cluster } = node);
    await cluster.installCrds(sampleCrds);
    await node.addPod("web");
    return () => node.stop();
  });

  test.each([
    ["Bun", bun],
    ["Deno", deno],
  ])("works under %s", async (name, install) => {
    const [runtime, ...flags] = await install();
    const kubeconfig = cluster.kubeconfigFor({ name, groups: ["system:masters"] });
    const otherAuthority = btoa(new CertificateAuthority().cert);
    app.write({ stranger: readFileSync(kubeconfig, "utf8").replace(btoa(cluster.ca), otherAuthority) });
    const settings = {
      kubeconfig,
      strangerKubeconfig: join(app.path, "stranger"),
      namespace: await createNamespace(cluster.transport),
      restartedFile: join(app.path, `restarted-${name}`),
    };
    const child = spawn(runtime, [...flags, "tour.mjs", JSON.stringify(settings)], {
      cwd: app.path,
      stdio: ["ignore", "pipe", "inherit"],
      env: app.env,
      timeout: 180_000,
    });
    const ended = once(child, "exit");
    const lines: string[] = [];
    for await (const line of createInterface(child.stdout)) {
      lines.push(line);
      if (line !== "restart") continue;
      await cluster.restartApiServer();
      writeFileSync(settings.restartedFile, "");
    }
    expect(lines.at(-1)).toBe("ok an informer through a restart");
    expect(await ended).toEqual([0, null]);
  });
});
