import { isDeepStrictEqual } from "node:util";
import { Random } from "../../support/random.js";
import { isApiError } from "../../../src/runtime/rest/errors.js";
import { parseJson, stringifyJson } from "../../../src/core/json.js";
import { readLineBatches } from "../../../src/runtime/rest/lines.js";
import type { ApiRequest, Transport } from "../../../src/runtime/rest/transport.js";
import { FakeServer, type FakeServerOptions } from "../../../src/testing/index.js";
import { type Answer, FollowingClock, isAccident } from "./accidents.js";
import { type Memory, randomStep, type Scene } from "./steps.js";
import type { Subject } from "./subjects.js";
import { kubernetes } from "../../support/cluster.js";

const TIMES = ["creationTimestamp", "deletionTimestamp"];
/** Chosen by the server. Each value is replaced by the order in which it first appeared. */
const OPAQUE = ["resourceVersion", "uid", "clusterIP", "nodePort"];

/** One server's side of a run. */
class Side {
  readonly memory: Memory = { seen: new Map() };
  /** The last answer as it came, or its Status. */
  lastBody: any;
  readonly #transport: Transport;
  readonly #aliases = new Map<string, number>();

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** The answer, without what two correct servers may disagree on. */
  async send(request: ApiRequest): Promise<Answer> {
    try {
      const { status, body, headers } = await this.#transport.request(request);
      this.lastBody = body;
      this.#remember(request, body);
      const unknownFields = headers["warning"]?.match(/unknown field \\".*?\\"/g)?.sort();
      return {
        code: status,
        body: this.#normalize(body, request.query?.["dryRun"] !== undefined),
        unknownFields,
      };
    } catch (error) {
      if (!isApiError(error)) throw error;
      this.lastBody = error.status;
      const causes = error.status.details?.causes ?? [];
      // Go's validation of built-in kinds names fields in ways of its own.
      const isExact = request.path.includes("example.com") || error.code === 409;
      const fields = causes.map(({ reason, field = "" }) => `${reason} ${field.replace(/^\./, "")}`);
      return {
        code: error.code,
        reason: error.reason,
        causes: isExact ? [...new Set(fields)].sort() : undefined,
        message: error.message,
      };
    }
  }

  /** Opens a watch. The result reads it as far as the object called `last`. */
  async watch(path: string, labelSelector: string, last: string): Promise<() => Promise<unknown[]>> {
    const { body: list } = await this.#transport.request({ method: "GET", path, query: { limit: 1 } });
    const query = { watch: true, labelSelector, resourceVersion: (list as any).metadata.resourceVersion };
    // Opened only afterwards, so that this also tests the replay of history.
    return async () => {
      const events: unknown[] = [];
      const { body } = await this.#transport.stream({ method: "GET", path, query });
      for await (const lines of readLineBatches(body)) {
        for (const event of lines.map(parseJson) as any[]) {
          if (event.object.metadata?.name === last) return events;
          events.push(this.#normalize(event, false));
        }
      }
      throw new Error(`the watch ended early, after ${stringifyJson(events.at(-1))}`);
    };
  }

  #remember({ method, query }: ApiRequest, body: any): void {
    if (body.items && method === "GET") this.memory.continueToken = body.metadata.continue || undefined;
    if (!body.metadata?.uid || body.kind === "Scale" || query?.["dryRun"]) return;
    this.memory.seen.set(body.metadata.name, [...(this.memory.seen.get(body.metadata.name) ?? []), body]);
  }

  #normalize(body: unknown, isDryRun: boolean): unknown {
    // The digits of large integers go into strings, where they can be compared.
    const plain = JSON.parse(stringifyJson(body).replace(/:(\d{16,})/g, ':"$1"'));
    const visit = (value: any, key: string): unknown => {
      if (TIMES.includes(key) && value) return "time";
      if (key === "continue") return value === "" ? "" : "token";
      if (key === "clusterIPs") return value.length;
      if (key === "nodePort" || key === "clusterIP") return "allocated";
      if (OPAQUE.includes(key) && !/^u\d$/.test(value))
        return isDryRun ? "any" : this.#alias(`${key} ${value}`);
      if (key === "managedFields") return value.map(({ time: _time, ...entry }: any) => entry).sort(byOwner);
      if (Array.isArray(value)) return value.map((item) => visit(item, ""));
      if (typeof value !== "object" || value === null) return value;
      // The answer to an apply that removes the last finalizer is never stored, and keeps the apply's nulls.
      if (key === "metadata")
        for (const name of Object.keys(value)) if (value[name] === null) delete value[name];
      // Other writers move a real server's revision on.
      if (value.items) delete value.metadata.resourceVersion;
      return Object.fromEntries(
        Object.keys(value)
          .sort()
          .map((name) => [name, visit(value[name], name)]),
      );
    };
    return visit(plain, "");
  }

  #alias(text: string): number {
    if (!this.#aliases.has(text)) this.#aliases.set(text, this.#aliases.size);
    return this.#aliases.get(text)!;
  }
}

