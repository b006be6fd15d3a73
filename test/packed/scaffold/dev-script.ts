import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { TestCluster } from "../../../src/testing/index.js";
import type { Folder } from "../../support/folder.js";
import { kubectl } from "../../support/operator.js";
import { until } from "../../support/replica.js";

/** What `npm run dev` runs must lead to a denied `kubectl apply`, and leave nothing behind. */
export async function checkDevScript(
  project: Folder,
  tools: TestCluster,
  { file, denial }: { file: string; denial: RegExp },
): Promise<void> {
  await project.run("npm", "run", "predev");
  const child = spawn(process.execPath, ["scripts/dev.js", "--log-level=debug"], {
    cwd: project.path,
    env: project.env,
  });
  const closed = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  let kubeconfig = "";
  try {
    await until("the operator runs", () => {
      expect(child.exitCode, output).toBe(null);
      return output.includes("Starting the manager");
    });
    kubeconfig = /KUBECONFIG=(.+)/.exec(output)?.[1] ?? expect.unreachable(output);
    const apply = (path: string): Promise<string> =>
      kubectl(tools, `--kubeconfig=${kubeconfig}`, "apply", "-f", path);
    await until("its webhooks answer", () =>
      apply(join(project.path, "config/samples")).then(Boolean, () => false),
    );
    await expect(apply(file)).rejects.toThrow(denial);
    await until("it logs at the debug level", () => output.includes('"level":"debug"'));
  } finally {
    child.kill();
    await closed;
  }
  expect(child.exitCode, output).toBe(0);
  expect(existsSync(kubeconfig), "the cluster's folder is left").toBe(false);
}
