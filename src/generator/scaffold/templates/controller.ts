import { basename } from "node:path";
import { apiVersionOf } from "../../../core/index.js";
import type { Kind } from "../../sources/model.js";
import type { ScaffoldFile } from "../files.js";
import { groupNameOf } from "../find-kind.js";

export interface ReadKind {
  kind: Kind;
  /** The controller's path from the project's root, without `.ts`. */
  stem: string;
  /** The clientset's folder, from the controller's. */
  generated: string;
  /** The kind's module within the clientset, and its descriptor there. */
  folder: string;
  exportName: string;
  /** The fields of a valid object besides its header, as an object literal. */
  example: string;
}

/** A controller that only reads its kind, whose status and finalizers are another controller's. */
export function readingControllerFiles(read: ReadKind): ScaffoldFile[] {
  return [
    { path: `${read.stem}.ts`, content: controller(read) },
    { path: `${read.stem}.test.ts`, content: test(read) },
  ];
}

function controller(read: ReadKind): string {
  const { kind, version, plural } = read.kind;
  const group = groupNameOf(read.kind);
  return `import type { Manager } from "kgen/controller";
import * as api from "${read.generated}/${read.folder}/index.js";

// This only lets it read. After a change to the markers, run \`npm run generate\`.
// +kubebuilder:rbac:groups=${group},resources=${plural},verbs=get;list;watch

export function addController(manager: Manager): void {
  manager
    .controller({ name: "${kind.toLowerCase()}.${version}.${group}" })
    // This caches every ${kind} in the cluster. To narrow that, pass \`{ labelSelector }\` or \`{ namespace }\` too.
    .for(api.${read.exportName})
    .reconcile(({ metadata }, { log }) => {
      if (metadata.deletionTimestamp) return;

      // An example: replace it with your own. Leave the status to the kind's own controller.
      log.info("Reconciled", { labels: metadata.labels });
    });
}
`;
}

/** Their objects change what a server does, so the fake stores none that is as plain as an example. */
const SERVER_GROUPS = /^(?:admissionregistration|apiextensions|apiregistration)\.k8s\.io$/;

function test({ kind, stem, generated, example }: ReadKind): string {
  const header = `apiVersion: "${apiVersionOf(kind)}", kind: "${kind.kind}"`;
  const [title, check] = SERVER_GROUPS.test(kind.group)
    ? [
        "watched",
        `// To reconcile objects of this kind, use \`startTestCluster\` instead of the fake.
  expect(server.requestsTo({ verb: "watch", resource: "${kind.plural}" })).toMatchObject([{ code: 200 }]);`,
      ]
    : [
        "reconciled",
        `const example = ${example.replaceAll("\n", "\n  ")};
  const labels = { tier: "gold" };
  server.add({ ${header}, metadata: { name: "sample", labels }, ...example });
  await manager.idle();
  expect(entries.filter(({ name }) => name === "sample")).toMatchObject([{ msg: "Reconciled", labels }]);`,
      ];
  return `import { jsonLogger, Manager } from "kgen/controller";
import { FakeServer } from "kgen/testing";
import { expect, onTestFinished, test } from "vitest";
import { schemas } from "${generated}/schemas.js";
import { addController } from "./${basename(stem)}.js";

test("${kind.kind} is ${title}", async () => {
  const server = new FakeServer({ schemas });
  const entries: { name?: string }[] = [];
  const logger = jsonLogger({ write: (line) => entries.push(JSON.parse(line)) });
  const manager = new Manager(server.transport, { name: "test", logger });
  onTestFinished(() => manager.stop());
  addController(manager);
  await manager.start();

  ${check}
});
`;
}
