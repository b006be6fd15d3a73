import { join } from "node:path";
import { Manager, type ManagerOptions } from "kgen/controller";
import { clientFor, connect, getBigInt, isInvalid, setBigInt } from "kgen/runtime";
import { describe, expect, onTestFinished, test } from "vitest";
import { Barn, Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { kubectl } from "../support/operator.js";
import { mutatePath, validatePath } from "../../src/core/webhook-paths.js";
import { eventually, gate } from "../controller/harness.js";
import { describeWithCluster } from "../support/cluster.js";
import { generateInScratch, sampleCrds, scratch } from "../support/generate.js";
import { recordingLogger, sendTls } from "./harness.js";

const PODS = { group: "", version: "v1", kind: "Pod", plural: "pods" };

function configuration(kind: typeof PODS, sort: "Mutating" | "Validating") {
  const path = sort === "Mutating" ? mutatePath(kind) : validatePath(kind);
  const rule = { apiGroups: [kind.group], apiVersions: ["v1"], resources: [kind.plural], operations: ["*"] };
  const webhook = {
    name: `${kind.plural}.example.com`,
    clientConfig: { service: { namespace: "system", name: "webhooks", path } },
    rules: [rule],
    timeoutSeconds: 30,
    sideEffects: "None",
    admissionReviewVersions: ["v1"],
  };
  return {
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: `${sort}WebhookConfiguration`,
    metadata: { name: kind.plural },
    webhooks: [webhook],
  };
}

const options = {
  crds: sampleCrds,
  convertedKinds: [Barn],
  webhooks: [
    configuration(Manor, "Mutating"),
    configuration(Manor, "Validating"),
    configuration(PODS, "Mutating"),
  ],
  users: ["prometheus", "stranger"].map((name) => ({ name, token: `${name}-token` })),
};

describeWithCluster("webhooks on a real server", options, (cluster) => {
  async function start(
    register: (manager: Manager) => unknown,
    more: Partial<ManagerOptions> = {},
    transport = cluster.transport,
  ) {
    const { logs, logger } = recordingLogger();
    const manager = new Manager(transport, { name: "test", logger, webhooks: cluster.webhooks, ...more });
    onTestFinished(() => manager.stop());
    manager
      .webhook(Manor)
      .default(() => {})
      .validate(() => {});
    register(manager);
    await manager.start();
    return { manager, logs };
  }
  const manors = () => clientFor(cluster.transport, Manor, "default");
  const create = (name: string, spec = {}) =>
    manors().create({ metadata: { name }, spec: { image: "nginx", ...spec } });

  test("kubectl shows faults as it shows the server's own, and warnings", async () => {
    await start((manager) =>
      manager.webhook(Manor).validate(({ spec }, { warn }) => {
        warn("mind the gap");
        return [
          { path: "spec.image", message: "pin a tag" },
          ...(spec.size === 2
            ? [{ path: "spec.ports", reason: "FieldValueRequired", message: "name one" } as const]
            : []),
        ];
      }),
    );
    const apply = (spec: object) => {
      const manifest = { apiVersion: Manor.apiVersion, kind: "Manor", metadata: { name: "web" }, spec };
      const file = join(scratch({ "web.json": JSON.stringify(manifest) }), "web.json");
      return kubectl(cluster, "apply", "-f", file).catch((error) => error.message);
    };
    expect(await apply({ image: 1 })).toContain(
      'The Manor "web" is invalid: spec.image: Invalid value: "integer": ',
    );
    expect(await apply({ image: "x" })).toContain(
      'Warning: mind the gap\nThe Manor "web" is invalid: spec.image: Invalid value: "x": pin a tag',
    );
    expect(await apply({ image: "x", size: 2 })).toMatch(
      /is invalid: \n\* spec.image: Invalid value: "x": pin a tag\n\* spec.ports: Required value: name one/,
    );
    const error = await create("web").catch((caught) => caught);
    expect([isInvalid(error), error.code, error.status.details.causes]).toMatchObject([
      true,
      422,
      [{ field: "spec.image" }],
    ]);
  });

  test("handlers see each operation, its user, and objects as their types promise", async () => {
    const seen: unknown[] = [];
    await start((manager) =>
      manager
        .webhook(Manor)
        .validate(({ metadata, spec }, { operation, old, dryRun, userInfo }) => {
          const { name, namespace, uid, creationTimestamp } = metadata;
          seen.push([
            operation,
            spec.size,
            old?.spec.size,
            dryRun,
            userInfo.username,
            [name, namespace, uid, creationTimestamp].every(Boolean),
          ]);
        })
        .validateDelete(({ spec }) =>
          spec.size === 2 ? [{ path: "spec.size", message: "scale down first" }] : [],
        ),
    );
    await manors().create({ metadata: { generateName: "a-" }, spec: { image: "x" } }, { dryRun: true });
    await create("seen");
    await manors().patch("seen", { merge: { spec: { size: 2 } } });
    expect(seen).toEqual([
      ["CREATE", 1, undefined, true, "admin", true],
      ["CREATE", 1, undefined, false, "admin", true],
      ["UPDATE", 2, 1, false, "admin", true],
    ]);
    await expect(manors().delete("seen")).rejects.toThrow("scale down first");
  });

  test("a defaulter keeps an integer beyond 2^53, and can set one", async () => {
    await start((manager) =>
      manager.webhook(Manor).default(({ spec }) => {
        spec.expose ??= "NodePort";
        if (spec.quotaBytes === undefined) setBigInt(spec, "quotaBytes", 2n ** 63n - 1n);
      }),
    );
    const { spec } = await create("kept", { quotaBytes: 2n ** 53n + 1n });
    expect([spec.expose, getBigInt(spec, "quotaBytes")]).toEqual(["NodePort", 2n ** 53n + 1n]);
    expect(getBigInt((await create("set")).spec, "quotaBytes")).toBe(2n ** 63n - 1n);
  });

  test("a Pod gets a sidecar", async () => {
    const { load } = await generateInScratch({ builtin: ["core/v1"], include: ["Pod"] });
    const { Pod } = await load("core/v1/index.ts");
    await start((manager) =>
      manager.webhook<any>(Pod).default(({ spec }) => {
        spec.containers[0].env = [{ name: "PROXY", value: "localhost" }];
        spec.containers.unshift({ name: "proxy", image: "envoy" });
      }),
    );
    await kubectl(cluster, "run", "web", "--image=nginx");
    const { spec } = JSON.parse(await kubectl(cluster, "get", "pod", "web", "-ojson"));
    expect(spec.containers).toMatchObject([
      { name: "proxy", image: "envoy", imagePullPolicy: "Always" },
      { name: "web", image: "nginx", env: [{ name: "PROXY" }] },
    ]);
  });

  test("a handler that throws denies with its message, and the next request is served", async () => {
    await start((manager) => manager.webhook(Manor).default(({ spec }) => void spec.image.length));
    await expect(manors().create({ metadata: { name: "bare" } } as never)).rejects.toThrow(
      /admission webhook "manors.example.com" denied the request: the defaulter of Manor failed: .*reading 'image'/,
    );
    expect((await create("next")).metadata.name).toBe("next");
  });

  test("signal aborts when the configuration's timeout passes", async () => {
    const hasty = configuration(Manor, "Validating");
    hasty.webhooks[0]!.timeoutSeconds = 1;
    await cluster.installWebhooks(hasty);
    onTestFinished(() => cluster.installWebhooks(configuration(Manor, "Validating")));
    const aborted = gate();
    await start((manager) =>
      manager.webhook(Manor).validate((_, { signal }) => {
        signal.addEventListener("abort", aborted.open);
        return new Promise<void>(() => {});
      }),
    );
    await expect(create("slow")).rejects.toThrow(/failed calling webhook.*(timeout=1s|1000 ms)/);
    await aborted.opened;
  });

  test("convertedKinds gives a CRD a conversion webhook, and leaves the others", async () => {
    const conversionOf = async (name: string) =>
      JSON.parse(await kubectl(cluster, "get", "crd", name, "-ojson")).spec.conversion;
    expect(await conversionOf("barns.farm.example.com")).toMatchObject({
      webhook: {
        clientConfig: { url: `https://${cluster.webhooks.address}/convert`, caBundle: btoa(cluster.ca) },
      },
    });
    expect(await conversionOf("manors.farm.example.com")).toEqual({ strategy: "None" });
  });

  describe("secure metrics", () => {
    const metricsAddress = "127.0.0.1:0";
    const scrape = ({ ports }: Manager, token?: string, tls: object = { ca: cluster.ca }) =>
      sendTls({
        port: ports.metrics,
        path: "/metrics",
        headers: token ? { authorization: `Bearer ${token}` } : {},
        ...tls,
      });

    test("go only to callers whom the server knows and allows, and it is asked once for each", async () => {
      await kubectl(cluster, "create", "clusterrole", "reader", "--verb=get", "--non-resource-url=/metrics");
      await kubectl(
        cluster,
        "create",
        "clusterrolebinding",
        "reader",
        "--clusterrole=reader",
        "--user=prometheus",
      );
      await eventually(() => kubectl(cluster, "auth", "can-i", "get", "/metrics", "--as=prometheus"), 100);
      const { manager } = await start(() => {}, {
        metricsAddress,
        secureMetrics: { certDir: cluster.webhooks.certDir },
      });
      const codes = [];
      for (const token of [undefined, "wrong", "stranger-token", "prometheus-token", "stranger-token"]) {
        codes.push((await scrape(manager, token)).code);
      }
      expect(codes).toEqual([401, 401, 403, 200, 403]);
      expect((await scrape(manager, "prometheus-token")).text).toContain(
        'rest_client_requests_total{code="201",method="POST"} 5',
      );
    });

    test("sign their own certificate, and stay shut if the manager may not ask", async () => {
      await using transport = await connect({ kubeconfig: cluster.kubeconfigFor({ name: "powerless" }) });
      const { manager, logs } = await start(() => {}, { metricsAddress, secureMetrics: true }, transport);
      await expect(scrape(manager)).rejects.toThrow(/self.signed/);
      expect((await scrape(manager, "prometheus-token", { rejectUnauthorized: false })).code).toBe(500);
      expect(logs.at(-1)!["error"]).toContain('cannot create resource "tokenreviews"');
    });

    test("can be TLS alone", async () => {
      const secureMetrics = { certDir: cluster.webhooks.certDir, authorize: false };
      const { manager } = await start(() => {}, {
        metricsAddress,
        healthAddress: metricsAddress,
        secureMetrics,
      });
      expect((await scrape(manager)).code).toBe(200);
      expect((await fetch(`http://127.0.0.1:${manager.ports.health}/metrics`)).status).toBe(404);
      const shared = { metricsAddress: "127.0.0.1:8443", healthAddress: "127.0.0.1:8443", secureMetrics };
      await expect(start(() => {}, shared)).rejects.toThrow("cannot share 127.0.0.1:8443");
    });
  });

  test("a probe's request goes ahead of a backlog", async () => {
    await using transport = await connect({
      kubeconfig: cluster.kubeconfig,
      rateLimit: { qps: 0.001, burst: 1 },
    });
    const version = { method: "GET", path: "/version" } as const;
    const { manager } = await start(
      (manager) =>
        manager.addHealthCheck("server", async () => void (await manager.transport.request(version))),
      { healthAddress: "127.0.0.1:0" },
      transport,
    );
    await manager.transport.request(version);
    let isWaiting = true;
    void manager.transport
      .request(version)
      .finally(() => (isWaiting = false))
      .catch(() => {});
    const reply = await fetch(`http://127.0.0.1:${manager.ports.health}/healthz`);
    expect([await reply.text(), isWaiting]).toEqual(["ok", true]);
  });
});
