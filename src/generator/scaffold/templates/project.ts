import type { OwnManifest } from "../../common/installation.js";
import type { ScaffoldFile } from "../files.js";
import { BUNDLER_CONFIG } from "./image.js";
import { kgenConfig } from "./config.js";
import { WEBHOOK_LOADER } from "./webhook.js";

export interface ProjectSettings {
  name: string;
  domain: string;
  /** Where the project keeps its copy of kgen. */
  tarball: string;
  kgen: OwnManifest;
}

export function projectFiles(settings: ProjectSettings): ScaffoldFile[] {
  return [
    { path: "package.json", content: packageJson(settings) },
    { path: "tsconfig.json", content: TSCONFIG },
    { path: "tsconfig.build.json", content: BUILD_TSCONFIG },
    { path: "rolldown.config.js", content: BUNDLER_CONFIG },
    { path: "kgen.config.ts", content: kgenConfig(settings.name, settings.domain) },
    { path: "src/main.ts", content: main(settings) },
    { path: "src/controllers/index.ts", content: CONTROLLERS },
    WEBHOOK_LOADER,
    { path: "scripts/dev.js", content: DEV },
    { path: "README.md", content: readme(settings), optional: true },
    { path: ".gitignore", content: "node_modules/\ndist/\n", optional: true },
  ];
}

function packageJson({ name, domain, tarball, kgen }: ProjectSettings): string {
  // The versions that this kgen is tested with.
  const tools = ["@types/node", "rolldown", "typescript", "vitest"].map((tool) => [
    tool,
    kgen.devDependencies[tool],
  ]);
  const manifest = {
    name,
    version: "0.1.0",
    private: true,
    type: "module",
    engines: kgen.engines,
    kgen: { domain },
    scripts: {
      generate: "kgen generate",
      typecheck: "tsc -p tsconfig.json",
      test: "vitest run --passWithNoTests",
      build: "tsc -p tsconfig.build.json && rolldown -c",
      prestart: "npm run build",
      start: "node --enable-source-maps dist/main.js",
      predev: "npm run build",
      dev: "node scripts/dev.js",
    },
    dependencies: { kgen: `file:${tarball}` },
    devDependencies: Object.fromEntries(tools) as object,
  };
  return `${JSON.stringify(manifest, undefined, 2)}\n`;
}

const TSCONFIG = `{
  "compilerOptions": {
    "target": "es2023",
    "module": "nodenext",
    "types": ["node"],
    "strict": true,
    "noUncheckedIndexedAccess": true,
    "verbatimModuleSyntax": true,
    "skipLibCheck": true,
    "noEmit": true
  },
  "include": ["api", "src", "kgen.config.ts"]
}
`;

const BUILD_TSCONFIG = `{
  "extends": "./tsconfig.json",
  "include": ["src"],
  "exclude": ["src/**/*.test.ts"]
}
`;

function main({ name }: ProjectSettings): string {
  return `import { parseArgs } from "node:util";
import { jsonLogger, type LogLevel, Manager } from "kgen/controller";
import { connect } from "kgen/runtime";
import { addControllers } from "./controllers/index.js";
import { addWebhooks } from "./webhooks/index.js";

// +kubebuilder:rbac:groups=core,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;create;update,namespace=${name}-system

// To check who asks for the metrics:
// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

const { values: flags } = parseArgs({
  allowNegative: true,
  options: {
    kubeconfig: { type: "string" },
    "log-level": { type: "string", default: "info" },
    "leader-elect": { type: "boolean", default: false },
    "leader-election-namespace": { type: "string" },
    "health-probe-bind-address": { type: "string" },
    "metrics-bind-address": { type: "string" },
    "metrics-secure": { type: "boolean" },
    "webhook-bind-address": { type: "string", default: ":9443" },
    "webhook-cert-path": { type: "string" },
  },
});

const logLevels: LogLevel[] = ["debug", "info", "warn", "error"];
const level = logLevels.find((known) => known === flags["log-level"]);
if (level === undefined) {
  console.error(\`--log-level takes \${logLevels.join(", ")}, not "\${flags["log-level"]}"\`);
  process.exit(2);
}

const certDir = flags["webhook-cert-path"];
const transport = await connect({ kubeconfig: flags.kubeconfig });
const manager = new Manager(transport, {
  name: "${name}",
  logger: jsonLogger({ level }),
  // Without a namespace, the Lease is in the pod's own.
  leaderElection: flags["leader-elect"] && { namespace: flags["leader-election-namespace"] },
  healthAddress: flags["health-probe-bind-address"],
  metricsAddress: flags["metrics-bind-address"],
  // On, unless the address is a loopback one or --no-metrics-secure is given.
  secureMetrics: flags["metrics-secure"],
  // Without a certificate, as on your own machine, only the controllers run.
  webhooks: certDir === undefined ? undefined : { address: flags["webhook-bind-address"], certDir },
});
await addControllers(manager);
await addWebhooks(manager);
await manager.run();
await transport.close();
`;
}

