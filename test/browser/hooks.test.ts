import { KubernetesProvider, useList } from "kgen/react";
import { clientFor, createFetchTransport } from "kgen/runtime";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { describe, expect, onTestFinished, test } from "vitest";
import { Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { eventually } from "../cache/real-server.js";
import { bundlePage, hasBrowser, pageListener, useBrowser } from "../support/browser.js";
import { describeWithCluster } from "../support/cluster.js";
import { FaultProxy } from "../support/fault-proxy.js";
import { sampleCrds } from "../support/paths.js";

/** Each result renders the parent, and so makes a new transport. */
const PAGE = `
import { KubernetesProvider, useList } from "kgen/react";
import { createFetchTransport } from "kgen/runtime";
import { StrictMode, useEffect, useState } from "react";
import { hydrateRoot } from "react-dom/client";
import { Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";

function Manors({ onResult }) {
  const result = useList(Manor, { namespace: "default" });
  useEffect(() => onResult(result), [result]);
  return result.loading ? "loading" : result.items.length + (result.reconnecting ? " reconnecting" : "");
}

function App() {
  const [, onResult] = useState();
  return <KubernetesProvider transport={createFetchTransport({ server: "/" })}><Manors onResult={onResult} /></KubernetesProvider>;
}

window.hydrate = (html) => {
  const element = Object.assign(document.getElementById("root"), { innerHTML: html });
  window.app = hydrateRoot(element, <StrictMode><App /></StrictMode>);
};`;

describe.skipIf(!hasBrowser)("in Chromium", () => {
  describeWithCluster("hooks", { crds: sampleCrds }, (cluster) => {
    const open = useBrowser();

    test("hydrate a server's page, and follow the cluster on one WebSocket with an inline transport", async () => {
      const Manors = () => (useList(Manor).loading ? "loading" : "loaded");
      const transport = createFetchTransport({ server: "/" });
      const html = renderToString(createElement(KubernetesProvider, { transport }, createElement(Manors)));

      const script = await bundlePage(PAGE, import.meta.dirname);
      const proxy = await FaultProxy.start(cluster, (listener) => pageListener(script, listener));
      onTestFinished(() => proxy.close());
      proxy.intercept = (request) => void (request.authorization = `Bearer ${cluster.token}`);
      const page = await open(proxy.url);
      const uncaught: Error[] = [];
      page.on("pageerror", (error) => uncaught.push(error));
      const shows = (text: string) =>
        eventually(async () => expect(await page.textContent("#root")).toBe(text));
      await page.evaluate(`hydrate(${JSON.stringify(html)})`);
      await shows("0");

      const manors = clientFor(cluster.transport, Manor, "default");
      const manor = { metadata: { generateName: "web-" }, spec: { image: "nginx" } };
      await Promise.all(Array.from({ length: 30 }, () => manors.create(manor)));
      await shows("30");
      expect(proxy.requests.filter(({ protocols }) => !protocols)).toHaveLength(1);
      await eventually(() => expect(proxy.openUpgrades).toBe(1));

      await proxy.whileDown(async () => {
        await shows("30 reconnecting");
        await manors.deleteCollection();
      });
      await shows("0");
      await page.evaluate("app.unmount()");
      await eventually(() => expect(proxy.openUpgrades).toBe(0));
      expect(uncaught).toEqual([]);
    });
  });
});
