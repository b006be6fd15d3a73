import { fileURLToPath } from "node:url";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";

const source = (path: string): string => fileURLToPath(new URL(`./src/${path}`, import.meta.url));

const CLUSTER_SETUP = "test/support/cluster-setup.ts";

/** Needs Go, for the stand-in kubelet. */
const STREAMS = "test/streams/cluster.test.ts";

/** These wait for outages, leases and controllers, or try thousands of cases, so `npm test` leaves them out. */
const LONG = [
  "test/cache/{faults,features,real-storage,shards,wait}.test.ts",
  "test/columns/server.test.ts",
  "test/controller/{operator,shards,sources}.test.ts",
  "test/diff/server.test.ts",
  "test/kinds/{server,validation-tags}.test.ts",
  "test/manifests/{apply-set,wait}.test.ts",
  "test/migration/*.test.ts",
  "test/react/server.test.ts",
  "test/scaffold/{create-controller,create-webhook,edit-config,versions}.test.ts",
  "test/testing/{cluster,controllers-and-webhooks,differential}.test.ts",
  "test/validation/cel/expressions.test.ts",
  "test/webhook/operator.test.ts",
];

/** The fake and the validators copy no release before 1.34, so their comparisons with a server are not here. */
const FOR_EVERY_KUBERNETES = [
  "test/cache/{faults,features,shards,wait}.test.ts",
  "test/client/verbs.test.ts",
  "test/controller/{operator,shards}.test.ts",
  "test/{dynamic,rest}/cluster.test.ts",
  "test/kinds/server.test.ts",
  STREAMS,
];

/** Those comparisons, for the oldest release that is copied. */
const COMPARISONS = [
  "test/kinds/{server,validation-tags}.test.ts",
  "test/testing/{conformance,differential}.test.ts",
  "test/{validate,validation}/server.test.ts",
  "test/validation/cel/*.test.ts",
];

// Generated code imports kgen by name; tests run it on the source.
const alias = [
  { find: /^kgen$/, replacement: source("generator/index.ts") },
  { find: /^kgen\/validation$/, replacement: source("schema/public.ts") },
  { find: /^kgen\/plugin$/, replacement: source("generator/plugin/index.ts") },
  { find: /^kgen\/cel$/, replacement: source("schema/cel/index.ts") },
  { find: /^kgen\/(runtime|controller)$/, replacement: source("$1/public.ts") },
  { find: /^kgen\/react$/, replacement: source("runtime/react/index.ts") },
  { find: /^kgen\/testing$/, replacement: source("testing/index.ts") },
];

const EXCLUDED = ["**/node_modules/**", "**/fixtures/**"];

function project(name: string, test: TestProjectInlineConfiguration["test"]): TestProjectInlineConfiguration {
  const defaults = {
    include: [`test/${name}/**/*.test.ts`],
    exclude: EXCLUDED,
    globalSetup: CLUSTER_SETUP,
    setupFiles: ["test/crd/freeze-shared.ts"],
    testTimeout: 600_000,
    hookTimeout: 600_000,
  };
  return { resolve: { alias }, test: { name, ...defaults, ...test } };
}

export default defineConfig({
  test: {
    maxWorkers: 2,
    // The packed project removes a dozen installed projects.
    teardownTimeout: 300_000,
    projects: [
      project("unit", {
        include: ["test/**/*.test.ts", "generated-samples/**/*.test.ts"],
        exclude: [...EXCLUDED, "test/{browser,corpus,oracle,packed}/**", STREAMS, ...LONG],
        // These talk only to loopback, and this can add a tenth of a second to each Node that they start.
        env: { NODE_EXTRA_CA_CERTS: "" },
        testTimeout: 120_000,
        hookTimeout: 300_000,
      }),
      project("long", { include: LONG, env: { NODE_EXTRA_CA_CERTS: "" } }),
      project("browser", { env: { NODE_EXTRA_CA_CERTS: "" }, testTimeout: 120_000 }),
      project("packed", { globalSetup: [CLUSTER_SETUP, "test/packed/setup.ts"] }),
      project("corpus", { globalSetup: [CLUSTER_SETUP, "test/corpus/setup.ts"] }),
      project("oracle", { globalSetup: [] }),
      project("streams", { include: [STREAMS] }),
      project("oldest", {
        include: FOR_EVERY_KUBERNETES,
        env: { KGEN_KUBERNETES_VERSION: process.env["KGEN_OLDEST_KUBERNETES"] || "1.29" },
      }),
      project("comparisons", { include: COMPARISONS, env: { KGEN_KUBERNETES_VERSION: "1.34" } }),
    ],
  },
});