const CONTROLLERS = `import { readdirSync } from "node:fs";
import type { Manager } from "kgen/controller";

/**
 * Calls \`addController\` of every \`*.controller.ts\` below this folder, so that \`kgen create\` has no list
 * to edit. In the bundle, each is an entry point of its own.
 */
export async function addControllers(manager: Manager): Promise<void> {
  const folder = new URL(".", import.meta.url);
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" });
  for (const file of files.filter((name) => /\\.controller\\.[jt]s$/.test(name)).sort()) {
    const module: { addController(manager: Manager): unknown } = await import(new URL(file, folder).href);
    await module.addController(manager);
  }
}
`;

const DEV = `// Runs the operator and its webhooks against a real API server on this machine, which goes when this ends.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { startTestCluster } from "kgen/testing";

const hasCrds = (folder) => existsSync(folder) && readdirSync(folder).some((name) => name.endsWith(".yaml"));
const configurations = "config/webhook/manifests.yaml";
const cluster = await startTestCluster({
  // Add the CRDs of any other kind that a controller watches.
  crds: ["config/crd", "vendor/crds"].filter(hasCrds),
  webhooks: existsSync(configurations) ? configurations : true,
});
const flags = [
  \`--kubeconfig=\${cluster.kubeconfig}\`,
  \`--webhook-bind-address=\${cluster.webhooks.address}\`,
  \`--webhook-cert-path=\${cluster.webhooks.certDir}\`,
  ...process.argv.slice(2),
];
console.log(\`In another terminal:\\n  export KUBECONFIG=\${cluster.kubeconfig}\\n  kubectl apply -f config/samples\\n\`);

const operator = spawn(process.execPath, ["--enable-source-maps", "dist/main.js", ...flags], { stdio: "inherit" });
// The terminal sends Ctrl-C to the operator too, so this only has to wait for it.
process.on("SIGINT", () => {});
process.on("SIGTERM", () => operator.kill());
const [code] = await once(operator, "exit");
await cluster.stop();
process.exitCode = code ?? 1;
`;

function readme({ name, domain, tarball }: ProjectSettings): string {
  return `# ${name}

A Kubernetes operator for the APIs under \`${domain}\`, built with kgen.

\`\`\`sh
npm install
npx kgen create api --group farm --version v1 --kind Manor # once for each kind
npx kgen create controller --group apps --version v1 --kind Deployment # for a kind of someone else's
npx kgen create webhook --group farm --version v1 --kind Manor --defaulting --validation # if it needs them
npm run generate # after changing api/ or a marker
npm run typecheck
npm test
\`\`\`

Run it, webhooks and all, against a throwaway API server on this machine:

\`\`\`sh
npm run dev
\`\`\`

Run its controllers against the current kubeconfig context:

\`\`\`sh
kubectl apply -f config/crd
npm start -- --log-level debug
kubectl apply -f config/samples # in another terminal
\`\`\`

Deploy it, with an image that the cluster can pull named in \`config/manager/manager.yaml\`. Once there are webhooks,
the cluster needs cert-manager.

\`\`\`sh
docker build -t ${name}:0.1.0 .
kubectl apply -k config
\`\`\`

- \`api/\` holds the kinds, as annotated types, \`src/controllers/\` their reconcilers, and \`src/webhooks/\` their webhooks.
- \`src/gen/\`, \`config/crd/\`, \`config/rbac/\` and \`config/webhook/manifests.yaml\` are generated.
  \`npx kgen generate --check\` fails if they are stale.
- \`npm run build\` bundles the operator and its packages into \`dist/\`, which is all that the image holds besides Node.
- \`${tarball}\` is the kgen that made this project. Commit it: kgen is on no registry.
- The manual is in \`node_modules/kgen/docs/\`; start with \`scaffolding.md\`.
`;
}
