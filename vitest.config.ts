import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source = (path: string): string => fileURLToPath(new URL(`./src/${path}`, import.meta.url));

export default defineConfig({
  resolve: {
    // Generated code imports kgen by name; tests run it on the source.
    alias: [
      { find: /^kgen$/, replacement: source("index.ts") },
      { find: /^kgen\/validation$/, replacement: source("runtime/validation/index.ts") },
      { find: /^kgen\/cel$/, replacement: source("runtime/validation/cel/index.ts") },
      { find: /^kgen\/(runtime|controller|testing)$/, replacement: source("$1/index.ts") },
    ],
  },
  test: {
    include: ["test/**/*.test.ts", "generated-samples/**/*.test.ts"],
    exclude: ["**/node_modules/**", "**/fixtures/**"],
    globalSetup: ["test/support/cluster-setup.ts", "test/support/go-setup.ts"],
    // Tests talk only to loopback, and this can add a tenth of a second to each Node that they start.
    env: { NODE_EXTRA_CA_CERTS: "" },
    setupFiles: ["test/crd/freeze-shared.ts"],
    testTimeout: 120_000,
    hookTimeout: 300_000,
    maxWorkers: 2,
  },
});
