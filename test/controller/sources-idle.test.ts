import { jsonLogger, Manager } from "kgen/controller";
import { ApiError, clientFor } from "kgen/runtime";
import { FakeClock, FakeServer } from "kgen/testing";
import { expect, onTestFinished, test } from "vitest";
import { Manor } from "../../generated-samples/operator/gen/farm.example.com/v1/index.js";
import { schemas } from "../../generated-samples/operator/gen/schemas.js";
import { Secret, siloKind } from "./harness.js";

async function setUp() {
  const clock = new FakeClock();
  const [home, other] = [new FakeServer({ schemas, clock }), new FakeServer({ schemas, clock })];
  const logs: string[] = [];
  const logger = jsonLogger({ level: "warn", write: (line) => logs.push(line) });
  const manager = new Manager(home.transport, { name: "test", clock, logger });
  onTestFinished(() => manager.stop());
  await clientFor(home.transport, Manor, "default").create({
    metadata: { name: "web" },
    spec: { image: "a" },
  });
  return { clock, home, other, logs, manager };
}

test("idle() follows an optional kind as it comes and goes, with objects or none, and nothing is logged", async () => {
  const { clock, home, logs, manager } = await setUp();
  const { Silo, install, remove } = siloKind(home.transport, "example.com");
  let state: unknown;
  manager
    .controller()
    .for(Manor)
    .owns(Silo, { optional: true, metadataOnly: true })
    .reconcile(
      (_, { isInstalled, lister }) => void (state = [isInstalled(Silo), lister(Silo).list().length]),
    );
  await manager.start();
  const after = (change: Promise<unknown>) => change.then(() => manager.idle()).then(() => state);
  expect(await after(clock.advance(20_000))).toEqual([false, 0]);
  expect(await after(install())).toEqual([true, 0]);
  expect(await after(remove())).toEqual([false, 0]);
  const create = () => clientFor(home.transport, Silo, "default").create({ metadata: { name: "a" } });
  expect(await after(install().then(create))).toEqual([true, 1]);
  expect(await after(remove())).toEqual([false, 0]);
  expect(logs).toEqual([]);
});

test("idle() does without another cluster while it is down, and waits for it once it is back", async () => {
  const { other, manager } = await setUp();
  let isDown = true;
  other.intercept({ resource: "secrets" }, (_, next) =>
    isDown ? Promise.reject(new ApiError({ code: 503, reason: "ServiceUnavailable" } as never)) : next(),
  );
  let state: unknown;
  manager
    .controller()
    .for(Manor)
    .watches(Secret, (_, manors) => manors.list(), { transport: other.transport, metadataOnly: true })
    .reconcile(
      (_, { hasSynced, lister }) => void (state = hasSynced(Secret) && lister(Secret).list().length),
    );
  await manager.start();
  await manager.idle();
  expect(state).toBe(false);
  isDown = false;
  await manager.idle();
  expect(state).toBe(0);
  await clientFor(other.transport, Secret, "default").create({ metadata: { name: "a" } });
  await manager.idle();
  expect(state).toBe(1);
});

test("idle() does without another cluster that never answers", async () => {
  const { other, manager } = await setUp();
  let calls = 0;
  manager
    .controller()
    .for(Manor)
    .watches(Secret, (_, manors) => manors.list(), { transport: other.transport })
    .reconcile(() => void (calls += 1));
  await manager.start();
  await manager.idle();
  other.intercept(() => new Promise(() => {}));
  other.dropWatches();
  await manager.idle({ timeoutMs: 4000 });
  expect(calls).toBe(1);
});
