import { basename } from "node:path";
import { propertyKey } from "../../emit/literals.js";
import { mutatePath, validatePath } from "../../../core/index.js";
import type { Kind } from "../../sources/model.js";
import type { ScaffoldFile } from "../files.js";
import type { Operator } from "../project.js";

/** One version of the kind that gets a webhook. */
export interface Subject {
  kind: Kind;
  /** Without the domain. It names the folder. */
  shortGroup: string;
  domain: string;
  /** The fields of a valid object besides its header, as an object literal. */
  example: string;
}

export type Role = "defaulting" | "validation" | "conversion";

export const WEBHOOK_LOADER: ScaffoldFile = {
  path: "src/webhooks/index.ts",
  optional: true,
  content: `import { readdirSync } from "node:fs";
import type { WebhookRegistry } from "kgen/controller";

/**
 * Calls \`addWebhook\` of every \`*.webhook.ts\` below this folder, so that \`kgen create webhook\` has no list
 * to edit. In a bundle, each must be an entry point of its own.
 */
export async function addWebhooks(registry: WebhookRegistry): Promise<void> {
  const folder = new URL(".", import.meta.url);
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" });
  for (const file of files.filter((name) => /\\.webhook\\.[jt]s$/.test(name)).sort()) {
    const module: { addWebhook(registry: WebhookRegistry): unknown } = await import(new URL(file, folder).href);
    await module.addWebhook(registry);
  }
}
`,
};

/** From the project's root, without `.ts`. */
export function stemOf(shortGroup: string, { kind, version }: Kind, role: Role): string {
  return `src/webhooks/${shortGroup}/${kind.toLowerCase()}-${version}-${role}.webhook`;
}

// Every import below is a namespace or has a name that no kind can have, so any kind's name is safe.

export function defaultingFiles(subject: Subject, operator: Operator): ScaffoldFile[] {
  const { kind, domain } = subject;
  const handler = `import type { WebhookRegistry } from "kgen/controller";
${importOf(kind)}

// After a change to this marker, run \`npm run generate\`.
${markerOf(subject, operator, true)}

export function addWebhook(registry: WebhookRegistry): void {
  registry.webhook(${kind.version}.${kind.kind}).default((object) => {
    // An example: replace it with your own. Edit the object, and kgen sends the difference to the server.
    object.metadata.labels ??= {};
    object.metadata.labels["${domain}/tier"] ??= "standard";
  });
}
`;
  const tests = `test("a ${kind.kind} without a tier gets the standard one", async () => {
  const created = await (await setUp()).create({ ...example, metadata: { name: "sample" } });
  expect(created.metadata.labels).toMatchObject({ "${domain}/tier": "standard" });
});

test("a ${kind.kind} keeps the tier that it was given", async () => {
  const labels = { "${domain}/tier": "gold" };
  const created = await (await setUp()).create({ ...example, metadata: { name: "sample", labels } });
  expect(created.metadata.labels).toMatchObject(labels);
});
`;
  return pair(stemOf(subject.shortGroup, kind, "defaulting"), handler, admissionTest(subject, tests));
}

export function validationFiles(subject: Subject, operator: Operator): ScaffoldFile[] {
  const { kind } = subject;
  const handler = `import type { WebhookRegistry } from "kgen/controller";
${importOf(kind)}

// After a change to this marker, run \`npm run generate\`. For \`.validateDelete\`, add delete to its verbs.
${markerOf(subject, operator, false)}

export function addWebhook(registry: WebhookRegistry): void {
  registry.webhook(${kind.version}.${kind.kind}).validate((object, { operation }) => {
    // An example: replace it with your own. Any fault denies the request.
    if (operation === "CREATE" && object.metadata.name?.startsWith("reserved-")) {
      return [{ path: "metadata.name", message: "must not start with reserved-" }];
    }
    return [];
  });
}
`;
  const tests = `test("a valid ${kind.kind} is admitted", async () => {
  const created = await (await setUp()).create({ ...example, metadata: { name: "sample" } });
  expect(created.metadata.name).toBe("sample");
});

test("a ${kind.kind} with a reserved name is denied", async () => {
  const creation = (await setUp()).create({ ...example, metadata: { name: "reserved-sample" } });
  await expect(creation).rejects.toThrow("must not start with reserved-");
});
`;
  return pair(stemOf(subject.shortGroup, kind, "validation"), handler, admissionTest(subject, tests));
}

