#!/usr/bin/env node
import module from "node:module";

// Node has this cache from 22.1 on. It serves what is loaded after the call.
(module as { enableCompileCache?(): void }).enableCompileCache?.();

// No top-level await: the command is built as CommonJS.
void import("./cli.js").then(async ({ runCli }) => (process.exitCode = await runCli(process.argv.slice(2))));