function byOwner(a: any, b: any): number {
  const rank = (entry: any) => `${entry.manager} ${entry.operation} ${entry.subresource}`;
  return rank(a) < rank(b) ? -1 : 1;
}

export interface Outcome {
  codes: number[];
  events: number;
  /** The first disagreement, if there was one. */
  difference?: { at: string; real: unknown; fake: unknown; before?: unknown };
}

let runs = 0;

/** Sends one seed's operations to both servers, and compares every answer and then every watch event. */
export async function compare(
  real: Transport,
  options: FakeServerOptions,
  subject: Subject,
  seed: number,
  steps: number,
): Promise<Outcome> {
  const run = `run${process.pid}x${runs++}`;
  const sceneOf = (version: Subject): Scene => {
    const root = version.apiVersion === "v1" ? "/api/v1" : `/apis/${version.apiVersion}`;
    const path = `${root}${version.clusterScoped ? "" : `/namespaces/${run}`}/${version.plural}`;
    return { subject: version, run, path };
  };
  const scene = sceneOf(subject);
  const clock = new FollowingClock();
  const sides = [
    new Side(real),
    new Side(new FakeServer({ kubernetes, ...options, clock }).transport),
  ] as const;
  const onBoth = <T>(act: (side: Side) => Promise<T>) => Promise.all(sides.map(act));
  await onBoth((side) =>
    side.send({ method: "POST", path: "/api/v1/namespaces", body: { metadata: { name: run } } }),
  );
  const selectors = [`run=${run}`, `run=${run},a=x`];
  const watches = await onBoth((side) =>
    Promise.all(selectors.map((selector) => side.watch(scene.path, selector, `${run}-end`))),
  );

  const random = new Random(seed);
  const outcome: Outcome = { codes: [], events: 0 };
  let previous = "";
  for (let index = 0; index < steps; index++) {
    const { otherVersion } = subject;
    const step = randomStep(random, otherVersion && random.chance(0.5) ? sceneOf(otherVersion) : scene);
    const request = step(sides[0].memory);
    const before = sides[0].memory.seen.get(/run\w+-\w/.exec(request.path)?.[0] ?? "")?.at(-1);
    const sentAt = Date.now();
    const fromReal = await sides[0].send(request);
    outcome.codes.push(fromReal.code);
    if (isAccident(request, fromReal, before)) continue;
    clock.follow(sentAt, sides[0].lastBody);
    const fromFake = await sides[1].send(step(sides[1].memory));
    if (!isDeepStrictEqual({ ...fromReal, message: "" }, { ...fromFake, message: "" })) {
      const at = `${subject.kind}, seed ${seed}, step ${index}: ${stringifyJson(request)}, after ${previous}`;
      return { ...outcome, difference: { at, real: fromReal, fake: fromFake, before } };
    }
    if (fromReal.code < 300 && request.method !== "GET") previous = stringifyJson(request);
  }

  const { apiVersion, kind } = subject;
  const metadata = { name: `${run}-end`, labels: { run, a: "x" } };
  for (let created = false; !created;) {
    const body = { apiVersion, kind, metadata, ...subject.body(random) };
    created =
      (await onBoth((side) => side.send({ method: "POST", path: scene.path, body })))[0]!.code === 201;
  }
  for (const [index, selector] of selectors.entries()) {
    const [fromReal, fromFake] = await Promise.all(watches.map((readers) => readers[index]!()));
    outcome.events += fromReal!.length;
    if (isDeepStrictEqual(fromReal, fromFake)) continue;
    return {
      ...outcome,
      difference: { at: `${kind}, seed ${seed}, watch of ${selector}`, real: fromReal, fake: fromFake },
    };
  }
  return outcome;
}
