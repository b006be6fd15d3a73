import type { TestProject } from "vitest/node";
import { findClusterBinaries } from "../../src/testing/cluster/binaries.js";

declare module "vitest" {
  export interface ProvidedContext {
    hasCluster: boolean;
  }
}

/** Finds or installs the servers once, before any test file needs them. */
export default async function setup(project: TestProject): Promise<(() => void) | undefined> {
  try {
    await findClusterBinaries({ env: { ...process.env, ...project.config.env } });
    project.provide("hasCluster", true);
    return undefined;
  } catch (error) {
    if (process.env["CI"] === "true") throw error;
    project.provide("hasCluster", false);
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
