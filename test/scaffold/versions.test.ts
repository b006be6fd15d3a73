import { describe, expect, test } from "vitest";
import { describeWithCluster } from "../support/cluster.js";
import { format1Project, newProject, operator } from "./support.js";
import { errorsOf } from "../build/project.js";

const TYPES = "api/farm/v1/manor.types.ts";
const CRD = "config/crd/farm.example.com_manors.yaml";
const crdTarget = (more = {}) => ({
  config: { crd: [{ inputs: ["api/..."], output: "config/crd", ...more }] },
});
const doc = (version: string, more = "") => ({
  [`api/farm/${version}/doc.ts`]: `// +groupName=farm.example.com\n${more}`,
});
const storageOf = (app) =>
  app.yaml(CRD)[0].spec.versions.flatMap(({ name, storage }) => (storage ? name : []));

describeWithCluster("on a real server", {}, (cluster) => {
  const request = async (method, path, body?): Promise<any> =>
    (await cluster.transport.request({ method, path, body, query: { fieldValidation: "Strict" } })).body;

  test("objects stay whole when a project of the first release gains a version", async () => {
    const app = format1Project();
    app.edit(
      TYPES,
      "size?: api.Int32;",
      "size?: api.Int32;\n  image: string;\n  ports?: { port: api.Int32 }[];",
    );
    await app.generate(crdTarget());
    await cluster.installCrds(app.path("config/crd"));
    const path = (version) => `/apis/farm.example.com/${version}/namespaces/default/manors`;
    const spec = { size: 2, image: "nginx", ports: [{ port: 80 }] };
    const header = { apiVersion: "farm.example.com/v1", kind: "Manor", metadata: { name: "web" } };
    await request("POST", path("v1"), { ...header, spec });

    const before = app.read(TYPES);
    expect(app.createApi({ version: "v2" })).toMatchObject({
      note: expect.stringContaining("is a copy of v1"),
      errors: "",
    });
    expect(await app.generate(crdTarget())).toEqual([]);
    expect(app.read(TYPES)).toBe(before);
    await cluster.installCrds(app.path("config/crd"));

    for (const version of ["v1", "v2", "v1"]) {
      const object = await request("GET", `${path(version)}/web`);
      object.metadata.labels = { "written-as": version };
      expect((await request("PUT", `${path(version)}/web`, object)).spec).toEqual(spec);
    }
    const crd = await request(
      "GET",
      "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/manors.farm.example.com",
    );
    expect(crd.status.storedVersions).toEqual(["v1"]);
  });

  test("the fields that kgen crd refuses are those that a write loses", async () => {
    const kind = (fields, marker = "") =>
      `// +kubebuilder:resource:path=sheds\n${marker}export interface Shed { spec: { ${fields} } }`;
    const app = operator({
      ...doc("v1"),
      ...doc("v2"),
      "api/farm/v1/types.ts": kind(
        "a?: string; b?: string; c?: { d?: string; e?: string }[]",
        "// +kubebuilder:storageversion\n",
      ),
      "api/farm/v2/types.ts": kind("a?: string; c?: { d?: string }[]; f?: string"),
    });
    expect(await errorsOf(app.run(crdTarget()))).toEqual([
      expect.stringContaining(
        "api/farm/v2/types.ts:2: error: Shed v2 differs from the stored v1, and nothing converts between them: " +
          "a write through v2 erases spec.b, spec.c[].e; v1 cannot store spec.f\n",
      ),
    ]);
    expect(await app.generate(crdTarget({ allowUnconverted: true }))).toEqual([]);
    await cluster.installCrds(app.path("config/crd"));
    const path = (version) => `/apis/farm.example.com/${version}/namespaces/default/sheds`;
    const spec = { a: "a", b: "b", c: [{ d: "d", e: "e" }] };
    await request("POST", path("v1"), {
      apiVersion: "farm.example.com/v1",
      kind: "Shed",
      metadata: { name: "s" },
      spec,
    });
    const read = await request("GET", `${path("v2")}/s`);
    await request("PUT", `${path("v2")}/s`, { ...read, spec: { ...read.spec, f: "f" } });
    expect((await request("GET", `${path("v1")}/s`)).spec).toEqual({ a: "a", c: [{ d: "d" }] });
    expect((await request("GET", `${path("v2")}/s`)).spec).not.toHaveProperty("f");
  });

  test("the metadata of pod, job and claim templates is kept whole by default", async () => {
    const types = `import type { JobTemplateSpec } from "kgen/api/batch/v1";
      import type * as core from "kgen/api/core/v1";
      // +kubebuilder:resource:path=crews
      export interface Crew {
        spec: { pod: core.PodTemplateSpec; job: JobTemplateSpec; claims: core.PersistentVolumeClaim[] };
      }`;
    const metadata = {
      name: "a",
      generateName: "a-",
      uid: "1",
      creationTimestamp: "2020-01-01T00:00:00Z",
      ownerReferences: [{ apiVersion: "v1", kind: "Pod", name: "p", uid: "2", controller: true }],
      labels: { a: "b" },
      annotations: { c: "d" },
      finalizers: ["example.com/e"],
    };
    const spec = {
      pod: { metadata },
      job: { metadata, spec: { template: { metadata } } },
      claims: [{ metadata }],
    };
    const create = (version) =>
      request("POST", `/apis/farm.example.com/${version}/namespaces/default/crews`, {
        apiVersion: `farm.example.com/${version}`,
        kind: "Crew",
        metadata: { name: "crew" },
        spec,
      });

    const app = operator({ ...doc("v1"), "api/farm/v1/crew.types.ts": types });
    expect(await app.generate(crdTarget())).toEqual([]);
    await cluster.installCrds(app.path("config/crd"));
    expect((await create("v1")).spec).toEqual(spec);
  });
});