/** `fields` are those at the top of both versions. */
export function conversionFiles(
  shortGroup: string,
  { hub, spoke, fields }: { hub: Kind; spoke: Kind; fields: readonly string[] },
): ScaffoldFile[] {
  const copy = (from: string): string => {
    const entries = fields.map((field) => {
      const key = propertyKey(field);
      return `${key}: ${from}${key === field ? `.${field}` : `[${key}]`}`;
    });
    return entries.length === 0 ? "() => ({})" : `(${from}) => ({ ${entries.join(", ")} })`;
  };
  const handler = `import type { WebhookRegistry } from "kgen/controller";
${[hub, spoke].map(importOf).sort().join("\n")}

// ${hub.version} is the hub: every other version converts to it and from it. Return the fields, and kgen fills in the
// header. Where the versions differ, move each field to its place; the test reports any that gets lost.
export function addWebhook(registry: WebhookRegistry): void {
  registry.conversion(${hub.version}.${hub.kind}).spoke(${spoke.version}.${spoke.kind}, {
    toHub: ${copy("spoke")},
    fromHub: ${copy("hub")},
  });
}
`;
  const stem = stemOf(shortGroup, spoke, "conversion");
  const test = `import { Webhooks } from "kgen/controller";
import { checkConversion } from "kgen/testing";
import { test } from "vitest";
import { schemas } from "../../gen/schemas.js";
import { addWebhook } from "./${basename(stem)}.js";

test("no field of a ${hub.kind} is lost between ${hub.version} and ${spoke.version}", async () => {
  const webhooks = new Webhooks();
  addWebhook(webhooks);
  // Sends random objects there and back, and fails with the smallest one that changes.
  await checkConversion(webhooks, { schemas });
});
`;
  return pair(stem, handler, test);
}

function pair(stem: string, handler: string, test: string): ScaffoldFile[] {
  return [
    { path: `${stem}.ts`, content: handler },
    { path: `${stem}.test.ts`, content: test },
  ];
}

function importOf({ group, version }: Kind): string {
  return `import * as ${version} from "../../gen/${group || "core"}/${version}/index.js";`;
}

function markerOf({ kind, shortGroup, domain }: Subject, { namespace }: Operator, mutating: boolean): string {
  const values = [
    `name=${mutating ? "m" : "v"}${kind.kind.toLowerCase()}-${kind.version}.${shortGroup}.${domain}`,
    `mutating=${mutating}`,
    `path=${mutating ? mutatePath(kind) : validatePath(kind)}`,
    `groups=${kind.group || "core"},versions=${kind.version},resources=${kind.plural},verbs=create;update`,
    "failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1",
  ];
  if (kind.builtin !== true) return `// +kubebuilder:webhook:${values.join(",")}`;
  const elsewhere = {
    key: "kubernetes.io/metadata.name",
    operator: "NotIn",
    values: ["kube-system", namespace],
  };
  const patch = JSON.stringify({ namespaceSelector: { matchExpressions: [elsewhere] } });
  return `// Its patch leaves out the namespaces that must work while the operator is down, so that it can start again.
// +kubebuilder:webhook:${values.join(",")},patch=\`${patch}\``;
}

function admissionTest({ kind, example }: Subject, tests: string): string {
  const descriptor = `${kind.version}.${kind.kind}`;
  return `import { Webhooks } from "kgen/controller";
import { clientFor, type Manifest } from "kgen/runtime";
import { FakeServer } from "kgen/testing";
import { expect, test } from "vitest";
${importOf(kind)}
import { schemas } from "../../gen/schemas.js";
import { addWebhooks } from "../index.js";

const example: Omit<Manifest<${descriptor}>, "metadata"> = ${example};

/** A client of a fake server that calls all the project's webhooks, as a cluster would. */
async function setUp() {
  const webhooks = new Webhooks();
  await addWebhooks(webhooks);
  const server = new FakeServer({ schemas, webhooks });
  return clientFor(server.transport, ${descriptor}${kind.scope === "Namespaced" ? ', "default"' : ""});
}

${tests}`;
}
