import { type Handlers, handlersOf, type WebhookRegistry } from "../../controller/index.js";
import { type KindDescriptor, type KubernetesObject, stringifyJson } from "../../core/index.js";
import type { KindSchema } from "../../schema/index.js";
import { type Loss, lossOf } from "./round-trip.js";
import type { Specimens } from "./specimens.js";

export interface CheckConversionOptions {
  /** The generated `schemas`. They must cover the hub and every spoke. */
  schemas: readonly KindSchema[];
  /** The same seed gives the same objects. Default: 1. */
  seed?: number | undefined;
  /** How many objects to make of each version. Default: 100. */
  runs?: number | undefined;
  /** Edits each object first: to meet a rule that chance would not, or to drop what may be lost. */
  adjust?: ((object: KubernetesObject) => unknown) | undefined;
}

export interface ConversionReport {
  /** How many times an object went to another version and back. */
  readonly roundTrips: number;
  /** Fields for which no valid value was found, such as `farm.example.com/v1/Manor spec.serial`. */
  readonly untested: readonly string[];
}

/** What `checkConversion` rejects with when an object does not come back whole. */
export class ConversionLossError extends Error {
  override name = "ConversionLossError";
  /** The smallest object that was found to lose something. */
  readonly object: KubernetesObject;
  /** The apiVersion that it went to. */
  readonly via: string;
  /** The field that was lost or changed. Empty if a converter threw. */
  readonly path: string;

  constructor(message: string, details: { object: KubernetesObject; via: string; path: string }) {
    super(message);
    this.object = details.object;
    this.via = details.via;
    this.path = details.path;
  }
}

interface Counterexample {
  readonly object: KubernetesObject;
  readonly home: KindDescriptor;
  readonly away: KindDescriptor;
  readonly loss: Loss;
}

/** Shrinking finds a local minimum, so a few counterexamples of each pair of versions are shrunk. */
const MOST_SHRUNK = 5;
const ATTEMPTS_PER_OBJECT = 200;

/**
 * Makes random objects of every version from its schema, and converts each to every other version and back, with
 * the server's pruning and defaulting. Rejects with the smallest object that loses a field.
 *
 * @example
 * await checkConversion(manager, { schemas });
 */
export async function checkConversion(
  source: WebhookRegistry,
  options: CheckConversionOptions,
): Promise<ConversionReport> {
  const handlers = handlersOf(source);
  const { schemas, seed = 1, runs = 100, adjust } = options;
  if (!Number.isInteger(runs) || runs < 1)
    throw new RangeError(`runs must be a positive integer, not ${runs}`);
  if (!Number.isInteger(seed)) throw new RangeError(`seed must be an integer, not ${seed}`);
  const kinds = handlers.conversions.filter(({ spokes }) => spokes.length > 0);
  if (kinds.length === 0) throw new Error("there is nothing to check: call conversion(Hub).spoke(...) first");
  const { Specimens } = await import("./specimens.js");

  const report = { roundTrips: 0, untested: [] as string[] };
  const found: Counterexample[] = [];
  for (const { hub, spokes } of kinds) {
    const versions = [hub, ...spokes].map((kind) => schemaOf(kind, schemas));
    for (const home of versions) {
      const specimens = new Specimens(home, seed, adjust);
      const objects = Array.from({ length: runs }, () => nextValid(specimens));
      report.untested.push(...specimens.untested.map((path) => `${nameOf(home.descriptor)} ${path}`));
      for (const away of versions.filter((other) => other !== home)) {
        found.push(...(await counterexamplesAmong(objects, handlers, specimens, away)));
        report.roundTrips += objects.length;
      }
    }
  }
  const [smallest] = found.sort((one, other) => sizeOf(one.object) - sizeOf(other.object));
  if (smallest !== undefined) throw errorOf(smallest, seed);
  return report;
}

function schemaOf(kind: KindDescriptor, schemas: readonly KindSchema[] | undefined): KindSchema {
  const schema = schemas?.find(({ descriptor }) => nameOf(descriptor) === nameOf(kind));
  if (schema === undefined)
    throw new Error(`schemas has none for ${nameOf(kind)}; pass those of gen/schemas`);
  return schema;
}

function nameOf({ apiVersion, kind }: KindDescriptor): string {
  return `${apiVersion}/${kind}`;
}

function nextValid(specimens: Specimens): KubernetesObject {
  for (let attempt = 0; attempt < ATTEMPTS_PER_OBJECT; attempt++) {
    const object = specimens.next();
    if (object !== undefined) return object;
  }
  const { path, message } = specimens.lastFault ?? {};
  throw new Error(
    `cannot make a valid ${nameOf(specimens.schema.descriptor)} at random (${path}: ${message}); the adjust option can mend that`,
  );
}

async function counterexamplesAmong(
  objects: readonly KubernetesObject[],
  handlers: Handlers,
  specimens: Specimens,
  away: KindSchema,
): Promise<Counterexample[]> {
  const { shrink } = await import("./shrink.js");
  const home = specimens.schema;
  const found: Counterexample[] = [];
  for (const candidate of objects) {
    const first = await lossOf(handlers, candidate, home, away);
    if (first === undefined) continue;
    let smallest = { object: candidate, loss: first };
    await shrink(candidate, async (smaller) => {
      const object = specimens.admit(smaller);
      const loss = object && (await lossOf(handlers, object, home, away));
      if (object && loss) smallest = { object, loss };
      return loss !== undefined;
    });
    found.push({ ...smallest, home: home.descriptor, away: away.descriptor });
    if (found.length === MOST_SHRUNK) break;
  }
  return found;
}

function sizeOf(object: object): number {
  return stringifyJson(object).length;
}

function errorOf({ object, home, away, loss }: Counterexample, seed: number): ConversionLossError {
  const message =
    `${home.kind} does not survive ${home.version} → ${away.version} → ${home.version}: ${loss.description}\n` +
    `The smallest object that shows it (seed ${seed}):\n${stringifyJson(object)}`;
  return new ConversionLossError(message, { object, via: away.apiVersion, path: loss.path });
}
