import { jsonLogger, Manager, type ManagerOptions } from "kgen/controller";
import { clientFor, type KindDescriptor, type Transport } from "kgen/runtime";
import { FakeServer } from "kgen/testing";
import { onTestFinished, vi } from "vitest";
import { Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { Service } from "../../generated-samples/operator/gen/core/v1/index.js";
import { schemas } from "../../generated-samples/crd/gen/schemas.js";
import { ManualClock, settle } from "../support/manual-clock.js";

/** No sample generates these kinds. */
function coreKind(kind: string, scope: "Namespaced" | "Cluster"): KindDescriptor<any> {
  const singular = kind.toLowerCase();
  const names = { kind, singular, plural: `${singular}s`, listKind: `${kind}List` };
  return { ...Service, ...names, scope, subresources: { status: false } };
}

export const Secret = coreKind("Secret", "Namespaced");
export const ConfigMap = coreKind("ConfigMap", "Namespaced");
export const Namespace = coreKind("Namespace", "Cluster");

/** A kind whose CRD a test installs and removes. */
export function siloKind(direct: Transport, group: string) {
  const names = { kind: "Silo", plural: "silos", singular: "silo", listKind: "SiloList" };
  const Silo: KindDescriptor<any> = {
    ...Manor,
    ...names,
    group,
    apiVersion: `${group}/v1`,
    subresources: {},
  };
  const path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
  const version = {
    name: "v1",
    served: true,
    storage: true,
    schema: { openAPIV3Schema: { type: "object" } },
  };
  const body = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `silos.${group}` },
    spec: { group, names, scope: "Namespaced", versions: [version] },
  };
  return {
    Silo,
    install: () => direct.request({ method: "POST", path, body }),
    remove: () => direct.request({ method: "DELETE", path: `${path}/silos.${group}` }),
  };
}

/** Waits for an assertion to hold. */
export function eventually<T>(check: () => T | Promise<T>, interval = 5): Promise<T> {
  return vi.waitFor(check, { timeout: 60_000, interval });
}

/** The fake answers within a few turns of the event loop, so after these it has nothing more to say. */
export async function quiesce(): Promise<void> {
  for (let turn = 0; turn < 30; turn++) await settle();
}

export function setUp() {
  const clock = new ManualClock();
  const server = new FakeServer({ schemas, clock });
  const manors = clientFor(server.transport, Manor, "default");
  const logs: Record<string, any>[] = [];
  const logger = jsonLogger({ write: (line) => logs.push(JSON.parse(line)) });
  const newManager = (options: Partial<ManagerOptions> = {}) => {
    const manager = new Manager(server.connect(), { name: "test", clock, logger, ...options });
    onTestFinished(async () => {
      const stopped = manager.stop().catch(() => {});
      await quiesce();
      await clock.advance(60_000);
      await stopped;
    });
    return manager;
  };
  /** In steps, so that each timer's requests are answered before the next timer fires. */
  const pass = async (ms: number) => {
    const end = clock.now() + ms;
    await quiesce();
    while ((clock.pending[0] ?? Infinity) <= end - clock.now()) await clock.advanceToNext().then(quiesce);
    await clock.advance(end - clock.now());
  };
  const create = (name: string, metadata = {}) =>
    manors.create({ metadata: { name, ...metadata }, spec: { image: "nginx" } });
  return { clock, server, manors, logs, newManager, pass, create };
}

/** A promise with its resolver. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}
