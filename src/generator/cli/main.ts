#!/usr/bin/env node
import module from "node:module";

// Node has this cache from 22.1 on. It serves what is loaded after the call.
(module as { enableCompileCache?(): void }).enableCompileCache?.();

// No top-level await: the command is built as CommonJS.
void import("./cli.js").then(async ({ runCli }) => {
  const code = await runCli(process.argv.slice(2));
  // Ends once the output is written, even if a config or a plugin has left a timer or a socket open.
  process.stdout.write("", () => process.stderr.write("", () => process.exit(code)));
});
