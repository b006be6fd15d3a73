import type { ScaffoldFile } from "../files.js";
import { fileStemOf } from "../names.js";

export interface Api {
  /** Without the domain. It names the folders. */
  shortGroup: string;
  group: string;
  version: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  controllerName: string | undefined;
}

/** After the kind's name, these make the names that its file declares. */
export const DECLARED_SUFFIXES = ["", "Spec", "Status"];

// Every import below is a namespace or has a name that no kind can have, so any kind's name is safe.

/** What one version of a kind starts with. */
export interface ApiContent {
  /** Beside `+groupName`. Each from its plus. */
  packageMarkers: readonly string[];
  types: string;
  sample: string | undefined;
}

export function placeholderContent(api: Api): ApiContent {
  return { packageMarkers: [], types: types(api), sample: sample(api) };
}

export function apiFiles(api: Api, content: ApiContent): ScaffoldFile[] {
  const folder = `api/${api.shortGroup}/${api.version}`;
  const markers = [`+groupName=${api.group}`, ...content.packageMarkers].map((marker) => `// ${marker}\n`);
  return [
    { path: `${folder}/doc.ts`, content: `${markers.join("")}\nexport {};\n`, optional: true },
    { path: `${folder}/${fileStemOf(api.kind)}.types.ts`, content: content.types },
    ...(content.sample === undefined ? [] : [{ path: samplePathOf(api), content: content.sample }]),
  ];
}

export function samplePathOf(api: Pick<Api, "shortGroup" | "version" | "kind">): string {
  return `config/samples/${api.shortGroup}_${api.version}_${api.kind.toLowerCase()}.yaml`;
}

/** From the project's root, without `.ts`. */
export function controllerStemOf({ shortGroup, kind }: Pick<Api, "shortGroup" | "kind">): string {
  return `src/controllers/${shortGroup}/${fileStemOf(kind)}.controller`;
}

export function controllerFiles(api: Api, isPlaceholder: boolean): ScaffoldFile[] {
  const stem = controllerStemOf(api);
  // The example and its test use the placeholder's fields, which a copied version may not have.
  if (!isPlaceholder) return [{ path: `${stem}.ts`, content: controller(api, BARE_RECONCILER) }];
  return [
    { path: `${stem}.ts`, content: controller(api, RECONCILER) },
    { path: `${stem}.test.ts`, content: controllerTest(api) },
  ];
}

function types({ kind, plural, namespaced }: Api): string {
  return `import type * as api from "kgen/api";
import type * as meta from "kgen/api/meta/v1";

// After a change to this file, run \`npm run generate\`.

// +kubebuilder:resource:path=${plural},scope=${namespaced ? "Namespaced" : "Cluster"}
// +kubebuilder:subresource:status
// +kubebuilder:storageversion
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=\`.status.conditions[?(@.type=="Ready")].status\`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp

/** One object of the ${plural} API. */
export interface ${kind} {
  spec: ${kind}Spec;
  status?: ${kind}Status;
}

/** What is wanted. */
export interface ${kind}Spec {
  /**
   * An example field: replace it with your own.
   * +kubebuilder:validation:Minimum=0
   * +kubebuilder:default=1
   */
  size?: api.Int32;
}

/** What the controller last saw. */
export interface ${kind}Status {
  /** The generation that this status describes. */
  observedGeneration?: api.Int64;
  // +listType=map
  // +listMapKey=type
  conditions?: meta.Condition[];
}
`;
}

function sample({ group, version, kind }: Api): string {
  return `apiVersion: ${group}/${version}
kind: "${kind}"
metadata:
  name: sample
spec:
  size: 2
`;
}

const RECONCILER = `async ({ metadata, spec, status }, { applyStatus, condition, event }) => {
      if (metadata.deletionTimestamp) return;

      // Make the cluster match the spec here, as in \`await apply(Deployment, { metadata: { name }, spec })\`.

      await applyStatus({
        observedGeneration: metadata.generation,
        conditions: [
          condition({ type: "Ready", status: true, reason: "Reconciled", message: \`The size is \${spec.size}\` }),
        ],
      });
      if (status?.observedGeneration !== metadata.generation) {
        event("Normal", "Reconciled", \`Reconciled generation \${metadata.generation}\`);
      }
    }`;

const BARE_RECONCILER = `async ({ metadata }) => {
      if (metadata.deletionTimestamp) return;

      // Make the cluster match the spec here.
    }`;

function controller({ group, version, kind, plural, controllerName }: Api, reconciler: string): string {
  return `import type { Manager } from "kgen/controller";
import * as ${version} from "../../gen/${group}/${version}/index.js";

// After a change to these markers, run \`npm run generate\`.
// +kubebuilder:rbac:groups=${group},resources=${plural},verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=${group},resources=${plural}/status,verbs=patch
// +kubebuilder:rbac:groups=${group},resources=${plural}/finalizers,verbs=update

export function addController(manager: Manager): void {
  manager
    .controller(${controllerName === undefined ? "" : `{ name: "${controllerName}" }`})
    .for(${version}.${kind})
    // For each kind of child, add \`.owns(Deployment)\` here and a marker with get;list;watch;create;patch above.
    .reconcile(${reconciler});
}
`;
}

function controllerTest({ group, version, kind, plural, namespaced }: Api): string {
  return `import { jsonLogger, type JsonLoggerOptions, Manager } from "kgen/controller";
import { clientFor } from "kgen/runtime";
import { FakeClock, FakeServer } from "kgen/testing";
import { expect, onTestFinished, test } from "vitest";
import * as ${version} from "../../gen/${group}/${version}/index.js";
import { schemas } from "../../gen/schemas.js";
import { addController } from "./${fileStemOf(kind)}.controller.js";

/** The controller, on a fake server and a clock that moves only when a test says so. */
async function setUp(logging: JsonLoggerOptions = { level: "warn" }) {
  const clock = new FakeClock();
  const server = new FakeServer({ schemas, clock });
  const manager = new Manager(server.transport, { name: "test", clock, logger: jsonLogger(logging) });
  onTestFinished(() => manager.stop());
  addController(manager);
  await manager.start();
  const client = clientFor(server.transport, ${version}.${kind}${namespaced ? ', "default"' : ""});
  return { clock, server, manager, client };
}

test("${kind} becomes ready, and its status follows its spec", async () => {
  const { manager, client } = await setUp();
  await client.create({ metadata: { name: "sample" }, spec: {} });
  await manager.idle();
  expect((await client.get("sample")).status).toMatchObject({
    observedGeneration: 1,
    conditions: [{ type: "Ready", status: "True", message: "The size is 1" }],
  });

  await client.patch("sample", { merge: { spec: { size: 3 } } });
  await manager.idle();
  expect((await client.get("sample")).status).toMatchObject({
    observedGeneration: 2,
    conditions: [{ message: "The size is 3" }],
  });
});

test("${kind} becomes ready after an outage", async () => {
  const { clock, server, client } = await setUp({ level: "silent" });
  const recover = server.intercept({ verb: "apply", resource: "${plural}" }, () => {
    throw new Error("the server is down");
  });
  await client.create({ metadata: { name: "sample" }, spec: {} });
  await clock.advance(10_000);
  expect((await client.get("sample")).status).toBeUndefined();

  recover();
  await clock.advance(60_000);
  expect((await client.get("sample")).status).toMatchObject({ observedGeneration: 1 });
});
`;
}
