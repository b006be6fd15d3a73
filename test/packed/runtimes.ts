// Each function installs a JavaScript runtime, and returns the command that runs a file with it.
import { join } from "node:path";
import { installFromConda } from "../../src/testing/cluster/conda.js";
import { emptyProject } from "./projects.js";

export type Command = [program: string, ...flags: string[]];

export async function node(major: number): Promise<Command> {
  if (process.versions.node.startsWith(`${major}.`)) return [process.execPath];
  return [join(await installFromConda(`node-${major}`, [`nodejs=${major}`]), "node")];
}

/** From its makers' package, since conda-forge's is too old for connect(). */
export async function bun(): Promise<Command> {
  const folder = emptyProject();
  const name = `@oven/bun-${process.platform}-${process.arch === "arm64" ? "aarch64" : process.arch}`;
  folder.write({ "package.json": { private: true } });
  await folder.run("npm", "install", `${name}@1.5.0`);
  return [join(folder.path, "node_modules", name, "bin/bun"), "run", "--no-install"];
}

export async function deno(): Promise<Command> {
  return [join(await installFromConda("deno-2.8.0", ["deno=2.8.0"]), "deno"), "run", "--allow-all"];
}
