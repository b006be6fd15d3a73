import { execFileSync } from "node:child_process";
import type { TestProject } from "vitest/node";
import { findClusterBinaries } from "../../src/testing/cluster/binaries.js";

declare module "vitest" {
  export interface ProvidedContext {
    hasCluster: boolean;
    kubernetesMinor: number;
  }
}

/** Finds or installs the servers once, before any test file needs them. */
export default async function setup(project: TestProject): Promise<(() => void) | undefined> {
  try {
    const env = { ...process.env, ...project.config.env };
    const { kubeApiserver, kubectl } = await findClusterBinaries({ env });
    // A server that was built here comes without kubectl, and conda-forge's brings one.
    if (kubectl === undefined) await findClusterBinaries({ env, kubernetes: "1.34" });
    const version = execFileSync(kubeApiserver, ["--version"], { encoding: "utf8" });
    project.provide("kubernetesMinor", Number(version.split(".")[1]));
    project.provide("hasCluster", true);
    return undefined;
  } catch (error) {
    if (process.env["CI"] === "true") throw error;
    project.provide("hasCluster", false);
    project.provide("kubernetesMinor", 34);
    const rule = "!".repeat(100);
    const warn = () =>
      console.error(
        `\n${rule}\nSKIPPING EVERY TEST THAT NEEDS A REAL API SERVER\n${(error as Error).message}\n${rule}\n`,
      );
    warn();
    // Again beside the summary, where it will be read.
    return warn;
  }
}
