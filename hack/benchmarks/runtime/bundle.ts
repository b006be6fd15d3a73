import { join } from "node:path";
import { build } from "esbuild";
import { type Comparison, ROOT } from "../shared/index.js";

const TARGET_KB = 36;
const ONE_CLIENT = `
import { clientFor, createFetchTransport } from "kgen/runtime";
import { Manor } from "./gen/farm.example.com/v1/index.js";
console.log(await clientFor(createFetchTransport({ server: location.origin }), Manor, "default").get("web"));`;

/** Bundled and minified by esbuild. No peer runs in a browser, so it stands beside its target. */
export async function browserBundle(): Promise<Comparison[]> {
  const { outputFiles } = await build({
    stdin: { contents: ONE_CLIENT, resolveDir: join(ROOT, "generated-samples/crd") },
    bundle: true,
    minify: true,
    write: false,
    platform: "browser",
    format: "esm",
  });
  const kgen = outputFiles.reduce((bytes, { contents }) => bytes + contents.length, 0) / 1000;
  return [
    {
      measure: "One client, minified, for a browser",
      unit: "kB",
      kgen,
      peer: "the target",
      peerValue: TARGET_KB,
      atMost: 1,
    },
  ];
}
