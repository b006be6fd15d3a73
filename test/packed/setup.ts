import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { Folder } from "../support/folder.js";
import { root } from "../support/paths.js";

declare module "vitest" {
  export interface ProvidedContext {
    /** `installed` is a project that has the tarball. `scratch` is outside any project. */
    packed: { tarball: string; installed: string; scratch: string };
  }
}

/** Packs kgen and installs it, once for all the tests. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "kgen-packed-")));
  const checkout = new Folder(root);
  // Stands for the output of a source file that has since been deleted.
  checkout.write({ "dist/stale.js": "" });
  const tarball = await checkout.pack(scratch);
  const app = new Folder(join(scratch, "installed"));
  app.write({ "package.json": { private: true, type: "module" } });
  // The other tests have React 19.
  const react = ["react@18", "react-dom@18", "@types/react@18"];
  await app.run("npm", "install", tarball, "jest@30.5.2", ...react);
  project.provide("packed", { tarball, installed: app.path, scratch });
  return () => rm(scratch, { recursive: true, force: true });
}
