import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { root } from "./paths.js";

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** A user's project, in which commands run on one version of Node. */
export class Folder {
  readonly path: string;
  readonly env: NodeJS.ProcessEnv;

  constructor(
    path: string,
    {
      node = process.execPath,
      kubeconfig,
    }: { node?: string | undefined; kubeconfig?: string | undefined } = {},
  ) {
    this.path = path;
    mkdirSync(path, { recursive: true });
    this.env = {
      ...process.env,
      PATH: [dirname(node), process.env["PATH"]].join(delimiter),
      TEST_KUBECONFIG: kubeconfig,
      // Under vitest this is "test", which programs would take as meant for them.
      NODE_ENV: undefined,
      DENO_NO_UPDATE_CHECK: "1",
      DO_NOT_TRACK: "1",
      NO_COLOR: "1",
      npm_config_audit: "false",
      npm_config_fund: "false",
      npm_config_prefer_offline: "true",
      npm_config_update_notifier: "false",
    };
  }

  /** An object is written as JSON. */
  write(files: Record<string, string | object>): void {
    for (const [name, content] of Object.entries(files)) {
      const file = join(this.path, name);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content, undefined, 2));
    }
  }

  read(name: string): string {
    return readFileSync(join(this.path, name), "utf8");
  }

  attempt(program: string, ...args: string[]): Promise<Outcome> {
    return new Promise((resolve) => {
      const options = { cwd: this.path, env: this.env, maxBuffer: 2 ** 26, timeout: 300_000 };
      const child = execFile(program, args, options, (error, stdout, stderr) =>
        resolve({ code: child.exitCode, stdout, stderr: stderr || (error?.message ?? "") }),
      );
    });
  }

  /** Returns standard output, and throws if the program fails. */
  async run(program: string, ...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.attempt(program, ...args);
    if (code !== 0) throw new Error(`${program} ${args.join(" ")} ended with ${code}:\n${stdout}${stderr}`);
    return stdout.trim();
  }

  /** Runs one of kgen's own development tools. */
  tool(name: string, ...args: string[]): Promise<string> {
    const bins: Record<string, string> = { tsc: "typescript/bin/tsc", tsc5: "typescript-5/bin/tsc" };
    return this.run("node", join(root, "node_modules", bins[name] ?? `.bin/${name}`), ...args);
  }

  /** Returns the tarball's path. */
  async pack(destination = this.path): Promise<string> {
    return join(destination, await this.run("npm", "pack", "--silent", "--pack-destination", destination));
  }

  async lintPackage(tarball: string): Promise<void> {
    await this.tool("publint", "--strict", tarball);
    await this.tool("attw", "--no-definitely-typed", tarball);
  }
}
