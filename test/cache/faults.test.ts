import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isTimeout } from "kgen/runtime";
import { expect, test } from "vitest";
import { systemClock } from "../../src/runtime/clock.js";
import { describeWithCluster } from "../support/cluster.js";
import { sampleCrds, scratch } from "../support/generate.js";
import { ManualClock } from "../support/manual-clock.js";
import { Manor } from "./harness.js";
import { eventually, throughProxy, watching } from "./real-server.js";

const WRITTEN = ["update changed", "delete deleted", "add added"];
const users = ["old", "new"].map((name) => ({ name, token: `${name}-token`, groups: ["system:masters"] }));

for (const watchCache of [true, false]) {
  describeWithCluster(`with watchCache ${watchCache}`, { crds: sampleCrds, watchCache, users }, (cluster) => {
    test("a reset in mid-event loses nothing and needs no relist", async () => {
      const { proxy, write, converges, events, informer, errors } = await watching(cluster);
      proxy.resetInMidEvent();
      await write();
      await converges();
      expect(events()).toEqual(WRITTEN);
      expect(errors).toMatchObject([{ code: "ECONNRESET" }]);
      expect(informer.stats().lists).toBe(1);
    });

    test("a black hole is noticed within 30 s, though an idle connection is dead too", async () => {
      const clock = new ManualClock();
      const { proxy, transport, write, converges, events, informer, errors } = await watching(cluster, {
        clock,
      });
      await transport.request({ method: "GET", path: "/version" });
      proxy.blackHole();
      await write();
      await clock.advance(24_000);
      expect(events()).toEqual([]);
      await clock.advance(1000);
      await eventually(() => expect(errors.length + informer.stats().watches).toBeGreaterThan(1));
      await clock.advance(500);
      await converges();
      expect(events()).toEqual(WRITTEN);
      expect(errors.filter((error) => !isTimeout(error))).toEqual([]);
      expect(informer.stats().lists).toBe(1);
    });

    test("the server itself ends a healthy idle watch, so there is no error and no relist", async () => {
      // Watches last a second or two, but the client waits ten times as long, in case the machine is busy.
      const clock = {
        ...systemClock,
        after: (ms: number, call: () => void) => systemClock.after(ms * 10, call),
      };
      const options = { clock, silenceTimeoutMs: 2000, streamingLists: false };
      const { informer, errors, events } = await watching(cluster, options);
      await eventually(() => expect(informer.stats().watches).toBeGreaterThanOrEqual(3));
      expect({ errors, events: events(), lists: informer.stats().lists }).toEqual({
        errors: [],
        events: [],
        lists: 1,
      });
    });

    test.runIf(!watchCache)("watches that get no bookmark live longer and longer", async () => {
      const clock = { ...systemClock, after: () => () => {} };
      const { proxy } = await watching(cluster, { clock, silenceTimeoutMs: 2000, streamingLists: false });
      const timeouts = () => proxy.requests.flatMap(({ query }) => query["timeoutSeconds"] ?? []);
      await eventually(() => expect(timeouts().slice(0, 3)).toEqual(["1", "2", "4"]));
    });

    test.runIf(watchCache)("an idle watch of Events stays open, and a lost route is noticed", async () => {
      const clock = new ManualClock();
      const { proxy, factory, errors } = await throughProxy(cluster, { clock, streamingLists: false });
      const informer = factory.informerFor({
        ...Manor,
        group: "",
        apiVersion: "v1",
        kind: "Event",
        plural: "events",
      });
      await factory.start();
      await eventually(() => expect(informer.stats().watching).toBe(true));
      for (let probes = 0; probes < 5; probes++) {
        await clock.advance(17_500);
        // Each answer starts the wait for the next probe.
        await eventually(() => expect(clock.pending).toContain(17_500));
      }
      expect(proxy.requests.filter(({ path }) => path === "/version").length).toBeGreaterThanOrEqual(5);
      expect({ watches: informer.stats().watches, errors }).toEqual({ watches: 1, errors: [] });
      proxy.blackHole();
      await clock.advance(25_000);
      await eventually(() => expect(errors.map(isTimeout)).toEqual([true]));
    });

    test.for([10, 0])("Retry-After is honoured, with maxRetries %i in the transport", async (maxRetries) => {
      const { proxy, write, converges } = await watching(cluster, {}, { token: cluster.token, maxRetries });
      const first = proxy.requests.length;
      proxy.intercept = () =>
        proxy.requests.length === first + 1 ? { status: 429, headers: { "retry-after": "2" } } : undefined;
      await proxy.whileDown(write);
      await converges();
      const [refused, next] = proxy.requests.slice(first);
      expect(refused?.status).toBe(429);
      expect(next!.at - refused!.at).toBeGreaterThan(1990);
    });

    test("a rotated token file is reread at the first 401", async () => {
      const tokenFile = join(scratch({ token: "old-token" }), "token");
      const { proxy, write, converges } = await watching(cluster, {}, { tokenFile });
      const first = proxy.requests.length;
      proxy.intercept = (request) => {
        if (request.authorization === "Bearer old-token") request.authorization = "Bearer revoked";
      };
      writeFileSync(tokenFile, "new-token\n");
      await proxy.whileDown(write);
      await converges();
      expect(proxy.requests.slice(first, first + 2)).toMatchObject([
        { status: 401 },
        { status: 200, authorization: "Bearer new-token" },
      ]);
    });

    test("handlers that throw or never return are reported, and the others carry on", async () => {
      const { informer, write, converges, errors } = await watching(cluster, { slowHandlerMs: 100 });
      informer.addEventHandler({ onAdd: () => new Promise(() => {}) });
      informer.addEventHandler({
        onUpdate() {
          throw new Error("thrown");
        },
      });
      await write();
      await converges();
      const reports = [expect.stringContaining("has not finished this add"), "thrown"];
      await eventually(() => expect(errors.map(({ message }): string => message).sort()).toEqual(reports));
    });

    test("a 410 leads to a relist, which delivers the deletes in the gap", async () => {
      const { proxy, write, converges, events, informer } = await watching(cluster);
      await proxy.whileDown(async () => {
        await write();
        await cluster.compact();
        if (watchCache) await cluster.restartApiServer();
      });
      await converges();
      expect(events().sort()).toEqual(["add added", "delete deleted finalStateUnknown", "update changed"]);
      expect(informer.stats().lists).toBe(2);
    });

    test("a killed and restarted server is followed again", async () => {
      const { write, converges, errors } = await watching(cluster);
      await cluster.restartApiServer();
      await write();
      await converges();
      expect(errors).not.toEqual([]);
    });
  });
}
