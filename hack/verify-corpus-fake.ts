// Runs one test of Gateway API's own CRDs on a real server and on the fake, which gets them once as writes and once
// as generated schemas. --every-crd also compares their answers to each CRD of the corpus.
// Usage: tsx hack/verify-corpus-fake.ts [--every-crd] [folder of <project>/crds and <project>/examples/objects.yaml]
import assert from "node:assert/strict";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { generate } from "../src/index.js";
import {
  connect,
  DynamicClient,
  isApiError,
  type Transport,
  type Unstructured,
} from "../src/runtime/index.js";
import type { KindSchema } from "../src/runtime/validation/index.js";
import { readManifests } from "../src/testing/cluster/manifests.js";
import { FakeServer, startTestCluster } from "../src/testing/index.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const { values, positionals } = parseArgs({
  options: { "every-crd": { type: "boolean" } },
  allowPositionals: true,
});
const corpus = resolve(positionals[0] ?? join(root, "../shared/corpus"));
const output = join(root, `.tmp/corpus-fake-${process.pid}`);

type Named = Unstructured & { metadata: { name: string } };

const API_VERSION = "gateway.networking.k8s.io/v1";
const crdFiles = ["gateways", "httproutes"].map((plural) =>
  join(corpus, "gateway-api/crds", `gateway.networking.k8s.io_${plural}.yaml`),
);

function read(sources: string | string[], ...kinds: string[]): Promise<Unstructured[]> {
  return readManifests<Unstructured>(sources, kinds, "the corpus");
}

/** What a write gave, without what two correct servers disagree on. */
async function outcomeOf(
  write: Promise<unknown>,
): Promise<{ spec?: unknown; status?: unknown; causes?: string[] }> {
  try {
    const { spec, status } = (await write) as Unstructured;
    return { spec, status };
  } catch (error) {
    if (!isApiError(error)) throw error;
    const causes = error.status.details?.causes?.map(
      ({ field, reason, message }) => `${field} ${reason} ${message}`,
    );
    return { causes: causes?.sort() ?? [`${error.code} ${error.status.message}`] };
  }
}

/** The one test. Nothing in it knows which server it is talking to. It returns all that it was answered. */
async function gatewayTest(transport: Transport, examples: readonly Unstructured[]): Promise<unknown[]> {
  const client = new DynamicClient(transport);
  const clientFor = async (kind: string): Promise<ReturnType<DynamicClient["resource"]>> =>
    client.resource(await client.mapper.resourceFor({ apiVersion: API_VERSION, kind }), "default");
  const [gateways, routes] = [await clientFor("Gateway"), await clientFor("HTTPRoute")];
  const outcomes: unknown[] = [];
  const expect = async (write: Promise<unknown>, refusal?: RegExp): Promise<void> => {
    const outcome = await outcomeOf(write);
    outcomes.push(outcome);
    if (refusal) assert.match(String(outcome.causes), refusal);
    else assert.equal(outcome.causes, undefined);
  };
  const manifest = (kind: string, spec: object): Named => ({
    apiVersion: API_VERSION,
    kind,
    metadata: { name: "web" },
    spec,
  });

  const http = { name: "http", port: 80, protocol: "HTTP" };
  const gateway = (...listeners: object[]): Named =>
    manifest("Gateway", { gatewayClassName: "public", listeners });
  await expect(
    gateways.create(gateway({ ...http, tls: { mode: "Passthrough" } })),
    /tls must not be specified/,
  );
  await expect(gateways.create(gateway(http)));
  await expect(gateways.apply(gateway(http, { ...http, name: "twin" }), { force: true }), /must be unique/);
  await expect(
    gateways.patch("web", { merge: { spec: { listeners: [{ ...http, hostname: "example.com" }] } } }),
  );

  const route = (rule: object): Unstructured =>
    manifest("HTTPRoute", { parentRefs: [{ name: "web" }], rules: [rule] });
  await expect(routes.create(route({ backendRefs: [{ name: "shop" }] })), /port for Service/);
  await expect(routes.create(route({ backendRefs: [{ name: "shop", port: 8080 }] })));
  const relative = route({ matches: [{ path: { value: "cart" } }] });
  await expect(routes.update({ ...(await routes.get("web")), spec: relative["spec"] }), /absolute path/);

  for (const example of examples) {
    const object = { ...example, apiVersion: API_VERSION, metadata: { name: "example" } };
    await expect((example.kind === "Gateway" ? gateways : routes).create(object, { dryRun: true }));
  }
  return outcomes;
}

async function compareEveryCrd(real: Transport): Promise<void> {
  const folders = readdirSync(corpus).map((name) => join(corpus, name, "crds"));
  const all = await read(folders.filter(existsSync), "CustomResourceDefinition");
  const crds = all.filter(({ apiVersion }) => apiVersion === "apiextensions.k8s.io/v1");
  const path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
  const fake = new FakeServer().transport;
  let differences = 0;
  for (const body of crds) {
    const [expected, actual] = await Promise.all(
      [real, fake].map((transport) =>
        outcomeOf(
          transport
            .request({ method: "POST", path, query: { dryRun: "All" }, body })
            .then((answer) => answer.body),
        ),
      ),
    );
    if (isDeepStrictEqual(expected, actual) || (expected!.causes && actual!.causes)) continue;
    differences++;
    console.error(
      `${body.metadata.name}: the server says ${expected!.causes?.[0] ?? "yes"}, the fake ${actual!.causes?.[0] ?? "stores something else"}`,
    );
  }
  console.log(`${crds.length} CRDs, ${differences} answered differently.`);
  if (differences > 0) process.exitCode = 1;
}

const cluster = await startTestCluster();
const real = await connect({
  kubeconfig: cluster.kubeconfig,
  fieldManager: "kgen-test",
  onWarning: () => {},
});
try {
  if (values["every-crd"]) await compareEveryCrd(real);
  const crds = await read(crdFiles, "CustomResourceDefinition");
  const examples = await read(join(corpus, "gateway-api/examples/objects.yaml"), "Gateway", "HTTPRoute");
  const installAndTest = async (transport: Transport): Promise<unknown[]> => {
    await new DynamicClient(transport).applyAll(crds);
    return gatewayTest(transport, examples);
  };
  const expected = await installAndTest(real);
  assert.deepEqual(await installAndTest(new FakeServer().transport), expected);

  await generate({ inputs: crdFiles, output, format: false });
  const { schemas } = (await import(pathToFileURL(join(output, "schemas.ts")).href)) as {
    schemas: KindSchema[];
  };
  assert.deepEqual(await gatewayTest(new FakeServer({ schemas }).transport, examples), expected);
  console.log(
    `The fake and the server gave the same ${expected.length} answers about Gateways and HTTPRoutes.`,
  );
} finally {
  await real.close();
  await cluster.stop();
  rmSync(output, { recursive: true, force: true });
}
