import { beforeAll, describe, expect, test } from "vitest";
import { compileSnippets } from "../support/compile.js";
import { scratch } from "../support/generate.js";

const gen = "../../generated-samples/operator/gen";
const prelude = `
import { type Admitted, type Converted, type FieldFault, type Manager, type WebhookRegistry, type WriteContext, Webhooks } from "kgen/controller";
import type { DeepReadonly } from "kgen/runtime";
import { Deployment } from "${gen}/apps/v1/index.js";
import { Manor, type ManorTypes } from "${gen}/farm.example.com/v1/index.js";
import { Manor as ManorV2 } from "${gen}/farm.example.com/v2/index.js";
import { validateManor } from "${gen}/farm.example.com/v1/schemas.js";
declare const manager: Manager;
declare const maybe: boolean;
declare const index: number;
declare const text: string;
const hook = manager.webhook(Manor);
const hub = manager.conversion(Manor);
const toHub = (v2: DeepReadonly<ManorV2>) => ({ spec: { image: v2.spec.container.image }, status: v2.status });
const fromHub = (v1: DeepReadonly<Manor>) => ({ spec: { container: { image: v1.spec.image } }, status: v1.status });`;

const faultAt = (path: string) => `hook.validate(() => [{ path: ${path}, message: "x" }]);`;

/** Code → what the compiler's message must say. */
const mistakes: Record<string, RegExp> = {
  [faultAt('"spec.imgae"')]: /a field that exists, unlike spec.imgae/,
  [faultAt('"spec.ports.port"')]: /unlike spec.ports.port/,
  [faultAt('"spec.ports[first].port"')]: /a field that exists/,
  [faultAt('"spec.image.length"')]: /a field that exists/,
  [faultAt('"/spec/image"')]: /a field that exists/,
  [faultAt("`spec.ports[${index}].prot`")]: /a field that exists/,
  'hook.validate(async (m) => m.spec.size ? [{ path: "spec.szie", message: "x" }] : []);': /unlike spec.szie/,
  'hook.validate((m) => { if (m.spec.size) return [{ path: "spec", message: "x" }]; return [{ path: "spec.size", message: "x" }, { path: "spce", message: "x" }]; });':
    /unlike spce/,
  'hook.validate((m) => m.spec.ports.map((_, i) => ({ path: `spec.prots[${i}]`, message: "x" })));':
    /unlike spec.prots/,
  'hook.validateDelete(() => [{ path: "status.redy", message: "x" }]);': /unlike status.redy/,
  'hook.validate((_, { fault }) => [fault("spec.imgae", "x")]);': /unlike spec.imgae/,
  'hook.validate(() => [{ path: "spec" }]);': /'message' is missing/,
  "hook.validate(() => false);": /not assignable/,
  "hook.validate((_, { old }) => { old.spec; });": /'old' is possibly 'undefined'/,
  'hook.validate((_, { operation, old }) => { if (operation === "CREATE") old.spec; });':
    /'old' is possibly 'undefined'/,
  'hook.validate((_, { operation }) => { operation === "DELETE"; });': /no overlap/,
  "hook.validateDelete((_, { old }) => {});": /'old' does not exist/,
  "hook.validate((manor) => { manor.spec.size = 1; });": /read-only/,
  "hook.validate((manor) => { manor.metadata.resourceVersion.length; });": /possibly 'undefined'/,
  'hook.default((manor) => { manor.spec.size = "1"; });': /not assignable to type 'number/,
  "hook.default((manor) => { manor.metadata.name.length; });": /possibly 'undefined'/,
  "hook.default((_, { old }) => { if (old) old.spec.size = 1; });": /read-only/,
  "hub.spoke(ManorV2, { toHub });": /'fromHub' is missing/,
  "hub.spoke(ManorV2, { fromHub, toHub: (v2) => ({ spec: { size: v2.spec.replicas } }) });":
    /'image' is missing/,
  "hub.spoke(ManorV2, { toHub, fromHub: (v1) => ({ spec: v1.spec }) });": /'container' is missing/,
  "hub.spoke(ManorV2, { fromHub, toHub: (v2) => ({ spec: { image: v2.spec.image } }) });":
    /'image' does not exist/,
  "hub.spoke(ManorV2, { toHub, fromHub: (v1) => ({ spec: { container: { image: v1.spec.size } } }) });":
    /not assignable to type 'string'/,
  'hub.spoke(ManorV2, { fromHub, toHub: (v2) => ({ spec: { image: "x", szie: v2.spec.replicas }, status: v2.status }) });':
    /a field that exists, unlike (szie|envs)/,
  'hub.spoke(ManorV2, { toHub, fromHub: async (v1) => ({ spec: { container: { image: "x", envs: v1.spec.envs } }, status: v1.status }) });':
    /a field that exists, unlike (szie|envs)/,
  'hub.spoke(ManorV2, { fromHub, toHub: () => ({ metadata: { name: "other" }, spec: { image: "x" } }) });':
    /'name' does not exist|metadata/,
  'hub.spoke(ManorV2, { fromHub, toHub: () => ({ spec: { image: "x" } }) });': /returns the status/,
  'hub.spoke(ManorV2, { toHub, fromHub: async () => ({ spec: { container: { image: "x" } } }) });':
    /returns the status/,
};

