import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { beforeAll, describe, expect, test } from "vitest";
import { generate } from "../../src/generator/index.js";
import { FakeServer } from "../../src/testing/index.js";
import { describeWithCluster, kubernetes } from "../support/cluster.js";
import { compileSnippets } from "../support/compile.js";
import { emit, generateInScratch, scratch } from "../support/generate.js";

const DOC = { "api/v1/doc.ts": "// +groupName=zoo.example.com\n" };

const TYPES = `import type { Int32 } from "kgen/api";

// +kubebuilder:object:root=true
export interface Feed {
  spec: {
    source?: Source;
    steps?: (Named & ({ op: "sleep"; seconds: Int32 } | { op: "run"; command: string; seconds?: never }))[];
    cache?: Toggle<{ size: Int32 }> | null;
    auth?: { namespace: 1; mode: "a" | "b" } | { namespace: 2 | 3; mode?: "b" | "c" };
    sink?: Sink;
  };
}

interface Named { name?: string }
type Toggle<T> = { enabled: true; settings: T } | { enabled: false };

/** Where it comes from. */
export type Source = Git | Remote;
type Remote = Bucket | Http;

// +kubebuilder:validation:XValidation:rule="self.url.endsWith('.git')",message="must be a repository"
/** A repository. */
interface Git extends Named {
  type: "git";
  // +kubebuilder:validation:MaxLength=20
  url: string;
  ref?: string;
}

// +kubebuilder:validation:XValidation:rule="self.bucket == oldSelf.bucket",message="cannot move"
interface Bucket {
  type: "s3" | "gcs";
  // +kubebuilder:validation:MaxLength=20
  bucket: string;
}

interface Http {
  type: "http";
  // +kubebuilder:validation:MaxLength=30
  // +kubebuilder:validation:Pattern=^https:
  url: string;
}

type Sink =
  | { kind: "file"; config: { path: string; retries?: Int32 }; rules?: { glob: string }[] }
  | { kind: "queue"; config: { topic: string; retries?: Int32 }; rules?: { key: string }[] };
`;

const VALID = [
  { source: { type: "git", url: "a.git", ref: "main", name: "a" } },
  { source: { type: "s3", bucket: "b" } },
  { source: { type: "gcs", bucket: "b" } },
  { source: { type: "http", url: "https://example.com/a/long/one" } },
  {
    steps: [
      { op: "sleep", seconds: 1, name: "nap" },
      { op: "run", command: "ls" },
    ],
  },
  { cache: { enabled: true, settings: { size: 1 } } },
  { cache: { enabled: false } },
  { cache: null },
  { auth: { namespace: 1, mode: "a" } },
  { auth: { namespace: 3 } },
  { sink: { kind: "file", config: { path: "/a", retries: 1 }, rules: [{ glob: "*" }] } },
  { sink: { kind: "queue", config: { topic: "t" } } },
];

const MISSHAPEN = [
  { source: { url: "a.git" } },
  { source: { type: "svn", url: "a.git" } },
  { source: { type: "git" } },
  { source: { type: "git", url: "a.git", bucket: "b" } },
  { source: { type: "s3", bucket: "b", ref: "main" } },
  { steps: [{ op: "run", command: "ls", seconds: 1 }] },
  { cache: { enabled: true } },
  { cache: { enabled: false, settings: { size: 1 } } },
  { auth: { namespace: 1 } },
  { auth: { namespace: 2, mode: "a" } },
  { sink: { kind: "file", config: { topic: "t" } } },
  { sink: { kind: "file", config: { path: "/a", topic: "t" } } },
  { sink: { kind: "queue", config: { topic: "t" }, rules: [{ glob: "*" }] } },
];

/** Of the right type, and against one member's markers. */
const BREAKING_A_RULE = [
  { source: { type: "git", url: "a" } },
  { source: { type: "git", url: "https://example.com/long.git" } },
  { source: { type: "http", url: "ftp:a" } },
];

const folder = scratch({ ...DOC, "api/v1/types.ts": TYPES });
const path = "/apis/zoo.example.com/v1/namespaces/default/feeds";
const feed = (spec, name?) => ({
  apiVersion: "zoo.example.com/v1",
  kind: "Feed",
  metadata: name ? { name } : { generateName: "feed-" },
  spec,
});

async function expectVerdicts(transport) {
  const create = (spec) => transport.request({ method: "POST", path, body: feed(spec) });
  for (const spec of VALID) expect((await create(spec)).body.spec).toEqual(spec);
  for (const spec of [...MISSHAPEN, ...BREAKING_A_RULE]) {
    await expect(create(spec), JSON.stringify(spec)).rejects.toMatchObject({ code: 422 });
  }
}

beforeAll(async () => {
  const { diagnostics } = await generate({
    cwd: folder,
    config: { crd: [{ inputs: ["api/..."], output: "crd" }] },
  });
  expect(diagnostics).toEqual([]);
});

