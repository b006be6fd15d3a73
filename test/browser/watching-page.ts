import type { TestCluster } from "kgen/testing";
import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { Clientset } from "../../generated-samples/crd/gen/index.js";
import { eventually } from "../cache/real-server.js";
import { bundlePage, pageListener } from "../support/browser.js";
import { createNamespace } from "../support/cluster.js";
import { FaultProxy } from "../support/fault-proxy.js";

/** What tests call in the page. Timeouts have 30 s of grace for a busy machine, and `elapse` skips to them. */
const SOURCE = `
import * as kgen from "kgen/runtime";
import { Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";

let skew = 0;
const timers = new Set();
const clock = {
  now: () => performance.now() + skew,
  after(delayMs, callback) {
    const cancel = () => void [timers.delete(timer), clearTimeout(id)];
    const timer = { delayMs, dueAt: skew + delayMs, fire: () => void [cancel(), callback()] };
    const id = setTimeout(timer.fire, delayMs > 1000 ? delayMs + 30_000 : delayMs);
    timers.add(timer);
    return cancel;
  },
};
const describe = ({ name, code }) => name + " " + code;

Object.assign(window, {
  kgen,
  Manor,
  elapse(ms) {
    skew += ms;
    for (const timer of timers) if (timer.dueAt <= skew) timer.fire();
  },
  isWaiting: (ms) => [...timers].some(({ delayMs }) => delayMs === ms),
  // With conda-forge's etcd, a watch from the latest version can time out.
  cached: { resourceVersion: "0" },
  errors: [],
  informers: [],
  connect: (options) => kgen.createFetchTransport({ server: "/", token: () => window.token, clock: { ...clock, now: () => skew }, ...options }),
  manors: (transport = connect()) => kgen.clientFor(transport, Manor, window.namespace),
  async inform(transport = connect(), options = {}, kind = Manor) {
    const onError = (error) => errors.push(describe(error));
    const backoff = { initialMs: 50, maxMs: 500 };
    const factory = new kgen.SharedInformerFactory({ transport }, { namespace, onError, backoff, clock, ...options });
    informers.push(factory.informerFor(kind));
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

  async function drive(page: Page) {
    const uncaught: Error[] = [];
    page.on("pageerror", (error) => uncaught.push(error));
    onTestFinished(() => expect(uncaught).toEqual([]));
    const run = (code: string): Promise<any> => page.evaluate(code);
    const holds = (code: string, expected: unknown) =>
      eventually(async () => expect(await run(code)).toEqual(expected));
    await run(`void Object.assign(window, ${JSON.stringify({ namespace, token: cluster.token })})`);
    return {
      run,
      holds,
      areWatching: () => holds("informers.every((informer) => informer.stats().watching)", true),
      /** Every informer of the page comes to equal the server. */
      converges: async () => {
        const expected = (await manors.list()).items.map(({ metadata }) => metadata.resourceVersion).sort();
        const cached =
          "informer.lister().list().map(({ metadata }) => metadata.resourceVersion).sort().join()";
        await holds(`[...new Set(informers.map((informer) => ${cached}))]`, [expected.join()]);
      },
    };
  }

  const page = await open(proxy.url);
  return {
    ...(await drive(page)),
    manors,
    proxy,
    openTab: async () => {
      const tab = await page.context().newPage();
      await tab.goto(proxy.url);
      return drive(tab);
    },
    create: (name: string, metadata = {}) =>
      manors.create({ metadata: { name, ...metadata }, spec: { image: "nginx" } }),
    /** The watches so far, as in `socket 101` and `fetch 403`. */
    watches: () =>
      proxy.requests.flatMap(({ query, protocols, status }) =>
        query["watch"] ? `${protocols ? "socket" : "fetch"} ${status}` : [],
      ),
  };
}
