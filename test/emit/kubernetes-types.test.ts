import { readFileSync } from "node:fs";
import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import { describe, expect, test } from "vitest";
import { knownTypesModule } from "../../hack/builtin/known-types.js";
import { kubernetesTypeOf } from "../../src/generator/model/kubernetes-types.js";
import { KUBERNETES_VERSIONS } from "../../src/schema/index.js";
import { diffOf, verdictsOf } from "../diff/support.js";
import { compileSnippets } from "../support/compile.js";
import { crdFor, integer, object, text, withSpec } from "../support/crds.js";
import { emit, generateInScratch, root, scratch } from "../support/generate.js";

const list = (items: object) => ({ type: "array", items });
const from = (...crds: object[]) => ({ cwd: scratch({ "crds.json": JSON.stringify(crds) }), inputs: ["."] });
const without = (schema, ...names: string[]) => ({
  ...schema,
  properties: Object.fromEntries(Object.entries(schema.properties).filter(([name]) => !names.includes(name))),
});
const withField = (schema, name: string, field: object) => ({
  ...schema,
  properties: { ...schema.properties, [name]: field },
});

/** Spells a release's types out as controller-gen does: with no names, no enums and bare metadata. */
async function speller(kubernetes) {
  const { model } = await emit({ builtin: ["core/v1"], include: ["PodTemplate", "Service"], kubernetes });
  const spell = ({ type, typeId, properties, items, additionalProperties, required, ...rest }) =>
    typeId?.endsWith(".ObjectMeta")
      ? { type: "object" }
      : {
          type,
          required,
          "x-kubernetes-int-or-string": rest["x-kubernetes-int-or-string"],
          items: items && spell(items),
          additionalProperties: additionalProperties && spell(additionalProperties),
          properties:
            properties &&
            Object.fromEntries(Object.entries<any>(properties).map(([key, field]) => [key, spell(field)])),
        };
  return (name: string) =>
    JSON.parse(
      JSON.stringify(spell([...model.types.values()].find((type) => type.name === name)!.schema as any)),
    );
}

const spelled = await speller(KUBERNETES_VERSIONS[0]);
const toleration = spelled("Toleration");
const keySelector = spelled("SecretKeySelector");
const DISTINCTIVE = [
  "Toleration",
  "Container",
  "EphemeralContainer",
  "LabelSelector",
  "Condition",
  "PodTemplateSpec",
];

test("the table is that of the snapshot", async () => {
  const file = join(root, "src/generator/model/known-types-table.ts");
  const formatted = await format(knownTypesModule(), { ...(await resolveConfig(file)), filepath: file });
  expect(formatted).toBe(readFileSync(file, "utf8"));
});

describe("recognition", () => {
  test.each(KUBERNETES_VERSIONS)("needs neither a field's name nor descriptions, for %s", async (release) => {
    const spell = await speller(release);
    expect(DISTINCTIVE.map((name) => kubernetesTypeOf(spell(name), "x")?.name)).toEqual(DISTINCTIVE);
  });

  test.each<[string, object, string, string | undefined]>([
    [
      "an old container",
      without(spelled("Container"), "resizePolicy", "restartPolicy", "startupProbe"),
      "x",
      "Container",
    ],
    ["an old toleration", without(toleration, "tolerationSeconds"), "tolerations", "Toleration"],
    [
      "old resources",
      without(spelled("ResourceRequirements"), "claims"),
      "resources",
      "ResourceRequirements",
    ],
    [
      "a container with a newer part",
      withField(spelled("Container"), "lifecycle", withField(spelled("Lifecycle"), "onPause", text)),
      "x",
      "Container",
    ],
    ["a key of a Secret", keySelector, "passwordSecret", "SecretKeySelector"],
    ["a key of a ConfigMap", keySelector, "configMapKeyRef", "ConfigMapKeySelector"],
    [
      "a key by its description",
      withField(keySelector, "key", { ...text, description: "The key of the secret." }),
      "x",
      "SecretKeySelector",
    ],
    ["a key of either", keySelector, "x", undefined],
    ["a field's name alone", object({ colour: text }), "tolerations", undefined],
    ["one more field", withField(toleration, "reason", text), "tolerations", undefined],
    ["a field of another type", withField(toleration, "key", integer), "tolerations", undefined],
    ["another required field", { ...toleration, required: ["key"] }, "tolerations", undefined],
    [
      "a few of a container's fields",
      object({ name: text, image: text }, { required: ["name"] }),
      "containers",
      undefined,
    ],
    [
      "a CRD's own condition",
      { ...spelled("Condition"), required: ["type", "status"] },
      "conditions",
      undefined,
    ],
    [
      "a name and a value",
      object({ name: text, value: text }, { required: ["name", "value"] }),
      "x",
      undefined,
    ],
    [
      "a template of something else",
      object({ metadata: object({}), spec: object({ a: text }) }),
      "template",
      undefined,
    ],
    [
      "fields that every object inherits",
      object({ constructor: text, toString: text }),
      "constructor",
      undefined,
    ],
    [
      "a field that reads like the table",
      object({ "key:string operator": text }),
      "a b\nToleration",
      undefined,
    ],
  ])("of %s", (_, schema, field, name) => {
    expect(kubernetesTypeOf(schema, field)?.name).toBe(name);
  });
});

