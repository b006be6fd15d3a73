import { useList, useObject } from "kgen/react";
import { clientFor, connect } from "kgen/runtime";
import { createElement, StrictMode } from "react";
import { expect, onTestFinished, test } from "vitest";
import { Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { eventually } from "../cache/real-server.js";
import { describeWithCluster } from "../support/cluster.js";
import { FaultProxy } from "../support/fault-proxy.js";
import { sampleCrds } from "../support/paths.js";
import { mount, probe, provide } from "./harness.js";

const viewer = { name: "viewer", token: "viewer-token" };

describeWithCluster("hooks on a real server", { users: [viewer] }, (cluster) => {
  function grant(plural: string, body: object) {
    const path = `/apis/rbac.authorization.k8s.io/v1/namespaces/default/${plural}`;
    return cluster.transport.request({
      method: "POST",
      path,
      body: { metadata: { name: "viewer" }, ...body },
    });
  }

  test("outlast a 403, a missing CRD and an outage", async () => {
    const proxy = await FaultProxy.start(cluster);
    onTestFinished(() => proxy.close());
    const transport = await connect({ server: proxy.url, ca: proxy.ca, token: viewer.token, env: {} });
    onTestFinished(() => transport.close());
    const manors = clientFor(cluster.transport, Manor, "default");
    const create = (name: string) => manors.create({ metadata: { name }, spec: { image: "nginx" } });
    const [list, object] = [probe(useList), probe(useObject)];
    const shows = (...lines: unknown[]) =>
      eventually(() => expect([list.lines.at(-1), object.lines.at(-1)]).toEqual(lines));

    const children = [
      list.with(Manor, { namespace: "default" }),
      object.with(Manor, { namespace: "default", name: "b" }),
    ];
    mount().render(createElement(StrictMode, null, provide(transport, ...children)));
    await shows("error 403", "error 403");

    await grant("roles", {
      rules: [{ apiGroups: [Manor.group], resources: ["manors"], verbs: ["list", "watch"] }],
    });
    await grant("rolebindings", {
      roleRef: { kind: "Role", name: "viewer" },
      subjects: [{ kind: "User", name: "viewer" }],
    });
    await shows("error 404", "error 404");
    await cluster.installCrds(sampleCrds);
    await shows("none", "none");
    await create("a");
    await shows("a", "none");

    await proxy.whileDown(async () => {
      await shows(expect.stringMatching(/^a reconnecting/), expect.stringMatching(/^reconnecting/));
      await create("b");
    });
    await shows("a b", "b");
    await manors.delete("b");
    await shows("a", "none");
  });
});