const valid = [
  ...[
    '""',
    '"spec"',
    '"spec.ports[0].port"',
    "`spec.ports[${index}].nodePort`",
    '"metadata.labels[app.kubernetes.io/name]"',
    "`metadata.annotations[${text}]`",
    '"spec.resources.limits.cpu"',
    "`spec.${text}`",
    "text",
  ].map(faultAt),
  'hook.default((m) => { m.spec.size ??= 1; }).validate((m, { operation, old, userInfo, dryRun, warn, signal }) => m.spec.image.endsWith(":latest") ? [{ path: "spec.image", message: "pin a tag" }] : []).validateDelete((m) => []);',
  'hook.validate(async () => maybe ? [{ path: "spec.size", message: "x", reason: "FieldValueForbidden" }, { path: "spec.image", message: "x" }] : undefined);',
  'hook.validate((_, { operation, old }) => { if (operation === "UPDATE") old.metadata.resourceVersion satisfies string; else old satisfies undefined; });',
  'hook.default((_, context) => { if (context.operation === "UPDATE") context.old.spec.size satisfies number; });',
  "hook.validate((manor) => { manor.spec.size satisfies number; manor.metadata.name satisfies string; manor satisfies DeepReadonly<Manor>; });",
  'hook.validate((_, { fault }) => { const faults: FieldFault[] = []; faults.push(fault(`spec.envs[${index}].name`, "x"), fault(text, "x")); return faults; });',
  'hook.validate(() => { const faults = []; if (maybe) faults.push({ path: "spec.size", message: "x" }); return faults; });',
  'hook.validate((_, { warn }) => warn("x")).validate(async () => {}).validate(() => { throw new Error("x"); });',
  "hook.validate((manor) => validateManor(manor).faults);",
  "const check = (manor: Admitted<ManorTypes>, { old }: WriteContext<ManorTypes>): FieldFault[] => []; hook.validate(check);",
  'manager.webhook(Deployment).default(({ spec }) => spec?.template.spec?.containers.push({ name: "proxy" })).validate(() => [{ path: "spec.template.spec.containers[0].image", message: "x" }]);',
  "hub.spoke(ManorV2, { toHub, fromHub });",
  'hub.spoke(ManorV2, { fromHub, toHub: () => ({ spec: { image: "x" }, status: undefined }) });',
  'hub.spoke(ManorV2, { fromHub, toHub: ({ spec, ...rest }) => ({ ...rest, spec: { image: "x" } }) });',
  "hub.spoke(ManorV2, { fromHub, toHub: async (v2, { signal }) => ({ spec: { ...v2.spec, image: v2.spec.container.image }, status: v2.status }) });",
  'hub.spoke(ManorV2, { toHub, fromHub: (v1) => ({ ...fromHub(v1), metadata: { annotations: { ...v1.metadata.annotations, a: "b" } } }) });',
  'hub.spoke(ManorV2, { toHub, fromHub: (v1) => ({ ...fromHub(v1), metadata: { ...v1.metadata, labels: { a: "b" } } }) });',
  'hub.spoke(ManorV2, { fromHub, toHub: (v2) => maybe ? { spec: { image: "x", ports: v2.spec.service?.ports?.map(({ port }) => ({ port })) }, status: undefined } : toHub(v2) });',
  'hub.spoke(ManorV2, { fromHub, toHub: (): Converted<ManorTypes> => ({ spec: { image: "x" } }) });',
  "[manager, new Webhooks()] satisfies WebhookRegistry[];",
  'import { createServer } from "node:https"; createServer({}, manager.webhooks.listener);',
];

describe.each(["5.9", "7"] as const)("on TypeScript %s", (typescript) => {
  let errors: Record<string, string[]>;
  beforeAll(async () => {
    const snippets = [...Object.keys(mistakes), ...valid].map((code) => [code, code]);
    const compilerOptions = { types: ["node"], skipLibCheck: true };
    errors = await compileSnippets(scratch(), prelude, Object.fromEntries(snippets), {
      typescript,
      compilerOptions,
    });
  });

  test.each(Object.entries(mistakes))("refuses %s", (code, message) => {
    expect(errors[code]).toEqual([expect.stringMatching(message)]);
  });

  test.each(valid)("accepts %s", (code) => {
    expect(errors[code]).toEqual([]);
  });
});
