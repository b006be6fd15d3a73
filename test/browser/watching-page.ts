import type { TestCluster } from "kgen/testing";
import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { Clientset } from "../../generated-samples/crd/gen/index.js";
import { eventually } from "../cache/real-server.js";
import { bundlePage, pageListener } from "../support/browser.js";
import { createNamespace } from "../support/cluster.js";
import { FaultProxy } from "../support/fault-proxy.js";

/** What tests call in the page. A transport's clock can be put forward with `skew`. */
const SOURCE = `
import * as kgen from "kgen/runtime";
import { Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";

const clock = {
  now: () => performance.now() + window.skew,
  after(delayMs, callback) {
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  },
};
const describe = ({ name, code }) => name + " " + code;

Object.assign(window, {
  kgen,
  Manor,
  skew: 0,
  slowTimers: { ...clock, after: (delayMs, callback) => clock.after(2 * delayMs, callback) },
  errors: [],
  informers: [],
  connect: (options) => kgen.createFetchTransport({ server: "/", token: () => window.token, clock, ...options }),
  manors: (transport = connect()) => kgen.clientFor(transport, Manor, window.namespace),
  async inform(transport = connect(), options = {}) {
    const onError = (error) => errors.push(describe(error));
    const backoff = { initialMs: 50, maxMs: 500 };
    const factory = new kgen.SharedInformerFactory({ transport }, { namespace, onError, backoff, ...options });
    informers.push(factory.informerFor(Manor));
    await factory.start();
  },
  async first(events) {
    try {
      for await (const { type, object } of events) return type + " " + object.metadata.name;
    } catch (error) {
      return describe(error);
    }
  },
});`;

let script: Promise<string> | undefined;

export function pageScript(): Promise<string> {
  return (script ??= bundlePage(SOURCE, import.meta.dirname));
}

/** A page that reaches the server through a fault proxy on its own origin, over HTTP/1.1. */
export async function watchingPage(cluster: TestCluster, open: (url: string) => Promise<Page>) {
  const namespace = await createNamespace(cluster.transport);
  const manors = new Clientset(cluster.transport).farmV1().manors(namespace);
  const source = await pageScript();
  const proxy = await FaultProxy.start(cluster, (listener) => pageListener(source, listener));
  onTestFinished(() => proxy.close());
  const page = await open(proxy.url);
  const uncaught: Error[] = [];
  page.on("pageerror", (error) => uncaught.push(error));
  onTestFinished(() => expect(uncaught).toEqual([]));
  await page.evaluate((values) => void Object.assign(globalThis, values), {
    namespace,
    token: cluster.token,
  });

  const run = (code: string): Promise<any> => page.evaluate(code);
  const holds = (code: string, expected: unknown) =>
    eventually(async () => expect(await run(code)).toEqual(expected));
  return {
    namespace,
    manors,
    proxy,
    page,
    run,
    holds,
    create: (name: string, metadata = {}) =>
      manors.create({ metadata: { name, ...metadata }, spec: { image: "nginx" } }),
    /** The watches so far, as in `socket 101` and `fetch 403`. */
    watches: () =>
      proxy.requests.flatMap(({ query, protocols, status }) =>
        query["watch"] ? `${protocols ? "socket" : "fetch"} ${status}` : [],
      ),
    areWatching: () => holds("informers.every((informer) => informer.stats().watching)", true),
    /** Every informer of the page comes to equal the server. */
    converges: async () => {
      const expected = (await manors.list()).items.map(({ metadata }) => metadata.resourceVersion).sort();
      const cached = "informer.lister().list().map(({ metadata }) => metadata.resourceVersion).sort().join()";
      await holds(`[...new Set(informers.map((informer) => ${cached}))]`, [expected.join()]);
    },
  };
}
