import { loadAll } from "js-yaml";
import { expect, test } from "vitest";
import { parseRbacMarker } from "../../src/generator/sources/rbac/marker.js";
import { errorsOf, project } from "../build/project.js";

const markers = (...lines: string[]) => lines.map((line) => `// +kubebuilder:rbac:${line}\n`).join("");

function setUp(files: Record<string, string>, target: object = {}) {
  const app = project(files);
  const run = () => app.run({ config: { rbac: [{ inputs: ["src"], output: "rbac", ...target }] } });
  const read = (name = "role.yaml"): any[] => loadAll(app.read(`rbac/${name}`));
  return { app, run, read, roles: () => run().then(() => read()) };
}

test("markers merge into few rules that grant no more than they asked for, in any order", async () => {
  const lines = [
    "groups=apps,resources=deployments;statefulsets,verbs=get",
    "groups=apps,resources=deployments,verbs=list",
    'groups="",resources=pods,verbs=get;*',
    'groups=core,resources={services,"endpoints"},verbs=get',
    "groups=,resources=secrets,resourceNames=on;1,verbs=get",
    "groups=a.io;b.io,resources=things,verbs=get",
    "urls=/metrics;/version,verbs=get",
  ];
  const roles = await setUp({ "src/a.ts": markers(...lines) }).roles();
  expect(await setUp({ "src/a.ts": markers(...lines.toReversed()) }).roles()).toEqual(roles);
  expect(roles).toMatchObject([{ kind: "ClusterRole", metadata: { name: "manager-role" } }]);
  expect(roles[0].rules).toEqual([
    { nonResourceURLs: ["/metrics", "/version"], verbs: ["get"] },
    { apiGroups: [""], resources: ["endpoints", "services"], verbs: ["get"] },
    { apiGroups: [""], resources: ["pods"], verbs: ["*"] },
    { apiGroups: [""], resources: ["secrets"], resourceNames: ["1", "on"], verbs: ["get"] },
    { apiGroups: ["a.io", "b.io"], resources: ["things"], verbs: ["get"] },
    { apiGroups: ["apps"], resources: ["deployments"], verbs: ["get", "list"] },
    { apiGroups: ["apps"], resources: ["statefulsets"], verbs: ["get"] },
  ]);
});

test("a namespace makes a Role, and a service account is bound to every role", async () => {
  const pods = "groups=core,resources=pods,verbs=get";
  const files = {
    "src/a.ts": markers(pods, `${pods},namespace=prod`, `${pods},namespace=prod,roleName=extra`),
  };
  const { run, read } = setUp(files, { roleName: "farm", serviceAccount: "system/operator" });
  await run();
  const subjects = [{ kind: "ServiceAccount", namespace: "system", name: "operator" }];
  expect(read().map(({ kind }) => kind)).toEqual(["ClusterRole", "Role", "Role"]);
  expect(read("role_binding.yaml")).toMatchObject([
    { kind: "ClusterRoleBinding", roleRef: { kind: "ClusterRole", name: "farm" }, subjects },
    {
      kind: "RoleBinding",
      metadata: { namespace: "prod" },
      roleRef: { kind: "Role", name: "extra" },
      subjects,
    },
    {
      kind: "RoleBinding",
      metadata: { namespace: "prod" },
      roleRef: { kind: "Role", name: "farm" },
      subjects,
    },
  ]);
});

test("only comments in sources count: not strings, tests or dependencies", async () => {
  const marker = (resource: string) => `+kubebuilder:rbac:groups=core,resources=${resource},verbs=get`;
  const [role] = await setUp({
    "src/a.ts": `const tick = /\`/;\r\n/**\r\n * ${marker("a")}\r\n */\r\nconst text = \`\${1}\n// ${marker("no")}\n\`;\n/* ${marker("b")} */`,
    "src/deep/b.go": `package b\n// A \` here.\n//${marker("c")}\nvar text = \`\n// ${marker("no")}\n\``,
    "src/a.test.ts": `// ${marker("no")}`,
    "src/node_modules/x/index.js": `// ${marker("no")}`,
  }).roles();
  expect(role.rules).toEqual([{ apiGroups: [""], resources: ["a", "b", "c"], verbs: ["get"] }]);
});

test("every faulty marker is reported with its line, and nothing is written", async () => {
  const faults = {
    "groups=apps,resource=deployments,verbs=get": "did you mean resources?",
    "groups=apps,resources=deployments": "verbs is missing",
    "resources=pods,verbs=get": "groups is missing",
    "groups=apps,resources=a,verbs=get,list": '"=" after list',
    "groups=apps,resources=a,verbs=get list": "holds a space",
    "groups=apps,resources=a,verbs=get,verbs=list": "verbs is given twice",
    "urls=/a,verbs=get,namespace=prod": "urls belong to no namespace",
  };
  const { app, run } = setUp({
    "src/a.ts": `${markers(...Object.keys(faults))}// +kubebuilder:rbca:groups=a,verbs=get`,
  });
  const errors = await errorsOf(run());
  [...Object.values(faults), "unknown marker +kubebuilder:rbca"].forEach((cause, index) => {
    expect(errors[index]).toContain(`src/a.ts:${index + 1}: error: `);
    expect(errors[index]).toContain(cause);
  });
  expect(app.snapshot()).not.toHaveProperty("rbac");
  expect(await errorsOf(setUp({}).run())).toEqual(["src: error: no such file or folder"]);
  expect(await errorsOf(setUp({ "src/a.ts": "" }).run())).toEqual([
    expect.stringContaining("found no +kubebuilder:rbac"),
  ]);
});

test("the command writes, warns of an unknown verb, and checks", async () => {
  const { app, read } = setUp({ "src/a.ts": markers("groups=apps,resources=deployments,verbs=inspect") });
  const written = await app.kgen("rbac ./src/... -o rbac --role-name farm");
  expect(written).toMatchObject({ code: 0, stderr: expect.stringContaining('no verb "inspect"') });
  expect(read()[0].metadata.name).toBe("farm");
  expect((await app.kgen("rbac src -o rbac --check")).code).toBe(1);
  expect(await app.kgen("rbac src -o rbac --service-account nameless")).toMatchObject({ code: 2 });
});

test("a misspelt verb is an error", () => {
  expect(parseRbacMarker("+kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;wacth")).toEqual({
    error: { message: expect.stringContaining("wacth"), fix: "did you mean watch?" },
  });
});

test("verbs of constrained impersonation and of DRA are known, and so are slips in them", () => {
  const parse = (verb: string) =>
    parseRbacMarker(`+kubebuilder:rbac:groups=core,resources=pods,verbs=${verb}`);
  for (const verb of [
    "impersonate:user-info",
    "impersonate-on:serviceaccount:list",
    "associated-node:update",
  ]) {
    expect(parse(verb)).toEqual({ permission: expect.objectContaining({ verbs: [verb] }), warnings: [] });
  }
  expect(parse("impersonate-on:user-info:wacth").error?.fix).toBe(
    "did you mean impersonate-on:user-info:watch?",
  );
});
