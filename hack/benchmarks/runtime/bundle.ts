import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { type Comparison, ROOT } from "../shared/index.js";

const ONE_CLIENT = `
import { clientFor, createFetchTransport } from "kgen/runtime";
import { Manor } from "./gen/farm.example.com/v1/index.js";
console.log(await clientFor(createFetchTransport({ server: location.origin }), Manor, "default").get("web"));`;
const HOOKS = `
export { KubernetesProvider, useList, useObject } from "kgen/react";
export { createFetchTransport } from "kgen/runtime";
export { Manor } from "./gen/farm.example.com/v1/index.js";`;

/** Bundled and minified by esbuild. No peer runs in a browser, so each stands beside its target. */
export async function browserBundle(): Promise<Comparison[]> {
  return [
    besideTarget("One client, minified, for a browser", await bundle(ONE_CLIENT), 36),
    besideTarget("React hooks for one kind, gzipped, without React", gzipSync(await bundle(HOOKS)), 22),
  ];
}

async function bundle(contents: string): Promise<Uint8Array> {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: join(ROOT, "generated-samples/crd") },
    bundle: true,
    minify: true,
    write: false,
    platform: "browser",
    format: "esm",
    external: ["react"],
  });
  return outputFiles[0]!.contents;
}

function besideTarget(measure: string, { length }: Uint8Array, targetKb: number): Comparison {
  return { measure, unit: "kB", kgen: length / 1000, peer: "the target", peerValue: targetKb, atMost: 1 };
}
