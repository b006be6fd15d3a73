import { spawn } from "node:child_process";
import { once } from "node:events";
import { renameSync } from "node:fs";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { command, crd, project } from "./project.js";

interface Report {
  ok: boolean;
  targets: { output: string; kinds: string[] }[];
}

function watch(cwd: string, args: string) {
  const child = spawn(process.execPath, [command, ...args.split(" "), "--watch", "--json"], { cwd });
  onTestFinished(() => void child.kill("SIGKILL"));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  /** Skips ahead to a run that ended as described: `failed`, or `<output>: <kinds>`. */
  async function until(outcome: string): Promise<void> {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const { ok, targets } = JSON.parse(line.value) as Report;
      const kinds = targets.map(
        (target) => `${target.output}: ${target.kinds.map((kind) => kind.split("/")[2]).join(" ")}`,
      );
      if ((ok ? kinds.join("; ") : "failed") === outcome) return;
    }
    throw new Error(`kgen ended before ${outcome}`);
  }
  return { child, until };
}

test("follows edits, new files, errors and a replaced folder, and ends on Ctrl-C", async () => {
  const app = project();
  const { child, until } = watch(app.cwd, "clientset crds -o gen");
  await until("gen: Widget");
  app.write({ "crds/deep/gadget.yaml": crd("Gadget") });
  await until("gen: Gadget Widget");
  app.write({ "crds/widget.yaml": "a: [" });
  await until("failed");
  app.write({ "saved.tmp": crd("Sprocket") });
  renameSync(app.path("saved.tmp"), app.path("crds/widget.yaml"));
  await until("gen: Gadget Sprocket");
  app.remove("crds");
  await until("failed");
  app.write({ "crds/a.yaml": crd("Again") });
  await until("gen: Again");
  expect(app.read("gen/index.ts")).toContain("Again");

  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("fails when the system has no watchers left", async () => {
  const app = project({
    "crds/widget.yaml": crd("Widget"),
    "no-watchers.cjs": `require("node:fs").watch = () => {
        throw Object.assign(new Error("ENOSPC: too many file watchers"), { code: "ENOSPC" });
      };
      require("node:module").syncBuiltinESMExports();`,
  });
  const env = { NODE_OPTIONS: "--require ./no-watchers.cjs" };
  expect(await app.kgen("clientset crds -o gen --watch", { env })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: cannot watch: ENOSPC: too many file watchers\n.*\n$/),
  });
});

test("notices a new package below dir/...", async () => {
  const types = (name: string) =>
    `// +groupName=a.example.com\npackage v1\n// +genclient\ntype ${name} struct{}`;
  const app = project({ "go.mod": "module example.com/m", "api/a/v1/types.go": types("First") });
  const { until } = watch(app.cwd, "clientset api/... -o gen");
  await until("gen: First");
  app.write({ "api/b/v1/types.go": types("Second") });
  await until("gen: First Second");
  expect(app.read("gen/index.ts")).toContain("Second");
});

test.each([
  ["names.ts", "./names.js", (name: string) => `export default "${name}" as string;`],
  ["names.mjs", "./names.mjs", (name: string) => `export default "${name}";`],
  ["names.json", "./names.json", (name: string) => `{ "default": "${name}" }`],
])("follows what the config imports, also through another module: %s", async (file, specifier, exporting) => {
  const app = project({
    "kgen.config.ts": `import { defineConfig } from "kgen";
      import { output } from "./build/output.js";
      export default defineConfig({ clientset: [{ inputs: ["crds"], output }] });`,
    "build/output.ts": `import name from "${specifier}";\nexport const output = name;`,
  });
  const { until } = watch(app.cwd, "clientset");
  await until("failed");
  for (const name of ["a", "b"]) {
    app.write({ [`build/${file}`]: exporting(name) });
    await until(`${name}: Widget`);
  }
  expect(app.read("b/index.ts")).toContain("Widget");
});

test("follows the config, to inputs that do not exist yet", async () => {
  const config = (input: string, output: string) =>
    `export default { clientset: [{ inputs: ["${input}"], output: "${output}" }] };`;
  const app = project({ "kgen.config.ts": "export default {" });
  const { until } = watch(app.cwd, "clientset");
  await until("failed");
  app.write({ "kgen.config.ts": config("crds", "a") });
  await until("a: Widget");
  app.write({ "kgen.config.ts": config("later/on/*.yaml", "b") });
  await until("failed");
  app.write({ "later/on/a.yaml": crd("Late") });
  await until("b: Late");
  expect(app.read("b/index.ts")).toContain("Late");
});

test("follows a plugin and what it imports, also after it has failed", async () => {
  const app = project({
    "plugin.mjs": `import { word } from "./word.mjs";
      export default { name: "mine", generate: ({ emit }) => emit("word.txt", word) };`,
    "word.mjs": 'export const word = "one";',
  });
  const { until } = watch(app.cwd, "clientset crds -o gen --plugin ./plugin.mjs");
  await until("gen: Widget");
  app.write({ "word.mjs": "export const word = (" });
  await until("failed");
  app.write({ "word.mjs": 'export const word = "two";' });
  await until("gen: Widget");
  expect(app.read("gen/word.txt")).toBe("two");
});
