import { describe, expect, test } from "vitest";
import { crd } from "../build/project.js";
import { crdFor, withSpec } from "../support/crds.js";
import { serve } from "./servers.js";
import { app, chart } from "./support.js";

const barn = crd("Barn");
const service = "{ apiVersion: v1, kind: Service, metadata: { name: a } }";
const listed = {
  "crds/kustomization.yaml": "resources: [barn.yaml, silo.yaml]",
  "crds/silo.yaml": crd("Silo"),
};

test.each<[string, string, string, Record<string, string>]>([
  ["crds/barn.yaml", "", "crds/barn.yaml: error: this input is empty", {}],
  [
    "crds/barn.yaml",
    "{ apiVersion: v1, kind: List, items: [] }",
    "crds/barn.yaml: error: this input is empty",
    {},
  ],
  [
    "crds",
    "# A licence\n---\n",
    "crds/barn.yaml: error: this input is empty",
    { "crds/silo.yaml": crd("Silo") },
  ],
  ["crds", "", "crds/barn.yaml: error: this input is empty", listed],
  [".", "", "crds/barn.yaml: error: this input is empty", chart({}, "1.0.0", ".")],
  ["crds/barn.yaml", "404: Not Found", "crds/barn.yaml:1: error: this is plain text", {}],
  [
    "crds",
    "<html>Sign in</html>",
    "crds/barn.yaml:1: error: this is plain text",
    { "crds/silo.yaml": crd("Silo") },
  ],
  ["crds", service, "crds: error: holds no CustomResourceDefinition", {}],
  ["crds/*.yaml", service, "crds/*.yaml: error: holds no CustomResourceDefinition", {}],
  [
    "crds/barn.yaml",
    "version https://git-lfs.github.com/spec/v1\nsize 1\n",
    "error: this is a Git LFS pointer",
    {},
  ],
])("%s with %j in place of a CRD is an error, and the kinds stay", async (input, text, message, files) => {
  const project = app({ "widget.yaml": crd("Widget"), "crds/barn.yaml": barn, ...files });
  expect((await project.from("widget.yaml", input)).messages).toEqual([]);
  const before = project.snapshot("gen");
  project.write({ "crds/barn.yaml": text });
  expect((await project.from("widget.yaml", input)).messages).toEqual([expect.stringContaining(message)]);
  expect(project.snapshot("gen")).toEqual(before);
});

test("empty values, and a file of other kinds, may lie beside CRDs", async () => {
  const project = app({ "crds/barn.yaml": barn, "crds/values.yaml": "", "service.yaml": service });
  expect((await project.from("crds", "service.yaml")).messages).toEqual([]);
});

test.each([
  ["", "this input is empty"],
  ['{ "message": "Sign in" }', "holds no CustomResourceDefinition"],
])("a download of %j is an error", async (body, message) => {
  const { host } = await serve((_, response) => void response.end(body));
  expect((await app({ "barn.yaml": barn }).from("barn.yaml", `http://${host}/a`)).messages).toEqual([
    expect.stringContaining(`/a: error: ${message}`),
  ]);
});

test("a download is tried again after a failure that may pass, and only then", async () => {
  const { host, requests } = await serve(({ url }, response) => {
    if (url === "/absent") response.writeHead(404).end();
    else if (url === "/closed") response.writeHead(503, { "retry-after": 3600 }).end();
    else if (requests.length === 1) response.writeHead(429).end();
    else if (requests.length === 2) response.write(barn.slice(0, 50), () => response.destroy());
    else response.end(barn);
  });
  expect((await app().from(`http://${host}/busy`)).messages).toEqual([]);
  expect((await app().from(`http://${host}/absent`)).messages).toEqual([expect.stringContaining("404")]);
  expect((await app().from(`http://${host}/closed`)).messages).toEqual([expect.stringContaining("503")]);
  expect(requests).toEqual(["/busy", "/busy", "/busy", "/absent", "/closed"]);
});

describe("the limit on aliases", () => {
  /** Adds about 390,000 values, so that one is within the limit and two are not. */
  const level = (n: number): string => (n === 0 ? "&l0 [a]" : `&l${n} [${level(n - 1)}, *l${n - 1}]`);
  const heavy = `name: { type: string }\nunused: ${level(17)}\n`;
  const refused = [expect.stringMatching(/b.yaml:1: error: .*aliases expand .* documents before it/)];

  test("holds for all the targets of a run", async () => {
    const project = app({ "barn.yaml": barn, "a.yaml": heavy, "b.yaml": heavy });
    project.configure(
      ...["a", "b"].map((name) => ({ name, inputs: ["barn.yaml", `${name}.yaml`], output: name })),
    );
    expect((await project.build({ targets: ["b"] })).messages).toEqual([]);
    expect((await project.build()).messages).toEqual(refused);
  });

  test("counts the files that $refs name", async () => {
    const user = JSON.stringify(crdFor(withSpec({ name: { $ref: "b.yaml#/name" } })));
    const project = app({ "user.yaml": user, "a.yaml": heavy, "b.yaml": heavy });
    expect((await project.from("a.yaml", "user.yaml")).messages).toEqual(expect.arrayContaining(refused));
  });
});
