#!/usr/bin/env node
// Becomes dist/kgen.cjs. Compiling the command takes a third of a small run, so the build stores V8's bytecode
// for the Node that ran it, and this starts from that. Node 20 has no such cache of its own.
"use strict";
const { readFileSync } = require("node:fs");
const { Script } = require("node:vm");

const file = `${__dirname}/command.cjs`;
const cacheFile = `${__dirname}/command.${process.version}-${process.platform}-${process.arch}.cache`;

function readIfThere(path) {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

const isNode = !process.versions.bun && !process.versions.deno;
const cache = isNode ? readIfThere(cacheFile) : undefined;
const source = cache && readFileSync(file);
// V8 checks only a source's length, so the cache starts with the very source that it was made from.
if (source?.equals(cache.subarray(0, source.length))) {
  const text = `(function (module, require, __dirname, __filename) {${source.toString("latin1")}\n})`;
  exports.script = new Script(text, {
    filename: "kgen/dist/command.cjs",
    cachedData: cache.subarray(source.length),
  });
  // Code that runs through `vm` cannot use import() itself.
  exports.script.runInThisContext()({ import: (name) => import(name) }, require, __dirname, file);
} else {
  require("node:module").enableCompileCache?.();
  require(file);
}

// Node 20 optimises functions too eagerly for a short run, and waiting longer takes a sixth off. Bytecode is tied to
// V8's flags, so this comes after it is read, and not at all when the build requires this file to store it.
if (isNode && process.versions.node.startsWith("20.") && require.main === module) {
  require("node:v8").setFlagsFromString("--interrupt-budget=600000");
}
