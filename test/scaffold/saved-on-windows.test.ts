import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root } from "../support/generate.js";
import { operator } from "./support.js";

function filesOf(folder: string, into: string): Record<string, string> {
  const names = readdirSync(join(root, folder), { recursive: true, encoding: "utf8" });
  const files = names.filter((name) => statSync(join(root, folder, name)).isFile());
  return Object.fromEntries(
    files.map((name) => [join(into, name), readFileSync(join(root, folder, name), "utf8")]),
  );
}

const FILES = {
  ...filesOf("test/scaffold/fixtures/format-1", "."),
  ...filesOf("test/oracle/fixtures/operator", "go/operator"),
  ...filesOf("test/oracle/fixtures/same/versions", "go/versions"),
  "go/go.mod": "module kgen/test/oracle/fixtures/same\n",
};

const config = {
  crd: [
    {
      inputs: ["api/...", "go/versions/..."],
      output: "out/crd",
      allowIgnoredMarkers: true,
      allowUnconverted: true,
    },
  ],
  rbac: [{ inputs: ["src", "go"], output: "out/rbac" }],
  webhook: [{ inputs: ["src", "go"], output: "out/webhook" }],
};

/** Everything that the scaffolding commands and the generators write, from files that were saved in one way. */
async function outputOf(save: (text: string) => string | Uint8Array) {
  const app = operator();
  app.write(Object.fromEntries(Object.entries(FILES).map(([name, text]) => [name, save(text)])));
  const api = app.createApi({ version: "v2" });
  const webhook = await app.createWebhook({ defaulting: true, conversion: true });
  return {
    messages: [api.errors, webhook.errors, ...webhook.steps, ...(await app.generate({ config }))],
    created: [...api.files, ...webhook.files].map((file) => [file, app.read(file)]),
    generated: app.snapshot("out"),
  };
}

test("CRLF, a byte order mark and UTF-16 give the same files as plain text", async () => {
  const plain = await outputOf((text) => text);
  expect(plain.created).toHaveLength(10);
  const crlf = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  expect(await outputOf(crlf)).toEqual(plain);
  expect(await outputOf((text) => Buffer.from(crlf(text), "utf16le"))).toEqual(plain);
});
