import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, beforeEach, vi } from "vitest";
import { update } from "../../src/generator/update/update.js";
import { isGenerateError } from "../../src/generator/index.js";
import { formatDiagnostic } from "../../src/generator/common/diagnostics.js";
import { findProgram, foldersOf } from "../../src/runtime/host/find-program.js";
import { installFromConda } from "../../src/testing/cluster/conda.js";
import { project } from "../build/project.js";

type Files = Record<string, string | Uint8Array>;

const path = foldersOf(process.env["PATH"]);
if (!findProgram("helm", path) || !findProgram("kustomize", path))
  path.push(await installFromConda("renderers", ["kubernetes-helm", "kustomize"]));
export const programs = Object.fromEntries(
  ["git", "helm", "kustomize"].map((name) => [name, findProgram(name, path)!]),
);

/** An empty folder, which is removed after the file's tests. */
export function folder(files: Files = {}) {
  const place = project();
  place.remove("crds");
  place.remove(".git");
  place.write(files);
  return place;
}

/** Each test gets its own home and cache, and none of this machine's settings for git or helm. */
beforeEach(() => {
  const home = folder({ ".gitconfig": "[user]\nname = test\nemail = test@example.com\n" }).cwd;
  vi.stubEnv("HOME", home);
  vi.stubEnv("PATH", path.join(delimiter));
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(home, ".gitconfig"));
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  for (const name of [
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "HELM_CONFIG_HOME",
    "HELM_CACHE_HOME",
  ])
    vi.stubEnv(name, undefined);
  coldCache();
});
afterEach(() => void vi.unstubAllEnvs());

export function coldCache(): string {
  const { cwd } = folder();
  vi.stubEnv("KGEN_CACHE_DIR", cwd);
  return cwd;
}

/** Leaves only these programs on PATH. */
export function onlyPrograms(available: Record<string, string> = {}) {
  const bin = folder();
  for (const [name, target] of Object.entries(available)) symlinkSync(target, bin.path(name));
  vi.stubEnv("PATH", bin.cwd);
}

/** Notes the command line of every run of a program. */
export function recordArguments(program: string) {
  const bin = folder({ log: "" });
  const script = `#!/bin/sh\necho "$@" >> '${bin.path("log")}'\nexec '${programs[program]}' "$@"\n`;
  writeFileSync(bin.path(program), script, { mode: 0o755 });
  vi.stubEnv("PATH", [bin.cwd, ...path].join(delimiter));
  return () => bin.read("log");
}

export function run(cwd: string, program: string, ...args: string[]): string {
  return execFileSync(programs[program]!, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
}

/** Another project's repository, with these files tagged v1.0.0 on main. */
export function upstream(files: Files, links: Record<string, string> = {}) {
  const parent = folder();
  const cwd = parent.path("farm.git");
  mkdirSync(cwd);
  const git = (...args: string[]) => run(cwd, "git", ...args);
  git("init", "--quiet", "--initial-branch=main");
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    symlinkSync(target, join(cwd, name));
  }
  const release = (tag: string | undefined, changes: Files) => {
    parent.write(
      Object.fromEntries(Object.entries(changes).map(([name, text]) => [`farm.git/${name}`, text])),
    );
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message", tag ?? "work");
    if (tag !== undefined) git("tag", "--force", "--annotate", "--message", tag, tag);
    return git("rev-parse", "HEAD");
  };
  const first = release("v1.0.0", files);
  return {
    cwd,
    git,
    release,
    first,
    url: `git+${pathToFileURL(cwd).href}`,
    vanish: () => renameSync(cwd, `${cwd}.gone`),
  };
}

/** A user's repository. Its builds give messages instead of throwing. */
export function app(files: Files = {}) {
  const place = folder({ ".git/.keep": "", ...files });
  const outcome = (running: ReturnType<typeof place.run>) =>
    running.then(
      (result) => ({ ...result, messages: result.diagnostics.map(formatDiagnostic) }),
      (error: unknown) => {
        if (!isGenerateError(error)) throw error;
        return { upToDate: false, targets: [], messages: error.diagnostics.map(formatDiagnostic) };
      },
    );
  const fieldsIn = (file: string) => {
    const body = /interface \w+Spec \{\n([^}]*)/.exec(place.read(file))?.[1] ?? "";
    return [...body.matchAll(/^ {2}(\w+)\??:/gm)].map(([, name]) => name).filter((name) => name !== "owner");
  };
  return {
    ...place,
    /** The inputs → gen/. */
    from: (...inputs: unknown[]) => outcome(place.run({ inputs, output: "gen" })),
    build: (options: object = {}) => outcome(place.run(options)),
    configure: (...clientset: object[]) =>
      place.write({ "kgen.config.json": JSON.stringify({ clientset }, undefined, 2) }),
    async update(options: object = {}) {
      const result = await update({ cwd: place.cwd, write: true, ...options });
      return { ...result, messages: result.diagnostics.map(formatDiagnostic) };
    },
    /** The fields of the generated spec, but for the one that every sample has. */
    fields: (plural = "widgets", output = "gen") => fieldsIn(`${output}/demo.example.com/v1/${plural}.ts`),
    command: (args: string) => place.kgen(args, { env: process.env as Record<string, string> }),
  };
}

export function chart(files: Files, version = "1.0.0", at = "chart"): Files {
  const all = { "Chart.yaml": `apiVersion: v2\nname: farm\nversion: ${version}\n`, ...files };
  return Object.fromEntries(Object.entries(all).map(([name, text]) => [`${at}/${name}`, text]));
}

const SPEC = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties";

/** A kustomization that adds the field `doors` to the CRDs among its resources. */
export function overlay(resources: string[], at = "overlay", type = "integer"): Files {
  const patches = [{ path: "doors.yaml", target: { kind: "CustomResourceDefinition" } }];
  return {
    [`${at}/kustomization.yaml`]: `resources: ${JSON.stringify(resources)}\npatches: ${JSON.stringify(patches)}\n`,
    [`${at}/doors.yaml`]: `- op: add\n  path: ${SPEC}/doors\n  value:\n    type: ${type}\n`,
  };
}
