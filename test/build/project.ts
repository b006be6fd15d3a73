import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { generate, type GenerateOptions, isGenerateError } from "../../src/generator/index.js";
import { formatDiagnostic } from "../../src/generator/common/diagnostics.js";
import { root, writeFiles } from "../support/generate.js";

export const command = join(root, "dist/kgen.cjs");

const folders: string[] = [];
afterAll(() => {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
});

export function crd(kind: string, { group = "demo.example.com", field = "size" } = {}): string {
  const plural = `${kind.toLowerCase()}s`;
  return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ${plural}.${group}
spec:
  group: ${group}
  scope: Namespaced
  names: { kind: ${kind}, plural: ${plural} }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                ${field}: { type: integer }
                owner: { type: object, properties: { name: { type: string } } }
`;
}

/** A user's repository, outside ours and its prettier configuration. It starts with crds/widget.yaml. */
export function project(files: Record<string, string | Uint8Array> = {}) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "kgen-project-")));
  folders.push(cwd);
  mkdirSync(join(cwd, ".git"));
  writeFiles(cwd, { "crds/widget.yaml": crd("Widget"), ...files });

  const path = (name: string) => join(cwd, name);
  const read = (name: string) => readFileSync(path(name), "utf8");
  const run = (options: object = {}) => generate({ cwd, ...options } as GenerateOptions);
  return {
    cwd,
    path,
    read,
    run,
    write: (more: Record<string, string | Uint8Array>) => writeFiles(cwd, more),
    remove: (name: string) => rmSync(path(name), { recursive: true }),
    /** crds/ → gen/, unless the options say otherwise. */
    clientset: (options: object = {}) => run({ inputs: ["crds"], output: "gen", ...options }),
    /** Every path under a folder, with the text of files. */
    snapshot(folder = ".") {
      const names = readdirSync(path(folder), { recursive: true, encoding: "utf8" }).sort();
      const textOf = (name: string) =>
        statSync(path(name), { throwIfNoEntry: false })?.isFile() ? read(name) : "";
      return Object.fromEntries(names.map((name) => [name, textOf(join(folder, name))]));
    },
    kgen: (args: string, options: ExecuteOptions = {}) =>
      execute([command, ...args.split(" ").filter(Boolean)], { ...options, cwd: path(options.cwd ?? ".") }),
  };
}

interface ExecuteOptions {
  cwd?: string;
  env?: Record<string, string>;
  input?: string;
  program?: string;
}

export function execute(
  args: string[],
  { cwd, env, input = "", program = process.execPath }: ExecuteOptions,
) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    const options = { cwd, env: { PATH: process.env["PATH"], ...env } };
    const child = execFile(program, args, options, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** The messages of a run that must fail. */
export async function errorsOf(run: Promise<unknown>): Promise<string[]> {
  const error = await run.then(
    () => new Error("the run succeeded"),
    (reason: unknown) => reason,
  );
  if (!isGenerateError(error)) throw error;
  return error.diagnostics.filter(({ severity }) => severity === "error").map(formatDiagnostic);
}