describe("kgen crd", () => {
  const lossesOf = async (v1: string, v2: string, target = {}, marker = "") => {
    const kind = (spec, more) =>
      `import type * as k from "kgen/api";\n// +kubebuilder:object:root=true\n${more}export interface Manor { spec: ${spec} }`;
    const app = operator({
      ...doc("v1"),
      ...doc("v2"),
      "api/farm/v1/types.ts": kind(v1, "// +kubebuilder:storageversion\n"),
      "api/farm/v2/types.ts": kind(v2, marker),
    });
    const messages = await app.generate(crdTarget(target)).catch(() => errorsOf(app.run(crdTarget(target))));
    return messages.map((text) => /them: (.*)/.exec(text)?.[1] ?? text);
  };

  test.each([
    ["{ a: string }", "{ a?: 'x' | 'y' }", []],
    ["{ a: unknown }", "{ a: unknown }", []],
    ["{ a: string }", "{ a: k.Int32 }", ["the types differ at spec.a (integer in v2, string in v1)"]],
    [
      "{ a: string[] }",
      "{ a: k.IntOrString[] }",
      ["the types differ at spec.a[] (integer or string in v2, string in v1)"],
    ],
    [
      "Record<string, { a: string }>",
      "Record<string, { b: string }>",
      ["a write through v2 erases spec.*.a; v1 cannot store spec.*.b"],
    ],
    ["Record<string, string>", "{ a: string }", ["a write through v2 erases spec.*"]],
    ["{ a: string }", "object", ["v1 cannot store spec.*"]],
    ["{ constructor: string; a: string }", "{ a: string }", ["a write through v2 erases spec.constructor"]],
  ])("compares a stored %s with a served %s", async (v1, v2, expected) => {
    expect(await lossesOf(v1, v2)).toEqual(expected);
  });

  test("is silent about a version that is converted or not served, but not about a kind that is left out", async () => {
    const [v1, v2] = ["{ a: string }", "{ b: string }"];
    expect(await lossesOf(v1, v2, { conversionService: "farm/webhook" })).toEqual([]);
    expect(await lossesOf(v1, v2, {}, "// +kubebuilder:unservedversion\n")).toEqual([]);
    expect(await lossesOf(v1, v2, { conversionService: "farm/webhook", conversionKinds: [] })).toHaveLength(
      1,
    );
  });
});

