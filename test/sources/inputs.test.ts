import { expect, test } from "vitest";
import { crd } from "../build/project.js";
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
  ["<html>Sign in</html>", "holds no CustomResourceDefinition"],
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