describeWithCluster("a real server", { crds: join(folder, "crd") }, (cluster) => {
  test("takes the CRD, keeps every member whole, and refuses a mixture", () =>
    expectVerdicts(cluster.transport));

  test("applies a member's transition rule only while the member stays the same", async () => {
    const put = async (source) => {
      const { metadata } = (await cluster.transport.request({ method: "GET", path: `${path}/a` }))
        .body as any;
      return cluster.transport.request({
        method: "PUT",
        path: `${path}/a`,
        body: { ...feed({ source }), metadata },
      });
    };
    await cluster.transport.request({
      method: "POST",
      path,
      body: feed({ source: { type: "git", url: "a.git" } }, "a"),
    });
    await put({ type: "s3", bucket: "one" });
    await expect(put({ type: "s3", bucket: "two" })).rejects.toThrow("cannot move");
    await expect(put({ type: "git" })).rejects.toThrow("spec.source.url: Required value");
  });
});

describe.each(["api/...", "crd"])("a client from %s", (input) => {
  test("has a discriminated union, and schemas that give the server's verdicts", async () => {
    const output = await generateInScratch({ inputs: [input], cwd: folder });
    const snippets = Object.fromEntries(
      [...VALID, ...BREAKING_A_RULE, ...MISSHAPEN].map((spec) => [
        JSON.stringify(spec),
        `void client.create({ metadata: { name: "a" }, spec: ${JSON.stringify(spec)} });`,
      ]),
    );
    const narrowing = `const { source, sink } = (await client.get("a")).spec;
      const text: string | undefined = source?.type === "git" || source?.type === "http" ? source.url : source?.bucket;
      if (sink?.kind === "file") sink.config.path.length + (sink.rules?.[0]?.glob.length ?? 0);
      await client.apply({ metadata: { name: "a" }, spec: { source: { type: "s3", bucket: text } } });
      await client.patch("a", { merge: { spec: { source: { type: "s3", bucket: "b", url: null } } } });
      await client.patch("a", { json: [{ op: "replace", path: "/spec/source/url", value: "a" }] });`;
    const errors = await compileSnippets(
      output.folder,
      `import type { FeedClient } from "./gen/zoo.example.com/v1/index.js";\ndeclare const client: FeedClient;`,
      { ...snippets, narrowing },
    );
    expect(errors["narrowing"]).toEqual([]);
    const refused = Object.keys(snippets).filter((name) => errors[name]!.length > 0);
    expect(refused).toEqual(MISSHAPEN.map((spec) => JSON.stringify(spec)));

    const { schemas } = await output.load("schemas.ts");
    await expectVerdicts(new FakeServer({ kubernetes, schemas }).transport);
  });
});

test("the CRD says what each tag means", () => {
  const crd: any = load(readFileSync(join(folder, "crd/zoo.example.com_feeds.yaml"), "utf8"));
  expect(crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.source).toMatchObject({
    description: "Where it comes from.",
    properties: { type: { enum: ["git", "s3", "gcs", "http"], description: 'For "git": A repository.' } },
  });
});

const read = (type, rest = "") =>
  emit({
    inputs: ["api/..."],
    cwd: scratch({
      ...DOC,
      "api/v1/types.ts": `// +genclient\nexport interface Pen {\n  field: ${type};\n}\n${rest}`,
    }),
  });

test.each(["Rule", "All"])("a named union may contain itself, when reached through %s", async (start) => {
  const { messages, model } = await read(
    start,
    `type Rule = All | { op: "is"; value: string };\ninterface All { op: "all"; of: Rule[] }`,
  );
  expect(messages).toEqual([]);
  const rule = [...model.types.values()].find(({ name }) => name === "Rule");
  expect(Object.keys(rule!.schema.properties!)).toEqual(["op", "of", "value"]);
});

test.each([
  ["{ a: string } | { b: string }", "", "no literal field tells apart"],
  ['{ t: "a" } | { t: "a" | "b"; b: string }', "", '(two have t: "a")'],
  ['{ t?: "a" } | { t: "b" }', "", "(t is optional in one)"],
  ['{ t: "a" } | string[]', "", "a union of different shapes"],
  ['{ t: "a"; v: string } | { t: "b"; v: boolean }', "", "give v the types string and boolean"],
  [
    '{ t: "a"; v: { n: string } } | { t: "b"; v: { n: string[] } }',
    "",
    "give v.n the types string and array",
  ],
  ['{ t: "a"; v: string | null } | { t: "b"; v: string }', "", "give v a different nullable"],
  ['A | { t: "b" }', 'interface A {\nt: "a";\n// +kubebuilder:default=x\nv?: string }', "a default for v"],
  ["A", 'interface A { t: "a"; of: (A | { t: "b" })[] }', "contains itself, but has no name"],
  ["A", 'interface A { u?: { t: "a"; v: A } | { t: "b"; v: { n: string } } }', "different recursive types"],
])("%s is refused, with its place and the cause", async (type, rest, cause) => {
  const { messages, failed } = await read(type, rest);
  expect(failed).toBe(true);
  expect(messages.join("\n")).toMatch(/^api\/v1\/types\.ts:\d+: error: /);
  expect(messages.join("\n")).toContain(cause);
});
