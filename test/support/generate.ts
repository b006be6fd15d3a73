import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import { type EmitOptions, emitClientset } from "../../src/generator/emit/index.js";
import { Diagnostics, formatDiagnostic } from "../../src/generator/common/diagnostics.js";
import { loadModel, type SourceRequest } from "../../src/generator/sources/index.js";
import { root, sampleCrds } from "./paths.js";
import { kubernetes } from "./cluster.js";

export { root, sampleCrds };

const scratchFolders: string[] = [];
afterAll(() => {
  for (const folder of scratchFolders.splice(0)) rmSync(folder, { recursive: true, force: true });
});

/** A folder inside the package, where `kgen/runtime` resolves. Removed after the file's tests. */
export function scratch(files: Record<string, string | Uint8Array> = {}): string {
  mkdirSync(join(root, ".tmp"), { recursive: true });
  const folder = mkdtempSync(join(root, ".tmp", "test-"));
  scratchFolders.push(folder);
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

type Request = Partial<SourceRequest & EmitOptions>;

/** Sources → model → emit, in memory, for the test cluster's release. `files` is empty if there was an error. */
export async function emit(request: Request) {
  const diagnostics = new Diagnostics();
  const { model, skipped } = await loadModel({ inputs: [], cwd: root, kubernetes, ...request }, diagnostics);
  const options = { header: "", importExtension: ".js", kubernetes, ...request } as const;
  const emitted = diagnostics.hasErrors ? [] : emitClientset(model, options, diagnostics).files;
  const files = Object.fromEntries(
    diagnostics.hasErrors ? [] : emitted.map(({ path, text }) => [path, text]),
  );
  return {
    model,
    skipped,
    files,
    messages: diagnostics.all.map(formatDiagnostic),
    failed: diagnostics.hasErrors,
  };
}

/** Generates into `<folder>/gen`, and throws on an error. `load("index.ts")` imports from there. */
export async function generateInScratch(request: Request, folder = scratch()) {
  const { files, messages, failed } = await emit(request);
  if (failed) throw new Error(messages.join("\n"));
  writeFiles(join(folder, "gen"), files);
  return { folder, files, messages, load: (path = "index.ts") => import(join(folder, "gen", path)) };
}
