import { readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { spawnSync } from "node:child_process";
import { dump, loadAll } from "js-yaml";
import { describe, expect, test } from "vitest";
import { Diagnostics } from "../../src/generator/common/diagnostics.js";
import { parseDocuments } from "../../src/generator/sources/documents/parse.js";
import { crdFor, integer, object, text, withSpec } from "../support/crds.js";
import { emit, root, sampleCrds, scratch } from "../support/generate.js";

const farm = readFileSync(join(sampleCrds, "farm.yaml"), "utf8");
const crds = loadAll(farm) as object[];
const expected = (await emit({ inputs: [join(sampleCrds, "farm.yaml")] })).files;
const read = (files: Record<string, string | Uint8Array>, inputs = ["."]) =>
  emit({ cwd: scratch(files), inputs });
const utf16 = (content: string) => Buffer.from(content, "utf16le");

describe("gives the same output for", () => {
  test.each<[string, string | Buffer]>([
    ["a byte order mark", `\uFEFF${farm}`],
    ["files with marks, joined", `\uFEFF${dump(crds[0])}---\n\uFEFF${dump(crds[1])}`],
    ["CRLF", farm.replaceAll("\n", "\r\n")],
    ["CR", farm.replaceAll("\n", "\r")],
    ["UTF-16 from PowerShell", utf16(`\uFEFF${farm.replaceAll("\n", "\r\n")}`)],
    ["UTF-16 big-endian", utf16(`\uFEFF${farm}`).swap16()],
    ["empty documents and directives", `%YAML 1.1\n---\n# nothing\n---\n---\n${farm}\n...\n---\nnull\n`],
    ["trailing spaces and tabs", farm.replaceAll("\n", " \t\n")],
    ["no final line break", farm.trimEnd()],
    [
      "sorted keys, in the other order",
      crds
        .toReversed()
        .map((crd) => dump(crd, { sortKeys: true }))
        .join("---\n"),
    ],
    ["a JSON array indented with tabs", JSON.stringify(crds, undefined, "\t")],
    ["a stream of JSON objects", crds.map((crd) => JSON.stringify(crd, undefined, 2)).join("\n")],
    [
      "a kubectl list",
      dump({
        apiVersion: "v1",
        kind: "List",
        items: crds.map((crd) => ({ ...crd, status: { conditions: null } })),
      }),
    ],
    [
      "the server's own list",
      JSON.stringify({
        apiVersion: "apiextensions.k8s.io/v1",
        kind: "CustomResourceDefinitionList",
        items: crds.map((crd) => ({ ...crd, apiVersion: undefined, kind: undefined })),
      }),
    ],
    ["identical definitions", `${farm}---\n${dump(crds[0], { sortKeys: true })}`],
  ])("%s", async (_, content) => {
    const { files, messages } = await read({ "crds.yaml": content });
    expect(messages).toEqual([]);
    expect(files).toEqual(expected);
  });

  test("a folder with odd names, other files and a link to itself", async () => {
    const cwd = scratch({
      "my [crds] é/A.YAML": dump(crds[0]),
      "my [crds] é/deep/b.Json": JSON.stringify(crds[1]),
      "my [crds] é/._A.YAML": "\0\u0005",
      "my [crds] é/README.md": "{{",
      "my [crds] é/node_modules/x.yaml": "{{",
    });
    symlinkSync("..", join(cwd, "my [crds] é/deep/up"));
    expect((await emit({ cwd, inputs: ["my [crds] é"] })).files).toEqual(expected);
  });

  test("a glob", async () => {
    const files = { "a/x/farm.yml": farm, "a/x/README": "{{", "b/broken.yaml": "{" };
    expect((await read(files, ["a/**/*"])).files).toEqual(expected);
  });

  test("a URL, whose secrets stay out of messages", async () => {
    const server = createServer((request, response) => {
      if (request.url === "/moved") response.writeHead(302, { location: "/farm" }).end();
      else response.writeHead(request.url === "/farm" ? 200 : 404).end(farm);
    });
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    const found = await emit({ inputs: [`http://${host}/moved`] });
    const missing = await emit({ inputs: [`http://me:secret@${host}/nope?token=secret`] });
    server.close();
    expect(found.files).toEqual(expected);
    expect(missing.messages).toEqual([
      expect.stringContaining(`http://${host}/nope: error: cannot be downloaded: the server answered 404`),
    ]);
  });

  test("standard input", () => {
    const cwd = scratch();
    const { status } = spawnSync(
      process.execPath,
      [join(root, "dist/kgen.cjs"), "clientset", "-", "-o", "gen", "--no-format"],
      { cwd, input: farm },
    );
    expect(status).toBe(0);
    const path = "farm.example.com/v1/manors.ts";
    expect(readFileSync(join(cwd, "gen", path), "utf8")).toContain(expected[path]);
  });
});

test("skips and counts the other kinds of a release bundle", async () => {
  const { skipped, files } = await read({
    "all.yaml": `kind: Service\n---\n${farm}---\nkind: Service\n---\nreplicas: 1\n`,
  });
  expect([...skipped]).toEqual([
    ["Service", 2],
    ["(no kind)", 1],
  ]);
  expect(files).toEqual(expected);
});

test("reads scalars as kubectl does", () => {
  const yaml =
    "[yes, On, y, N, ~, 0644, 0x1f, 1_000, 08, 1e3, -.5, 2020-01-02, =, 1:30, 1.2.3, 'yes', !!str 1, !custom a]";
  const [document] = parseDocuments({ name: "x", text: yaml }, new Diagnostics());
  expect(document?.value).toEqual([
    true,
    true,
    true,
    false,
    null,
    420,
    31,
    1000,
    8,
    1000,
    -0.5,
    "2020-01-02",
    "=",
    "1:30",
    "1.2.3",
    "yes",
    "1",
    "a",
  ]);
});

describe("v1beta1", () => {
  const legacy = (spec: object) => ({
    apiVersion: "apiextensions.k8s.io/v1beta1",
    kind: "CustomResourceDefinition",
    spec: { group: "old.example.com", names: { kind: "Relic", plural: "relics" }, ...spec },
  });

  test("shares its top-level schema, subresources and columns among versions", async () => {
    const crd = legacy({
      versions: [
        { name: "v1", served: true },
        { name: "v2", served: true, schema: { openAPIV3Schema: withSpec({ b: text }) } },
      ],
      validation: {
        openAPIV3Schema: {
          properties: { spec: { properties: { a: integer, bag: { type: "object" } } }, status: text },
        },
      },
      subresources: { status: {} },
      additionalPrinterColumns: [{ name: "A", type: "integer", JSONPath: ".spec.a" }],
    });
    const { model, files } = await read({ "crd.json": JSON.stringify(crd) });
    const shared = {
      scope: "Namespaced",
      subresources: { status: true },
      printerColumns: [{ jsonPath: ".spec.a" }],
    };
    expect(model.kinds).toMatchObject([shared, shared]);
    expect(files["old.example.com/v1/relics.ts"]).toContain(
      "interface RelicSpecBag {\n  [key: string]: unknown;",
    );
    expect(files["old.example.com/v2/relics.ts"]).toContain(
      "interface RelicSpec {\n  b?: string | undefined;\n}",
    );
  });

  test("has a status to write, if it has the subresource and validates only the spec", async () => {
    const validation = { openAPIV3Schema: withSpec({ a: text }) };
    const typesWith = async (spec: object) =>
      (await read({ "crd.json": JSON.stringify(legacy({ version: "v1", validation, ...spec })) })).files[
        "old.example.com/v1/relics.ts"
      ];
    const subresources = { status: {} };
    expect(await typesWith({ subresources })).toContain("interface RelicStatus {\n  [key: string]: unknown;");
    expect(await typesWith({})).not.toContain("RelicStatus");
    expect(await typesWith({ subresources, preserveUnknownFields: false })).not.toContain("RelicStatus");
  });

  test("without a schema keeps every field", async () => {
    const { files } = await read({ "crd.json": JSON.stringify(legacy({ version: "v1" })) });
    expect(files["old.example.com/v1/relics.ts"]).toContain(
      "metadata: kgen.ObjectMeta;\n  [key: string]: unknown;",
    );
  });
});

describe("$ref", () => {
  const things = "test.example.com/v1/things.ts";

  test("gives the types that writing the target in place would", async () => {
    const port = object({ number: integer });
    const inline = withSpec({ a: port, b: { ...port, description: "B" }, c: port, d: port });
    const spec = "#/spec/versions/0/schema/openAPIV3Schema/properties/spec";
    const refs = {
      ...withSpec({
        a: { $ref: "#/definitions/a~1port" },
        b: { allOf: [{ $ref: "#/definitions/a~1port" }], description: "B" },
        c: { $ref: `${spec}/properties/a` },
        d: { $ref: "parts/common.yaml#/port" },
      }),
      definitions: { "a/port": port },
    };
    const resolved = await read(
      { "crd.json": JSON.stringify(crdFor(refs)), "parts/common.yaml": dump({ port }) },
      ["crd.json"],
    );
    expect(resolved.messages).toEqual([]);
    expect(resolved.files[things]).toBe(
      (await read({ "crd.json": JSON.stringify(crdFor(inline)) })).files[things],
    );
  });

  test("names a recursive type", async () => {
    const node = object({ children: { type: "array", items: { $ref: "#/$defs/node" } } });
    const { files } = await read({
      "crd.json": JSON.stringify(crdFor({ ...object({ spec: { $ref: "#/$defs/node" } }), $defs: { node } })),
    });
    expect(files["test.example.com/v1/types.ts"]).toContain(
      "interface ThingNode {\n  children?: ThingNode[] | undefined;",
    );
  });
});
