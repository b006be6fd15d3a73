import { rmSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { reservePort } from "../../../src/testing/cluster/ports.js";
import { startTestCluster, type TestCluster } from "../../../src/testing/index.js";
import { hasCluster } from "../../support/cluster.js";
import { Folder } from "../../support/folder.js";
import { kubeconfigOf, kubectl } from "../../support/operator.js";
import { emptyProject, tarball } from "../projects.js";
import { addFailingController, checkFailure, checkImage } from "./bundle.js";
import { checkDevScript } from "./dev-script.js";
import { buildByHand } from "./dockerfile.js";
import { Replica, until } from "../../support/replica.js";
import { CERT_MANAGER_CRDS, LocalDeployment } from "./stand-ins.js";

const NAME = "ranch-operator";
const NAMESPACE = `${NAME}-system`;
const STRICTLY = ["apply", "--warnings-as-errors", "--validate=strict"];
const DENIAL =
  /The Manor "reserved-one" is invalid: metadata\.name: Invalid value: "reserved-one": must not start with reserved-/;

test.skipIf(!hasCluster)(
  "a scaffolded operator deploys, defaults, converts and denies under its own roles",
  async () => {
    await using cluster = await startTestCluster({ controllerManager: true });
    const scratch = emptyProject().path;
    const project = await scaffold(scratch);
    const config = (path = ""): string => join(project.path, "config", path);
    // Before it has webhooks, it needs no cert-manager.
    await kubectl(cluster, ...STRICTLY, "-k", config());

    await develop(project);
    project.write({
      "config/reserved.yaml": project
        .read("config/samples/ranch_v1_manor.yaml")
        .replace("name: sample", "name: reserved-one"),
    });
    await checkDevScript(project, cluster, { file: config("reserved.yaml"), denial: DENIAL });
    await cluster.installCrds(CERT_MANAGER_CRDS);
    await kubectl(cluster, ...STRICTLY, "-k", config());
    await kubectl(cluster, "wait", "--for=condition=Established", "-f", config("crd"));

    const { folder, entrypoint } = await buildByHand(project, scratch);
    rmSync(join(project.path, "node_modules"), { recursive: true });
    checkImage(folder);
    await checkEntrypoint(folder, entrypoint);
    const kubeconfig = await kubeconfigOf(cluster, NAMESPACE, NAME);
    await expect(kubectl(cluster, `--kubeconfig=${kubeconfig}`, "get", "configmaps")).rejects.toThrow(
      /forbidden/i,
    );
    const deployment = new LocalDeployment(cluster, NAMESPACE, NAME, scratch);
    const { port, release } = await reservePort();
    // The last of a repeated flag counts, so loopback addresses replace the Deployment's.
    const args = [...(await deployment.mountCertificate()), `--webhook-bind-address=127.0.0.1:${port}`];
    const replica = await Replica.start(folder.path, kubeconfig, [...entrypoint.slice(1), ...args]);
    const ports: Record<string, number> = { ...replica.log.find((entry) => entry.ports)?.ports };
    await deployment.routeWebhooksTo(port);

    await checkWebhooks(cluster, config);
    expect(await deployment.targetOf("metrics", 8443)).toBe(8443);
    await checkMetrics(cluster, ports["metrics"] ?? 0);
    await kubectl(cluster, "delete", "manors.v1.ranch.example.com,barns.ranch.example.com", "--all");
    expect(replica.complaints).toEqual([]);
    await kubectl(cluster, "label", "deployment", NAME, "-n", NAMESPACE, "fail=now");
    await checkFailure(project, replica);
    expect(await replica.end("SIGTERM")).toBe(0);
    release();
    expect(replica.complaints).toHaveLength(1);
    await kubectl(cluster, "delete", "--wait=false", "-k", config());
  },
);

/** Leaves nothing but the project: it must not need the tarball or the kgen that made it. */
async function scaffold(scratch: string): Promise<Folder> {
  const tool = new Folder(join(scratch, "tool"));
  tool.write({ "package.json": { private: true } });
  await tool.run("npm", "install", tarball);
  const kgen = join(tool.path, "node_modules/.bin/kgen");
  const project = new Folder(join(scratch, NAME));
  await project.run(kgen, "init", "--domain", "example.com");
  await project.run(kgen, "create", "api", "--group", "ranch", "--version", "v1", "--kind", "Manor");
  rmSync(tool.path, { recursive: true });
  return project;
}

async function develop(project: Folder): Promise<void> {
  await project.run("npm", "install");
  await addFailingController(project);
  for (const line of [
    "create api --group ranch --version v1 --kind Barn --no-namespaced --no-generate",
    "create api --group ranch --version v2 --kind Manor --no-generate",
    "create webhook --group ranch --version v1 --kind Manor --defaulting --validation --conversion",
    "generate --check",
  ]) {
    expect(await project.run("npx", "kgen", ...line.split(" "))).not.toMatch(/left for you/);
  }
  await project.run("npm", "run", "typecheck");
  expect(await project.run("npm", "test")).toMatch(/Tests +10 passed/);
}

async function checkEntrypoint(image: Folder, [node = "", ...args]: readonly string[]): Promise<void> {
  const refused = await image.attempt(node, ...args, "--log-level=loud");
  expect(refused.stderr).toMatch(/--log-level takes debug, info, warn, error, not "loud"/);
  const crashed = await image.attempt(node, ...args, "--no-such-flag");
  expect(crashed.stderr, "a stack trace names the source").toMatch(/src\/main\.ts:\d+/);
}

async function checkWebhooks(cluster: TestCluster, config: (path: string) => string): Promise<void> {
  const succeeds = (...args: string[]): Promise<boolean> =>
    kubectl(cluster, ...args).then(
      () => true,
      () => false,
    );
  await until("the server has read where the webhooks are", () =>
    succeeds("apply", "--dry-run=server", "-f", config("samples")),
  );
  await kubectl(cluster, ...STRICTLY, "-f", config("samples"));
  await kubectl(cluster, "wait", "--for=condition=Ready", "--timeout=100s", "-f", config("samples"));
  await expect(kubectl(cluster, "apply", "-f", config("reserved.yaml"))).rejects.toThrow(DENIAL);
  const fields = "jsonpath={.apiVersion} {.spec.size} {.metadata.labels}";
  expect(await kubectl(cluster, "get", "manors.v2.ranch.example.com", "sample", "-o", fields)).toBe(
    'ranch.example.com/v2 2 {"example.com/tier":"standard"}',
  );
  await until("both kinds have an event", async () => {
    const events = await kubectl(cluster, "get", "events", `--field-selector=source=${NAME}`, "-o", "name");
    return events.split("\n").length >= 2;
  });
}

async function checkMetrics(cluster: TestCluster, port: number): Promise<void> {
  const tokenOf = async (account: string): Promise<string> => {
    await kubectl(cluster, "create", "serviceaccount", account, "-n", NAMESPACE);
    return kubectl(cluster, "create", "token", account, "-n", NAMESPACE);
  };
  const binding = [`--clusterrole=${NAME}-metrics-reader`, `--serviceaccount=${NAMESPACE}:scraper`];
  await kubectl(cluster, "create", "clusterrolebinding", "scraper", ...binding);
  const [scraper, stranger] = [await tokenOf("scraper"), await tokenOf("stranger")];
  expect(await scrape(port)).toMatch(/^401 /);
  expect(await scrape(port, stranger)).toMatch(/^403 /);
  const metrics = await scrape(port, scraper);
  expect(metrics).toMatch(/^200 [^]*^leader_election_master_status\S* 1$/m);
  expect(metrics).toMatch(/^controller_runtime_webhook_requests_total.*\/convert.* [1-9]/m);
}

/** The status code, then the body. The manager signs this port's certificate itself, so no CA vouches for it. */
function scrape(port: number, token?: string): Promise<string> {
  const headers = token === undefined ? {} : { authorization: `Bearer ${token}` };
  return new Promise((resolve, reject) => {
    get(
      { host: "127.0.0.1", port, path: "/metrics", headers, rejectUnauthorized: false, agent: false },
      (response) => {
        text(response).then((body) => resolve(`${response.statusCode} ${body}`), reject);
      },
    ).on("error", reject);
  });
}
