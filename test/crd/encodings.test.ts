import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { dump } from "js-yaml";
import { describe, expect, inject, test } from "vitest";
import { findClusterBinaries } from "../../src/testing/cluster/binaries.js";
import { crdFor, object } from "../support/crds.js";
import { emit, scratch } from "../support/generate.js";

const crd = crdFor(object({}, { description: "Thé" }));
const utf16 = (text: string) => Buffer.from(text, "utf16le");
const utf32 = (text: string) =>
  Buffer.from(Uint32Array.from(text, (letter) => letter.codePointAt(0)!).buffer);

const LEGACY = /^crd.yaml:\d+: error: this line is not valid UTF-8.*Windows-1252/;
const WIDE = /^crd.yaml:1: error: this line has zero bytes.*UTF-32.*UTF-16 without a byte order mark/;
const savings: [name: string, save: (text: string) => Buffer, description?: string, message?: RegExp][] = [
  ["UTF-8", (text) => Buffer.from(text), "Thé"],
  ["UTF-8 with a mark", (text) => Buffer.from(`\uFEFF${text}`), "Thé"],
  ["UTF-8 that holds U+FFFD", (text) => Buffer.from(text.replace("é", "\uFFFD")), "Th\uFFFD"],
  ["UTF-16LE", (text) => utf16(`\uFEFF${text}`), "Thé"],
  ["UTF-16BE", (text) => utf16(`\uFEFF${text}`).swap16(), "Thé"],
  ["Windows-1252", (text) => Buffer.from(text, "latin1"), undefined, LEGACY],
  ["UTF-16LE without a mark", utf16, undefined, WIDE],
  ["UTF-16BE without a mark", (text) => utf16(text).swap16(), undefined, WIDE],
  ["UTF-32LE", (text) => utf32(`\uFEFF${text}`), undefined, WIDE],
  ["UTF-32BE", (text) => utf32(`\uFEFF${text}`).swap32(), undefined, WIDE],
];

describe.each([
  ["YAML", dump(crd)],
  ["JSON", JSON.stringify(crd, undefined, 2)],
])("%s", (_, text) => {
  test.each(savings)("in %s", async (...[, save, description, message]) => {
    const { model, messages } = await emit({ cwd: scratch({ "crd.yaml": save(text) }), inputs: ["."] });
    expect(model.kinds[0]?.schema.description).toBe(description);
    expect(messages).toEqual(message === undefined ? [] : [expect.stringMatching(message)]);
  });

  test.runIf(inject("hasCluster"))(
    "is read by kubectl in the same way, except that it garbles legacy bytes",
    async () => {
      const { kubectl } = await findClusterBinaries();
      const field = "jsonpath={.spec.versions[0].schema.openAPIV3Schema.description}";
      const seen = savings.map(([name, save]) => {
        const cwd = scratch({ "crd.yaml": save(text), config: "{apiVersion: v1, kind: Config}" });
        const args = ["--kubeconfig", join(cwd, "config"), "label", "--local", "-f", "crd.yaml", "a=b"];
        const { status, stdout } = spawnSync(kubectl!, [...args, "-o", field], { cwd, encoding: "utf8" });
        return [name, status === 0 ? stdout : undefined];
      });
      expect(seen).toEqual(
        savings.map(([name, , description, message]) => [
          name,
          message === LEGACY ? "Th\uFFFD" : description,
        ]),
      );
    },
  );
});

test("the error names the first line with legacy bytes", async () => {
  const cwd = scratch({ "crd.yaml": Buffer.from(`# one\r\n# café\r\n${dump(crd)}`, "latin1") });
  expect((await emit({ cwd, inputs: ["."] })).messages).toEqual([expect.stringMatching(/^crd.yaml:2: /)]);
});
