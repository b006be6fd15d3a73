// How a project becomes an image: one bundle, and no installed package.

export const DOCKERFILE = `FROM node:24-slim AS build
WORKDIR /app
COPY package*.json ./
COPY vendor ./vendor
RUN if [ -f package-lock.json ]; then npm ci; else npm install; fi
COPY tsconfig*.json rolldown.config.js ./
COPY src ./src
RUN npm run build

FROM node:24-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/dist ./dist
USER 1000:1000
ENTRYPOINT ["node", "--enable-source-maps", "dist/main.js"]
`;

export const BUNDLER_CONFIG = String.raw`// Bundles the operator and its packages into dist/, which then runs without node_modules.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "rolldown";

// The operator finds its controllers and webhooks by their files' names, so each keeps a file of its own.
const entries = readdirSync("src", { recursive: true, encoding: "utf8" })
  .map((file) => file.replaceAll("\\", "/"))
  .filter((file) => /^(main|controllers\/.*\.controller|webhooks\/.*\.webhook)\.[jt]s$/.test(file));

/** Most licences ask that their text goes with every copy of the code. */
const licences = {
  name: "licences",
  generateBundle(_, bundle) {
    const modules = Object.values(bundle).flatMap(({ moduleIds = [] }) => moduleIds);
    const packages = modules.map((id) => /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(id.replaceAll("\\", "/")));
    const texts = [...new Map(packages.filter(Boolean))].flatMap(([folder, name]) =>
      readdirSync(folder, { withFileTypes: true })
        .filter((file) => file.isFile() && /licen[cs]e|notice|copying/i.test(file.name))
        .map((file) => "== " + name + "\n\n" + readFileSync(join(folder, file.name), "utf8")),
    );
    this.emitFile({ type: "asset", fileName: "THIRD-PARTY-LICENSES.txt", source: texts.sort().join("\n\n") });
  },
};

export default defineConfig({
  input: Object.fromEntries(entries.map((file) => [file.slice(0, -3), join("src", file)])),
  platform: "node",
  preserveEntrySignatures: "strict",
  transform: {
    target: "es2023",
    // CommonJS packages expect these two.
    define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
  },
  plugins: [licences],
  output: {
    dir: "dist",
    cleanDir: true,
    sourcemap: true,
    sourcemapExcludeSources: true,
    // Modules run in the order of their imports, and classes keep their names, as they would unbundled.
    strictExecutionOrder: true,
    keepNames: true,
  },
});
`;
