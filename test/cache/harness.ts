import {
  type EventOptions,
  type Informer,
  type InformerFactoryOptions,
  type KindDescriptor,
  objectKey,
  SharedInformerFactory,
} from "kgen/runtime";
import { expect, onTestFinished, vi } from "vitest";
import { Pacer } from "../../src/runtime/cache/pacer.js";
import { ManualClock, settle } from "../support/manual-clock.js";
import { SimulatedServer } from "./simulated-server.js";

export const Manor: KindDescriptor = {
  apiVersion: "farm.example.com/v1",
  kind: "Manor",
  group: "farm.example.com",
  version: "v1",
  plural: "manors",
  singular: "manor",
  listKind: "ManorList",
  scope: "Namespaced",
  subresources: {},
  shortNames: [],
  categories: [],
  printerColumns: [],
  selectableFields: [],
};

export const Barn: KindDescriptor = { ...Manor, kind: "Barn", plural: "barns", scope: "Cluster" };

/** A factory over a simulated server. Every test that uses one also checks that stopping leaves nothing. */
export function simulate(options: InformerFactoryOptions = {}) {
  // It measures real time, so on a busy machine it would pause at random while the manual clock runs on.
  const pacing = vi.spyOn(Pacer.prototype, "isDue").mockReturnValue(false);
  onTestFinished(() => pacing.mockRestore());
  const clock = new ManualClock();
  const server = new SimulatedServer(clock);
  const errors: { error: any; source: string; key?: string | undefined }[] = [];
  const factory = new SharedInformerFactory(
    { transport: server },
    { clock, onError: (error, { source, key }) => errors.push({ error, source, key }), ...options },
  );
  onTestFinished(async () => {
    await factory.stop();
    expect({ timers: clock.pending, connections: server.connections.size }).toEqual({
      timers: [],
      connections: 0,
    });
  });
  return { clock, server, factory, errors };
}

/** Logs each event as a line such as `add prod/web initial`. */
export function record(informer: Informer<any>, options?: EventOptions): string[] {
  const lines: string[] = [];
  const log = (event: any) => void lines.push(describeEvent(event));
  informer.addEventHandler(
    {
      onAdd: (_, event) => log(event),
      onUpdate: (_old, _, event) => log(event),
      onDelete: (_, event) => log(event),
    },
    options,
  );
  return lines;
}

export function describeEvent(event: any): string {
  const flags = ["initial", "resync", "finalStateUnknown"].filter((flag) => event[flag]);
  return [event.type, objectKey(event.object), ...flags].join(" ");
}

export function keysOf(objects: readonly any[]): string[] {
  return objects.map(objectKey).sort();
}

/** Waits out the turns of the event loop that long runs of work give away. */
export async function quiet(): Promise<void> {
  for (let turn = 0; turn < 20; turn++) await settle();
}

/** Rebuilds a state from events alone, and notes each event that does not follow from the one before. */
export class Replica {
  readonly objects = new Map<string, any>();
  readonly faults: string[] = [];

  apply(event: any) {
    const key = objectKey(event.object);
    const known = this.objects.get(key);
    const follows =
      event.type === "add"
        ? known === undefined
        : known?.metadata.uid === event.object.metadata.uid &&
          (event.type === "delete" || (known === event.old && event.resync === (known === event.object)));
    const goesBack = Number(event.object.metadata.resourceVersion) < Number(known?.metadata.resourceVersion);
    if (!follows || goesBack) this.faults.push(describeEvent(event));
    if (event.type === "delete") this.objects.delete(key);
    else this.objects.set(key, event.object);
  }

  /** `pause` runs before each event, and may return a promise. */
  follow(informer: Informer<any>, options?: EventOptions, pause: () => Promise<void> | void = () => {}) {
    const handle = (event: any) => pause()?.then(() => this.apply(event)) ?? this.apply(event);
    informer.addEventHandler(
      {
        onAdd: (_, event) => handle(event),
        onUpdate: (_old, _, event) => handle(event),
        onDelete: (_, event) => handle(event),
      },
      options,
    );
    return this;
  }
}

export function byKey(objects: Iterable<any>): Record<string, any> {
  return Object.fromEntries(Array.from(objects, (object) => [objectKey(object), object]));
}