describe("a new version", () => {
  const schemasOf = (app, file = CRD) =>
    app.yaml(file)[0].spec.versions.map(({ name: _name, storage: _storage, ...version }) => version);

  test("has the stored one's schema, from however many files, and leaves other kinds alone", async () => {
    const app = operator({
      ...doc("v1", "// +kubebuilder:validation:Optional\nexport {};\n"),
      "shared/units.ts": "export type Metres = number;\n",
      "shared/other.ts": "export type Metres = string;\n",
      "api/farm/v1/types.ts": `\uFEFF// A licence.
import type { Int32 } from "kgen/api";
import type { Metres } from "../../../shared/units.js";
import { type Address as Place, Colour } from "./common.js";
import type * as common from "./common.js";

/**
 * A manor.
 * +kubebuilder:resource:path=manors,scope=Cluster
 * +kubebuilder:subresource:status
 */
export interface Manor extends Base {
  apiVersion: "farm.example.com/v1";
  spec: { place: Place; colour: Colour.Red; size: (typeof SIZES)[number]; height: Metres; box: common.Box<Int32>; barn: Barn };
} // about Manor

const SIZES = ["s", "m"] as const;
interface Base { status: { ref: { apiVersion: "farm.example.com/v1" }; when: import("kgen/api").Time } }

// +kubebuilder:resource:path=barns
export interface Barn { spec: { place: Place; Base: string } }
`.replaceAll("\n", "\r\n"),
      "api/farm/v1/common.ts": `import type { Metres } from "../../../shared/other.js";
// +kubebuilder:validation:XValidation:rule="has(self.street)"
export interface Address { street: string; depth: Metres }
export enum Colour { Red = "red" }
export interface Box<T> { value: T }
export interface Unused { run(): void }
`,
    });
    const target = crdTarget();
    const barns = "config/crd/farm.example.com_barns.yaml";
    expect(app.createApi({ version: "v2" }).errors).toBe("");
    expect(await app.generate(target)).toEqual([]);
    const [v1, v2] = schemasOf(app);
    expect(v2).toEqual(v1);
    expect(schemasOf(app, barns)).toHaveLength(1);
    expect(app.read("api/farm/v2/manor.types.ts")).not.toContain("Unused");

    // It shares Address with Manor, whose copy has taken that name.
    expect(app.createApi({ version: "v2", kind: "Barn" }).errors).toBe("");
    expect(await app.generate(target)).toEqual([]);
    expect(schemasOf(app, barns)[1]).toEqual(schemasOf(app, barns)[0]);
    expect(storageOf(app)).toEqual(["v1"]);
    const options = "--noEmit --strict --module nodenext --skipLibCheck --noUnusedLocals".split(" ");
    const files = ["manor", "barn"].map((kind) => `api/farm/v2/${kind}.types.ts`);
    expect(await app.tool("typescript/bin/tsc", ...options, ...files)).toMatchObject({ code: 0, stdout: "" });
  });

  test.each([
    ["the first release's", format1Project],
    ["a new", newProject],
  ])("never takes over storage in %s project, and copies whichever version has it", async (_, create) => {
    const app = create();
    app.createApi();
    for (const version of ["v2", "v1alpha1"]) app.createApi({ version });
    await app.generate(crdTarget());
    expect(storageOf(app)).toEqual(["v1"]);

    app.write({ [TYPES]: app.read(TYPES).replace("// +kubebuilder:storageversion\n", "") });
    const v2 = "api/farm/v2/manor.types.ts";
    app.edit(
      v2,
      "/** One object of the manors API. */",
      "/** +kubebuilder:storageversion\n * +kubebuilder:deprecatedversion */",
    );
    app.edit(v2, "size?", "replicas?");
    expect(app.createApi({ version: "v3" })).toMatchObject({
      note: expect.stringContaining("is a copy of v2"),
      errors: "",
    });
    await app.generate(crdTarget({ allowUnconverted: true }));
    expect(storageOf(app)).toEqual(["v2"]);
    const v3 = app.yaml(CRD)[0].spec.versions.at(-1);
    expect(v3).not.toHaveProperty("deprecated");
    expect(Object.keys(v3.schema.openAPIV3Schema.properties.spec.properties)).toEqual(["replicas"]);
    expect(app.yaml("config/samples/farm_v3_manor.yaml")).toMatchObject([
      { apiVersion: "farm.example.com/v3" },
    ]);
  });

  test.each([
    ["size?: api.Int32;", "size?: Date;", "it is a Date"],
    ["size?: api.Int32;", "size?: {", "syntax error"],
  ])("is not made from a version that cannot be read", (from, to, cause) => {
    const app = format1Project();
    app.edit(TYPES, from, to);
    expect(app.createApi({ version: "v2" })).toEqual({ files: [], errors: expect.stringContaining(cause) });
  });
});
