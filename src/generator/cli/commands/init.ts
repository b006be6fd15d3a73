import { basename, resolve } from "node:path";
import { Diagnostics } from "../../common/diagnostics.js";
import { nameFrom } from "../../scaffold/names.js";
import { defineCommand, EXIT, UsageError } from "../command.js";
import { printCreated, requireName } from "../scaffolding.js";

export const init = defineCommand({
  summary: "Start an operator project",
  positionals: { name: "folder", description: "Where to write it (default: here)" },
  flags: {
    domain: { type: "string", description: "Ends the name of each API group (required)" },
    name: {
      type: "string",
      description: "Names the package, its Deployment and its roles (default: the folder's)",
    },
  },
  examples: [
    ["kgen init --domain example.com", "In this folder"],
    ["kgen init farm-operator --domain example.com", "In a new one"],
  ],
  async run([folder = ".", extra], flags) {
    if (extra !== undefined) throw new UsageError(`unexpected argument "${extra}"`);
    const root = resolve(folder);
    const domain = requireName("domain", flags.domain);
    const name = requireName("name", flags.name ?? nameFrom(basename(root)));
    const { initProject } = await import("../../scaffold/init.js");
    const diagnostics = new Diagnostics();
    const files = initProject({ root, cwd: process.cwd(), name, domain }, diagnostics);
    if (!printCreated(files, diagnostics)) return EXIT.failed;
    const where = root === process.cwd() ? "" : ", in the new folder";
    process.stdout.write(
      `\nNext${where}:\n  npm install\n  npx kgen create api --group farm --version v1 --kind Manor\n`,
    );
    return EXIT.ok;
  },
});
