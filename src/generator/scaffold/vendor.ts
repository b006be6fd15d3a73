import { execSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { PACKAGE_ROOT } from "../common/installation.js";

/** This installation of kgen, as the tarball that `npm pack` makes. */
export function packOwnPackage(): Uint8Array {
  const root = fileURLToPath(PACKAGE_ROOT);
  const text = readFileSync(join(root, "package.json"), "utf8");
  // npm runs `prepare` even under --ignore-scripts, and an installed kgen has nothing to build from.
  const { scripts: _scripts, ...manifest } = JSON.parse(text) as { scripts?: object; files: string[] };
  const stage = mkdtempSync(join(tmpdir(), "kgen-pack-"));
  // npm leaves links out of a tarball, and some package managers install with them.
  const options = { recursive: true, dereference: true };
  try {
    for (const entry of [...manifest.files, "README.md", "LICENSE"]) {
      if (existsSync(join(root, entry))) cpSync(join(root, entry), join(stage, entry), options);
    }
    writeFileSync(join(stage, "package.json"), `${JSON.stringify(manifest, undefined, 2)}\n`);
    // Through a shell, since npm is a batch file on Windows.
    execSync("npm pack --offline --no-dry-run --pack-destination . --loglevel error", {
      cwd: stage,
      stdio: "pipe",
    });
    const tarball = readdirSync(stage).find((name) => name.endsWith(".tgz"));
    if (tarball === undefined) throw new Error("npm pack wrote no tarball");
    return readFileSync(join(stage, tarball));
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}
