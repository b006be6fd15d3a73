import { describe, expect, test } from "vitest";
import { eventually } from "../cache/real-server.js";
import { hasBrowser, useBrowser } from "../support/browser.js";
import { describeWithCluster, kubernetesMinor } from "../support/cluster.js";
import { sampleCrds } from "../support/paths.js";
import { watchingPage } from "./watching-page.js";

const users = [
  // Its base64 has all three characters that base64url lacks.
  { name: "new", token: "new>>>>????-t", groups: ["system:masters"] },
  { name: "nobody", token: "nobody-token" },
];
/** A transport that its header keeps on fetch. */
const FETCHING = `connect({ headers: { "x-team": "a" } })`;
const overFetch = (count: number) =>
  `Promise.all(Array.from({ length: ${count} }, () => inform(${FETCHING})))`;
/** Two informers: one on a WebSocket, and one on fetch. */
const both = (options = "{}") =>
  `Promise.all([connect(), ${FETCHING}].map((transport) => inform(transport, ${options})))`;
const LISTS = "informers.map((informer) => informer.stats().lists)";

describe.skipIf(!hasBrowser)("in Chromium", () => {
  describeWithCluster("watches", { crds: sampleCrds, users }, (cluster) => {
    const open = useBrowser();
    const setUp = () => watchingPage(cluster, open);

    test("of a client, an informer and a wait use WebSockets, with the token in a subprotocol", async () => {
      const { run, create, proxy, watches, converges } = await setUp();
      await run(`token = "${users[0]!.token}"; seen = [];
        transport = connect({ userAgent: "demo", onResponse: ({ request, status }) => seen.push(request.operation.verb + status) });
        results = Promise.all([first(manors(transport).watch(cached)), kgen.waitFor(manors(transport), "web", () => true)]);
        inform(transport)`);
      await eventually(() => expect(watches()).toEqual(Array(3).fill("socket 101")));
      await create("web", { annotations: { note: "naïve 🐑" } });
      expect(await run("results")).toMatchObject([
        "ADDED web",
        { metadata: { annotations: { note: "naïve 🐑" } } },
      ]);
      await converges();
      expect(await run("seen.filter((line) => line.startsWith('watch'))")).toEqual(Array(3).fill("watch101"));
      const encoded = Buffer.from(users[0]!.token).toString("base64url");
      for (const { protocols, path, query } of proxy.requests.filter((request) => request.protocols)) {
        expect(protocols).toEqual(["kgen", `base64url.bearer.authorization.k8s.io.${encoded}`]);
        expect(JSON.stringify([path, query])).not.toMatch(/new|bmV3/);
      }
      await eventually(() => expect(proxy.openUpgrades).toBe(1));
      await run("transport.close()");
      await eventually(() => expect(proxy.openUpgrades).toBe(0));
    });

    test("need no token behind a proxy that adds one", async () => {
      const { run, create, proxy, watches } = await setUp();
      proxy.intercept = (request) => void (request.authorization = `Bearer ${cluster.token}`);
      await create("web");
      expect(await run("first(manors(connect({ token: undefined })).watch(cached))")).toBe("ADDED web");
      expect([watches(), proxy.requests[0]!.protocols]).toEqual([["socket 101"], []]);
    });

    test("use fetch where a WebSocket would lose a header", async () => {
      const { run, create, watches, areWatching } = await setUp();
      await create("web");
      const outcomes = await run(`Promise.all([
        { impersonate: { user: "nobody" } },
        { headers: { "impersonate-user": "nobody" } },
        { onRequest: (request) => request.setHeader("impersonate-user", "nobody") },
        { fetch: (url, init) => fetch(url, { ...init, headers: { authorization: "Bearer nobody-token" } }) },
      ].map((options) => first(manors(connect(options)).watch(cached))))`);
      expect(outcomes).toEqual(Array(4).fill("ApiError 403"));
      await run(`factory = new kgen.SharedInformerFactory({ transport: connect() }, { namespace });
        informers.push(factory.metadataInformerFor(Manor)); factory.start()`);
      await areWatching();
      expect(watches()).toEqual([...Array(4).fill("fetch 403"), "fetch 200"]);
    });

    test("tell why a handshake failed, and go on using WebSockets", async () => {
      const { run, create, watches } = await setUp();
      await create("web");
      await run("transport = connect(); 0");
      const watch = (token: string, kind = "Manor", options = "cached") =>
        run(`token = "${token}"; first(kgen.clientFor(transport, ${kind}, namespace).watch(${options}))`);
      expect(await watch("revoked")).toBe("ApiError 401");
      expect(await watch("nobody-token")).toBe("ApiError 403");
      expect(await watch(cluster.token, `{ ...Manor, plural: "none" }`)).toBe("ApiError 404");
      expect(await watch(cluster.token, "Manor", `{ resourceVersion: "1" }`)).toBe("ApiError 410");
      expect(await watch(cluster.token)).toBe("ADDED web");
      expect(watches().at(-1)).toBe("socket 101");
    });

    // Earlier releases do not compress them, and come with an etcd that cannot stream them from the watch cache.
    test.runIf(kubernetesMinor >= 37)("with initial events go on after them, also over fetch", async () => {
      const { run, create, holds, watches } = await setUp();
      await create("a");
      await run(`types = [[], []];
        [connect(), ${FETCHING}].forEach(async (transport, index) => {
          const options = { sendInitialEvents: true, allowWatchBookmarks: true };
          for await (const { type } of manors(transport).watch(options)) types[index].push(type);
        })`);
      const initial = ["ADDED", "BOOKMARK"];
      await holds("types", [initial, initial]);
      await create("b");
      await holds("types.map((list) => list.filter((type) => type === 'ADDED').length)", [2, 2]);
      expect(watches().sort()).toEqual(["fetch 200", "socket 101"]);
    });

    test.for(["pass", "refuse", "hang"] as const)(
      "of thirty informers stay live and leave room, where a proxy's way with upgrades is to %s",
      async (upgrades) => {
        const { run, create, proxy, converges, areWatching, watches } = await setUp();
        proxy.upgrades = upgrades;
        await run(`transports = [connect(), connect()];
          Promise.all(Array.from({ length: 30 }, (_, index) => inform(transports[index % 2])))`);
        if (upgrades === "hang") await run("elapse(3000)");
        await create("web");
        await converges();
        await areWatching();
        expect(await run("manors().get('web')")).toMatchObject({ metadata: { name: "web" } });
        expect(await run(`[errors, new Set(${LISTS}).size, ${LISTS}[0]]`)).toEqual([[], 1, 1]);
        if (upgrades === "pass") expect(watches().filter((watch) => watch.startsWith("fetch"))).toEqual([]);
        await run("errors = []; Promise.all(informers.map((informer) => informer.stop()))");
        await eventually(() => expect(proxy.openUpgrades).toBe(0));
      },
    );

    test("over fetch leave room in two tabs, whose informers take turns", async () => {
      const { run, create, converges, areWatching, openTab } = await setUp();
      await run(overFetch(4));
      await areWatching();
      const tab = await openTab();
      await tab.run(overFetch(3));
      await create("web");
      await converges();
      await tab.converges();
      expect(await tab.run("manors().get('web')")).toMatchObject({ metadata: { name: "web" } });
    });

    test("over fetch take turns without Web Locks, as on plain HTTP, and give way to a client's", async () => {
      const { run, create, converges } = await setUp();
      await run(`Object.defineProperty(navigator, "locks", { value: undefined }); ${overFetch(6)}`);
      await create("web");
      await converges();
      expect(await run(`first(manors(${FETCHING}).watch(cached))`)).toBe("ADDED web");
    });

    test("of clients hold four connections at most, and return to WebSockets later", async () => {
      const { run, create, proxy, watches } = await setUp();
      proxy.upgrades = "refuse";
      await run(`transport = connect();
        results = Promise.all(Array.from({ length: 8 }, (_, index) => first(manors(index % 2 ? transport : connect()).watch(cached)))); 0`);
      const fetches = () => watches().filter((watch) => watch === "fetch 200").length;
      await eventually(() => expect(fetches()).toBe(4));
      expect(await run("manors().list()")).toMatchObject({ items: [] });
      expect(await run(`manors(${FETCHING}).watch({ timeoutMs: 1 }).next().catch(String)`)).toContain(
        "timed out after 1 ms waiting for a connection: without WebSockets, watches get four",
      );
      expect(fetches()).toBe(4);
      await create("web");
      expect(await run("results")).toEqual(Array(8).fill("ADDED web"));
      proxy.upgrades = "pass";
      await run("first(manors(transport).watch(cached))");
      await run("elapse(30_000); first(manors(transport).watch(cached))");
      expect(watches().slice(-2)).toEqual(["fetch 200", "socket 101"]);
    });

    describe("of informers, on a WebSocket and on fetch,", () => {
      async function watching(start = both()) {
        const world = await setUp();
        const { manors, create } = world;
        for (const name of ["kept", "changed", "deleted"]) await create(name);
        await world.run(start);
        await world.areWatching();
        const write = async () => {
          await manors.patch("changed", { merge: { spec: { size: 2 } } });
          await manors.delete("deleted");
          await create("added");
        };
        return { ...world, write };
      }

      test.for(["connect()", FETCHING])(
        "lose nothing to a reset in mid-event, with %s",
        async (transport) => {
          const { proxy, write, converges, run } = await watching(`inform(${transport})`);
          proxy.resetInMidEvent();
          await write();
          await converges();
          expect(await run(`[errors, ${LISTS}]`)).toEqual([["NetworkError ERR_NETWORK"], [1]]);
        },
      );

      test("are ended by the server without an error or a relist", async () => {
        const { run, holds } = await watching(both("{ silenceTimeoutMs: 2000 }"));
        await holds("informers.every((informer) => informer.stats().watches > 1)", true);
        expect(await run(`[errors, ${LISTS}]`)).toEqual([[], [1, 1]]);
      });

      test("get past a black hole that took the idle connections too", async () => {
        const { proxy, write, converges, run } = await watching();
        await run("Promise.all([1, 2, 3, 4, 5].map((limit) => manors().list({ limit })))");
        proxy.blackHole();
        await write();
        await run("elapse(25_000)");
        await converges();
        expect(await run(`[[...new Set(errors)], ${LISTS}]`)).toEqual([["NetworkError ETIMEDOUT"], [1, 1]]);
      });

      test.for(["connect()", FETCHING])(
        "of Events stay open while idle, and notice a lost route, with %s",
        async (transport) => {
          const kind = `{ ...Manor, group: "", apiVersion: "v1", kind: "Event", plural: "events" }`;
          const { proxy, run, holds } = await watching(
            `inform(${transport}, { silenceTimeoutMs: 100_000 }, ${kind})`,
          );
          for (let probes = 0; probes < 2; probes++) {
            await run("elapse(70_000)");
            // Each answer starts the wait for the next probe.
            await holds("isWaiting(70_000)", true);
          }
          expect(await run("[errors, informers[0].stats().watches]")).toEqual([[], 1]);
          proxy.blackHole();
          await run("elapse(100_000)");
          await holds("[errors[0], informers[0].stats().watches]", ["NetworkError ETIMEDOUT", 2]);
        },
      );

      test("go on beside handlers that throw or never return", async () => {
        const { write, converges, run, holds } = await watching("inform(connect(), { slowHandlerMs: 100 })");
        await run(`informers[0].addEventHandler({ onAdd: () => new Promise(() => {}) });
          void informers[0].addEventHandler({ onUpdate: () => Promise.reject(new RangeError()) })`);
        await write();
        await converges();
        await holds("errors.toSorted()", ["Error undefined", "RangeError undefined"]);
      });

      test.for([10, 0])("wait as long as a 429 asks, with maxRetries %i", async (maxRetries) => {
        const { proxy, write, converges, run, holds } = await watching(
          `inform(connect({ maxRetries: ${maxRetries} }))`,
        );
        const first = proxy.requests.length;
        // The handshake, and the fetch that asks why it failed.
        proxy.intercept = () =>
          proxy.requests.length <= first + 2 ? { status: 429, headers: { "retry-after": "20" } } : undefined;
        proxy.reset();
        await write();
        await holds("isWaiting(20_000)", true);
        expect(proxy.requests.slice(first).map(({ status }) => status)).toEqual([429, 429]);
        await run("elapse(20_000)");
        await converges();
      });

      test("take a new token after a 401", async () => {
        const { proxy, write, converges, run, watches } = await watching();
        await run(`token = "revoked"`);
        await proxy.whileDown(write);
        await eventually(() => expect(watches()).toContain("socket 401"));
        await run(`token = "${users[0]!.token}"`);
        await converges();
      });

      test("follow a restarted server, list again after its 410, and are back on a WebSocket", async () => {
        const { proxy, write, converges, run, areWatching } = await watching();
        await proxy.whileDown(async () => {
          await write();
          await cluster.compact();
          await cluster.restartApiServer();
        });
        await converges();
        await areWatching();
        expect(await run(LISTS)).toEqual([2, 2]);
        // If the server came back between a handshake and its fetch, WebSockets rest for 30 s.
        await run("elapse(30_000)");
        proxy.reset();
        await eventually(() => expect(proxy.openUpgrades).toBe(1));
        await areWatching();
      });
    });
  });
});
