import { existsSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { COMMANDS } from "../../src/generator/cli/commands.js";
import { parseArguments } from "../../src/generator/cli/parse.js";
import { ProgressLine } from "../../src/generator/cli/progress.js";
import { painterFor } from "../../src/generator/cli/terminal.js";
import { apiFile, kind } from "../go/support.js";
import { root } from "../support/generate.js";
import { command, crd, execute, project } from "./project.js";

const RUN = "clientset crds -o gen";

describe.concurrent("kgen clientset", () => {
  test("sums up a run in one line", async () => {
    const app = project({ "crds/other.yaml": "apiVersion: v1\nkind: Service\n" });
    const { code, stdout, stderr } = await app.kgen(RUN);
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(stdout).toMatch(
      /^gen: 1 kind in 1 API version; \d+ files written; skipped 1 other document \(1 Service\)\n$/,
    );
    expect((await app.kgen(`${RUN} --check`)).stdout).toMatch(/; \d+ files up to date;/);
    expect(await app.kgen(`${RUN} --quiet`)).toEqual({ code: 0, stdout: "", stderr: "" });
  });

  test("reads standard input", async () => {
    const app = project();
    await app.kgen("clientset - -o gen", { input: crd("Piped") });
    expect(app.read("gen/index.ts")).toContain("Piped");
  });

  test("--check, --dry-run and --json name what is stale, missing and extra, and write nothing", async () => {
    const app = project();
    await app.clientset();
    app.write({
      "gen/old.ts": app.read("gen/index.ts").replace("index.ts", "old.ts"),
      "gen/index.ts": `${app.read("gen/index.ts")}//`,
    });
    app.remove("gen/demo.example.com/v1/widgets.ts");
    const before = app.snapshot();

    expect(await app.kgen(`${RUN} --check`)).toEqual({
      code: 1,
      stdout: "",
      stderr: `stale   gen/index.ts\nmissing gen/demo.example.com/v1/widgets.ts\nextra   gen/old.ts\nerror: 3 generated files are out of date\n  fix: run \`kgen ${RUN}\`\n`,
    });
    expect(await app.kgen(`${RUN} --dry-run`)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(
        /^would update gen\/index.ts\nwould create gen\/\S+\nwould remove gen\/old.ts\n.*2 files to write, 1 to remove/,
      ),
    });
    const { code, stdout, stderr } = await app.kgen(`${RUN} --check --json`);
    expect({ code, stderr }).toEqual({ code: 1, stderr: "" });
    expect(JSON.parse(stdout)).toMatchObject({
      ok: false,
      upToDate: false,
      targets: [{ stale: ["index.ts"], extra: ["old.ts"] }],
    });
    expect(app.snapshot()).toEqual(before);
  });

  test("reports every bad input, without a stack trace", async () => {
    const app = project({ "crds/a.yaml": "a: b: c", "crds/b.yaml": "b: c: d" });
    const { code, stdout, stderr } = await app.kgen(`${RUN} absent`);
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    expect(stderr.match(/^\S+(?= error:)/gm)?.sort()).toEqual([
      "absent:",
      "crds/a.yaml:1:",
      "crds/b.yaml:1:",
    ]);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(JSON.parse((await app.kgen(`${RUN} --json`)).stdout).diagnostics).toHaveLength(2);
    expect(existsSync(app.path("gen"))).toBe(false);
  });

  test("passes on the flags that choose kinds", async () => {
    const app = project({ "crds/a.yaml": crd("Gadget") });
    const { stdout } = await app.kgen(
      `${RUN} --builtin apps/v1 --include Deployment,Gadget --include Widget --exclude Widget --json`,
    );
    expect(JSON.parse(stdout).targets[0].kinds).toEqual(["apps/v1/Deployment", "demo.example.com/v1/Gadget"]);
  });

  test("without inputs builds the config's targets, and flags override its settings", async () => {
    const config = { importExtension: "none", clientset: [{ inputs: ["crds"], output: "gen" }] };
    const app = project({ "kgen.config.json": JSON.stringify(config), "sub/LICENSE": "MIT" });
    const { stdout } = await app.kgen("clientset --import-extension ts --header-file LICENSE", {
      cwd: "sub",
    });
    expect(stdout).toMatch(/^\.\.\/gen: /);
    expect(app.read("gen/index.ts")).toMatch(/^\/\/ MIT\n[^]*v1\/index\.ts"/);
  });

  test("gives a flag only to the targets that it can apply to", async () => {
    const clientset = [
      { name: "plain", inputs: ["crds"], output: "gen" },
      { inputs: ["crds"], output: "sdk", package: "sdk" },
    ];
    const app = project({ "kgen.config.json": JSON.stringify({ clientset }) });
    expect((await app.kgen("clientset --package-version 2.0.0")).code).toBe(0);
    expect(JSON.parse(app.read("sdk/package.json")).version).toBe("2.0.0");
    expect((await app.kgen("clientset -t plain --package-version 2.0.0")).stderr).toContain(
      "applies to none",
    );
  });

  test("lets no input drive the terminal", async () => {
    const app = project({ "crds/other.yaml": 'apiVersion: v1\nkind: "\\e[2J"\n' });
    expect((await app.kgen(RUN)).stdout).toContain("(1 \\x1b[2J)");
  });

  test.each([
    ["clientest", 'unknown command "clientest"\n  fix: did you mean `kgen clientset`?'],
    ["create", "did you mean `kgen create api`?"],
    ["crd a -o b --max-description-length=-1", "must be at least 0"],
    ["clientset crds", "no output folder was given"],
    ["clientset -o gen", "no inputs were given"],
    [`${RUN} --chekc`, "unknown flag --chekc\n  fix: did you mean --check?"],
    [`${RUN} --import-extension .mjs`, "--import-extension must be one of .js, .ts, none"],
    [`${RUN} --package Farm`, "--package must be an npm package name"],
    [`${RUN} --config a.json`, "take the inputs and the output from the config"],
    ["clientset - -o gen --watch", "--watch cannot read standard input"],
  ])("refuses `%s`", async (args, message) => {
    expect(await project().kgen(args)).toEqual({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  });
});

describe.concurrent("kgen crd", () => {
  const api = join(root, "generated-samples/go/api/...");

  test("writes nothing if the chosen Kubernetes would refuse a rule", async () => {
    const field = '// +kubebuilder:validation:XValidation:rule="self.includes(1)"\nF []int32 ´json:"f"´';
    const app = project({
      "v1/types.go": apiFile(`// +kubebuilder:object:root=true\n${kind("Thing", field)}`),
    });
    expect(await app.kgen("crd v1 -o out --kubernetes 1.37")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^v1.types.go:9: error: Kubernetes 1.37 refuses the rule/),
    });
    expect(existsSync(app.path("out"))).toBe(false);
    expect((await app.kgen("crd v1 -o out --kubernetes 1.38")).code).toBe(0);
  });

  test("writes CRDs with its options, and checks them", async () => {
    const app = project();
    expect((await app.kgen(`crd ${api} -o out`)).stdout).toBe(
      "out: 2 kinds in 1 API version; 2 files written\n",
    );
    const manors = app.read("out/farm.example.com_manors.yaml");
    expect(manors).toMatch(/^# Code generated by kgen crd .*\n# File: .*\n---\n[^]*description:/);
    const { code, stderr } = await app.kgen(`crd ${api} -o out --max-description-length 0 --check`);
    expect(code).toBe(1);
    expect(stderr).toContain("stale   out/farm.example.com_manors.yaml");
  });

  test("runs before a clientset that reads its output, and may share its folder", async () => {
    const config = {
      clientset: [{ inputs: ["out"], output: "out" }],
      crd: [{ inputs: [api], output: "out" }],
    };
    const app = project({ "kgen.config.json": JSON.stringify(config) });
    expect(await app.kgen("generate")).toMatchObject({ code: 0, stderr: "" });
    expect(app.read("out/index.ts")).toContain("Manor");
    expect((await app.kgen("crd")).stdout).toBe("out: 2 kinds in 1 API version; 2 files up to date\n");
    expect((await app.kgen("clientset --check")).code).toBe(0);
  });
});

describe("arguments", async () => {
  const clientset = await COMMANDS["clientset"]!();
  const parse = (line: string) => parseArguments(line.split(" "), clientset);

  test.each([
    ["a -o=b -qw", ["a"], { output: "b", quiet: true, watch: true }],
    ["--builtin a,b c --builtin=d", ["c"], { builtin: ["a", "b", "d"] }],
    [
      "--check 007 --no-format --standalone=false",
      ["007"],
      { check: true, format: false, standalone: false },
    ],
    [
      '--check true -qo gen --include="a"',
      ["true"],
      { check: true, quiet: true, output: "gen", include: ['"a"'] },
    ],
    ["- -- --check", ["-", "--check"], {}],
  ])("%s", (line, positionals, flags) => {
    expect(parse(line)).toEqual({ positionals, flags });
  });

  test.each([
    ["-o --check", "-o needs a value"],
    ["a -o", "-o needs a value"],
    ["-ogen", "needs a value"],
    ["a -o -", "--output needs a value"],
    ["--no-output", "unknown flag --no-output"],
    ["-o a -o b", "--output was given twice"],
    ["--check=yes", "--check takes no value"],
    ["--constructor", "unknown flag"],
  ])("%s is refused", (line, message) => {
    expect(() => parse(line)).toThrow(message);
  });
});

describe.concurrent("help", () => {
  test.each(["", ...Object.keys(COMMANDS)])("of `kgen %s` has examples that parse", async (name) => {
    const { code, stdout } = await project().kgen(`${name} --help`);
    expect(code).toBe(0);
    expect(stdout).toMatch(new RegExp(`Examples:\\n {2}# .*\\n.*kgen ${name}`));
    const described = await COMMANDS[name]?.();
    for (const [line] of described?.examples ?? []) {
      const words = line.split(`kgen ${name}`)[1]!.split(/[|)]/)[0]!.split(" ").filter(Boolean);
      expect(() => parseArguments(words, described!)).not.toThrow();
    }
  });

  test("--version", async () => {
    expect((await project().kgen("--version")).stdout).toMatch(/^\d+\.\d+\.\d+/);
  });
});

describe("completion", () => {
  test.each([
    ["cli", ["clientset"]],
    ["clientset --c", ["--context", "--config", "--check"]],
    ["crd --no-f", ["--no-format"]],
    ["create ap", ["api"]],
    ["clientset --import-extension .", [".js", ".ts"]],
    ["clientset -o ", []],
    ["completion z", ["zsh"]],
  ])("of `%s`", async (line, words) => {
    const { stdout } = await execute([command, "--get-yargs-completions", ...line.split(" ")], {
      env: { SHELL: "fish" },
    });
    expect(stdout.match(/^[^\t\n]+/gm)?.sort() ?? []).toEqual(words.toSorted());
  });

  test.skipIf(process.platform === "win32")("works in bash", async () => {
    const script = `eval "$(kgen completion bash)"
      COMP_WORDS=(kgen clientset --dr); COMP_CWORD=2; _kgen_yargs_completions; echo "\${COMPREPLY[@]}"`;
    const bin = project().cwd;
    symlinkSync(command, join(bin, "kgen"));
    const env = { PATH: `${bin}:${dirname(process.execPath)}:${process.env["PATH"]}`, SHELL: "/bin/zsh" };
    expect((await execute(["-c", script], { program: "bash", env })).stdout).toBe("--dry-run\n");
  });
});

test.each([
  [true, {}, true],
  [false, {}, false],
  [true, { NO_COLOR: "1" }, false],
  [true, { NO_COLOR: "" }, true],
  [true, { TERM: "dumb" }, false],
  [false, { FORCE_COLOR: "1" }, true],
  [true, { FORCE_COLOR: "0" }, false],
])("colour on a terminal (%s) with %j", (isTTY, env, coloured) => {
  expect(painterFor({ isTTY }, env)("red", "a") !== "a").toBe(coloured);
});

test("progress shows only once a run is long, and leaves no trace", () => {
  const written: string[] = [];
  let now = 0;
  const line = new ProgressLine({ columns: 80, write: (text) => written.push(text) }, () => now);
  for (now of [100, 600, 610, 700]) line.update({ output: "gen", step: "reading", done: now, total: 700 });
  line.clear();
  expect(written).toEqual([
    "\r\u001b[Kreading 600/700 for gen",
    "\r\u001b[Kreading 700/700 for gen",
    "\r\u001b[K",
  ]);
});
