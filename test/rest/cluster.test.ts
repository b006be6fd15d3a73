import { text } from "node:stream/consumers";
import * as kgen from "kgen/runtime";
import { expect, test } from "vitest";
import { createNamespace, describeWithCluster, kubernetesMinor } from "../support/cluster.js";
import { authority, failureOf, folder, kubeconfigOf, open } from "./mocks.js";
import { httpProxy, socksProxy } from "./proxies.js";

const WHO_AM_I = {
  method: "POST",
  path: "/apis/authentication.k8s.io/v1/selfsubjectreviews",
  body: { apiVersion: "authentication.k8s.io/v1", kind: "SelfSubjectReview" },
} as const;

async function whoAmI(transport: kgen.Transport): Promise<Record<string, unknown>> {
  return ((await transport.request(WHO_AM_I)).body as { status: { userInfo: Record<string, unknown> } })
    .status.userInfo;
}

const COUNTERS = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "counters.test.example.com" },
  spec: {
    group: "test.example.com",
    names: { kind: "Counter", plural: "counters" },
    scope: "Cluster",
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        schema: {
          openAPIV3Schema: {
            type: "object",
            properties: { spec: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
          },
        },
      },
    ],
  },
};

const users = [{ name: "bob", token: "bobs-own-token" }];

describeWithCluster("a transport to a real server", { crds: COUNTERS, users }, (cluster) => {
  const direct = (options: kgen.ConnectOptions) => open({ server: cluster.url, ca: cluster.ca, ...options });

  test("signs in by certificate, token and exec plugin", async () => {
    const kubeconfig = cluster.kubeconfigFor({ name: "alice", groups: ["farmers"] });
    expect(await whoAmI(await open({ kubeconfig }))).toMatchObject({
      username: "alice",
      groups: ["farmers", "system:authenticated"],
    });
    expect(await whoAmI(await direct({ token: "bobs-own-token" }))).toMatchObject({ username: "bob" });

    const apiVersion = "client.authentication.k8s.io/v1beta1";
    const { cert, key } = cluster.issueCertificate({ name: "carol" });
    const credential = {
      apiVersion,
      kind: "ExecCredential",
      status: { clientCertificateData: cert, clientKeyData: key },
    };
    const exec = {
      apiVersion,
      command: process.execPath,
      args: ["-p", JSON.stringify(JSON.stringify(credential))],
    };
    expect(await whoAmI(await direct({ exec }))).toMatchObject({ username: "carol" });
  });

  test("is refused with the server's own Status", async () => {
    const pods = { method: "GET", path: "/api/v1/pods" } as const;
    expect(await failureOf((await direct({ token: "wrong-token" })).request(pods))).toSatisfy(
      kgen.isUnauthorized,
    );
    const forbidden = await failureOf((await direct({ token: "bobs-own-token" })).request(pods));
    expect(forbidden).toSatisfy(kgen.isForbidden);
    expect(forbidden.message).toContain('User "bob" cannot list resource "pods"');
    const unknown = await failureOf(
      cluster.transport.request({ method: "GET", path: "/apis/none.example.com/v1/x" }),
    );
    expect(unknown).toSatisfy(kgen.isNotFound);
  });

  test("as a pod, recovers from a rotated token in one request", async () => {
    const files = folder();
    files.write("ca.crt", cluster.ca);
    files.write("token", "expired-token");
    const env = { KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: new URL(cluster.url).port };
    const transport = await open({ inCluster: true, env, serviceAccountDir: files.path });
    files.write("token", "bobs-own-token");
    expect(await whoAmI(transport)).toMatchObject({ username: "bob" });
  });

  test("hears a refusal that comes before a large body is sent", async () => {
    const body = { metadata: { name: "huge" }, data: { a: "x".repeat(8 << 20) } };
    const request = { method: "POST", path: "/api/v1/namespaces/default/configmaps", body } as const;
    expect(await failureOf(cluster.transport.request(request))).toSatisfy(kgen.isRequestEntityTooLarge);
    const stranger = await direct({ token: "wrong-token", maxConcurrentRequests: 1 });
    for (let round = 0; round < 3; round++) {
      expect(await failureOf(stranger.request(request))).toSatisfy(kgen.isUnauthorized);
    }
  });

  test("impersonates a user, uid, groups and extras", async () => {
    const extra = { "example.com/100%": ["a", "b"] };
    const user = {
      token: cluster.token,
      as: "José",
      "as-uid": "u-1",
      "as-groups": ["x,y", "z"],
      "as-user-extra": extra,
    };
    const settings = {
      server: cluster.url,
      "certificate-authority-data": btoa(cluster.ca),
      "tls-server-name": "kubernetes",
    };
    const transport = await open({ kubeconfig: folder().write("config", kubeconfigOf(settings, user)) });
    expect(await whoAmI(transport)).toEqual({
      username: "José",
      uid: "u-1",
      groups: ["x,y", "z", "system:authenticated"],
      extra,
    });
  });

  test("hears its warnings, and reads its gzip", async () => {
    const warnings: string[] = [];
    const transport = await direct({ token: cluster.token, onWarning: (message) => warnings.push(message) });
    const path = `/api/v1/namespaces/${await createNamespace(transport)}/configmaps`;
    const data = { large: "é".repeat(200_000) };
    await transport.request({
      method: "POST",
      path,
      body: { metadata: { name: "large" }, data, dtaa: {}, é: 1 },
    });
    expect(warnings.sort()).toEqual(['unknown field "dtaa"', 'unknown field "é"']);
    const { headers, body } = await transport.request({ method: "GET", path });
    expect(headers["content-encoding"]).toBe("gzip");
    expect(body).toMatchObject({ items: [{ data }] });
  });

  test.runIf(kubernetesMinor >= 37)("gets each gzip member of a streaming list as it is sent", async () => {
    const transport = await direct({ token: cluster.token });
    const path = `/api/v1/namespaces/${await createNamespace(transport)}/secrets`;
    const query = {
      watch: true,
      sendInitialEvents: true,
      allowWatchBookmarks: true,
      resourceVersionMatch: "NotOlderThan",
    };
    const { headers, body } = await transport.stream({ method: "GET", path, query });
    expect(headers["content-encoding"]).toBe("gzip");
    const chunks = body[Symbol.asyncIterator]();
    const readUntil = async (wanted: string) => {
      let seen = "";
      while (!seen.includes(wanted)) seen += Buffer.from((await chunks.next()).value);
      return seen;
    };
    expect(await readUntil("k8s.io/initial-events-end")).toContain('"BOOKMARK"');
    for (const name of ["first", "second"]) {
      await transport.request({ method: "POST", path, body: { metadata: { name } } });
      expect(await readUntil(`"name":"${name}"`)).toContain('"ADDED"');
    }
    await chunks.return?.();
  });

  test.each(["http", "https", "socks5"])("goes through a %s proxy, on one connection", async (scheme) => {
    const login = "me:p@ss";
    const tls = scheme === "https" ? authority.issueServer() : undefined;
    const proxy =
      scheme === "socks5" ? await socksProxy(login) : await httpProxy(tls ? { login, tls } : { login });
    const proxyUrl = `${scheme}://me:p%40ss@${proxy.address}`;
    const transport = await direct({
      ...cluster.issueCertificate({ name: "dave" }),
      ca: cluster.ca + authority.cert,
      proxyUrl,
    });
    expect(await whoAmI(transport)).toMatchObject({ username: "dave" });
    await transport.request({ method: "GET", path: "/version" });
    expect(proxy.targets).toEqual([new URL(cluster.url).host]);
  });

  test("keeps large integers and a __proto__ key from get to update", async () => {
    const counters = new kgen.DynamicClient(cluster.transport).resource({
      group: "test.example.com",
      version: "v1",
      resource: "counters",
    });
    const spec = {
      max: 2n ** 63n - 1n,
      list: [-(2n ** 63n) + 1n, 2n ** 53n + 1n],
      ["__proto__"]: { n: 2n ** 60n + 1n },
    };
    await counters.create({ metadata: { name: "big" }, spec });
    const read = await counters.get("big");
    const copy = kgen.deepCopy(
      await counters.update({ ...read, spec: { ...(read.spec as object), step: 1 } }),
    );
    kgen.Unstructured.set(copy, "spec.step", 2);
    await counters.update(copy);
    const { body } = await cluster.transport.stream({
      method: "GET",
      path: "/apis/test.example.com/v1/counters/big",
    });
    expect(await text(body)).toContain(
      '"spec":{"__proto__":{"n":1152921504606846977},"list":[-9223372036854775807,9007199254740993],"max":9223372036854775807,"step":2}',
    );
  });

  test("carries on after the server restarts", async () => {
    const transport = await direct({ token: cluster.token });
    await Promise.all([whoAmI(transport), whoAmI(transport)]);
    await cluster.restartApiServer();
    await expect(Promise.all([whoAmI(transport), whoAmI(transport)])).resolves.toHaveLength(2);
  });
});