test("equal structures take the names that their places in a known type give them", async () => {
  const { files } = await emit(from(crdFor(withSpec({ pod: spelled("PodSpec"), mine: spelled("Sysctl") }))));
  const code = files["test.example.com/v1/things.ts"];
  expect(code).toContain("httpHeaders?: HTTPHeader[]");
  expect(code).toContain("sysctls?: Sysctl[]");
  expect(code).toContain("mine?: ThingSpecMine ");
});

test("a kind keeps its name, and a second spelling of a type keeps its own fields", async () => {
  const older = without(toleration, "tolerationSeconds");
  const { files } = await emit(
    from(
      crdFor(withSpec({ check: spelled("Probe"), tolerations: list(older), z: toleration }), {
        kind: "Probe",
      }),
    ),
  );
  const code = files["test.example.com/v1/probes.ts"];
  expect(code).toContain("check?: KubernetesProbe ");
  expect(code).toContain("z?: Toleration ");
  expect(code).toMatch(
    /^interface Toleration_2 \{\n {2}effect.*\n {2}key.*\n {2}operator.*\n {2}value.*\n\}/m,
  );
});

test.each(["5.9", "7"] as const)(
  "TypeScript %s shows the names, and takes built-in values",
  async (typescript) => {
    const template = spelled("PodTemplateSpec");
    const keeping = withField(template, "metadata", {
      type: "object",
      "x-kubernetes-preserve-unknown-fields": true,
    });
    const spec = { template, keeping, containers: list(spelled("Container")), tolerations: list(toleration) };
    const { folder } = await generateInScratch({
      ...from(crdFor(withSpec(spec)), crdFor(withSpec({ tolerations: list(toleration) }), { kind: "Other" })),
      builtin: ["core/v1"],
      include: ["Thing", "Other", "PodTemplate"],
      kubernetes: KUBERNETES_VERSIONS.at(-1),
    });
    const prelude = `import type * as core from "./gen/core/v1/index.js";
    import type { ThingSpec, ThingSpecTolerationsItem, Toleration } from "./gen/test.example.com/v1/index.js";
    declare const template: core.PodTemplateSpec, container: core.Container, stored: core.StoredPodTemplateSpec;`;
    const snippets = {
      whole: "const spec: ThingSpec = { template, keeping: template, containers: [container] };",
      stored: "const spec: ThingSpec = { template: stored };",
      path: "const a: ThingSpecTolerationsItem = {} as Toleration;",
      misspelt: 'const spec: ThingSpec = { tolerations: [{ efect: "NoSchedule" }] };',
      pruned: "const spec: ThingSpec = { template: { metadata: { labels: {} } } };",
    };
    expect(await compileSnippets(folder, prelude, snippets, { typescript })).toEqual({
      whole: [],
      stored: [],
      path: [],
      misspelt: [expect.stringContaining("in type 'Toleration'")],
      pruned: [expect.stringContaining("'labels' does not exist")],
    });
  },
);

test("built-in types link to the reference of the chosen release", async () => {
  const kubernetes = KUBERNETES_VERSIONS[0];
  const { files } = await emit({ builtin: ["core/v1", "rbac/v1"], include: ["Pod", "Role"], kubernetes });
  const see = `@see https://kubernetes.io/docs/reference/generated/kubernetes-api/v${kubernetes}/#`;
  expect(files["core/v1/pods.ts"]).toContain(`${see}pod-v1-core */\nexport interface Pod {`);
  expect(files["core/v1/types.ts"]).toContain(`${see}toleration-v1-core */\nexport interface Toleration {`);
  expect(files["core/v1/types.ts"]).not.toContain(`${see}tainteffect`);
  expect(files["meta.k8s.io/v1/types.ts"]).toContain(`${see}labelselector-v1-meta `);
  expect(files["rbac.authorization.k8s.io/v1/types.ts"]).toContain(
    `${see}policyrule-v1-rbac-authorization-k8s-io `,
  );
});

describe("kgen diff", () => {
  const thing = (fields) => crdFor(withSpec(fields));
  const other = (fields) => crdFor(withSpec(fields), { kind: "Other" });
  const described = withField(toleration, "key", { ...text, description: "Which taint." });
  const own = object({ a: text });

  test("finds no break where a declaration's own name moves", async () => {
    const before = thing({ t: toleration, own });
    const shared = [before, other({ a: described, b: described, own })];
    expect(verdictsOf(await diffOf(before, shared))).toEqual([": minor"]);
    const apart = [
      before,
      other({ a: described, b: described, own: object({ a: { ...text, description: "A." } }) }),
    ];
    expect(verdictsOf(await diffOf(shared, apart))).toEqual(["spec.own.a: patch"]);
  });

  test("reports a name of Kubernetes' that a program can no longer import", async () => {
    const wider = withField(toleration, "reason", text);
    const { changes } = await diffOf(thing({ t: toleration }), thing({ t: wider }));
    expect(changes[0]).toMatchObject({ bump: "major", message: "the name Toleration is no longer exported" });
    const kept = await diffOf(thing({ t: toleration, u: toleration }), thing({ t: wider, u: toleration }));
    expect(verdictsOf(kept)).toEqual(["spec.t.reason: minor"]);
  });
});
