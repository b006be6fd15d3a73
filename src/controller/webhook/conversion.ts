import {
  deepCopy,
  isEqual,
  isObject,
  type JsonObject,
  type KindDescriptor,
  type KubernetesObject,
  parseApiVersion,
  parseJson,
  stringifyJson,
} from "../../core/index.js";
import { messageOf } from "../../runtime/index.js";
import { holdsLargeInteger, withBigInts } from "./large-integers.js";
import type { ConversionContext } from "./types.js";
import { isAbsenceError, withZeroValues } from "./zero-values.js";

type ConvertFields = (object: KubernetesObject, context: ConversionContext) => unknown;

export interface Converters {
  readonly toHub: ConvertFields;
  readonly fromHub: ConvertFields;
}

/** The versions of one kind, and the ways between them. */
export class Conversion {
  readonly hub: KindDescriptor;
  readonly #spokes = new Map<string, Converters & { kind: KindDescriptor }>();

  constructor(hub: KindDescriptor) {
    this.hub = hub;
  }

  get spokes(): KindDescriptor[] {
    return Array.from(this.#spokes.values(), ({ kind }) => kind);
  }

  addSpoke(kind: KindDescriptor, converters: Converters): void {
    const { hub } = this;
    const name = `${kind.apiVersion} ${kind.kind}`;
    if (kind.group !== hub.group || kind.kind !== hub.kind || kind.version === hub.version) {
      throw new TypeError(
        `a spoke of ${hub.apiVersion} ${hub.kind} is another version of it, unlike ${name}`,
      );
    }
    if (this.#spokes.has(kind.apiVersion)) throw new Error(`${name} is a spoke already`);
    if (typeof converters?.toHub !== "function" || typeof converters.fromHub !== "function") {
      throw new TypeError(`the spoke ${name} needs both toHub and fromHub`);
    }
    this.#spokes.set(kind.apiVersion, { toHub: converters.toHub, fromHub: converters.fromHub, kind });
  }

  /** The result may share parts with `object`. A failure names the object and the versions. */
  async convert(
    object: KubernetesObject,
    apiVersion: string,
    context: ConversionContext,
  ): Promise<KubernetesObject> {
    if (object.apiVersion === apiVersion) return object;
    try {
      const [from, to] = [this.#spokeAt(object.apiVersion), this.#spokeAt(apiVersion)];
      const hub = from ? await step(object, from.toHub, this.hub.apiVersion, context) : object;
      return to ? await step(hub, to.fromHub, apiVersion, context) : hub;
    } catch (cause) {
      const { namespace, name = "" } = object.metadata ?? {};
      const subject = `${object.kind} ${JSON.stringify(namespace ? `${namespace}/${name}` : name)}`;
      const [from, to] = [object.apiVersion, apiVersion].map((text) => parseApiVersion(text).version);
      throw new Error(`cannot convert ${subject} from ${from} to ${to}: ${messageOf(cause)}`, { cause });
    }
  }

  /** Undefined for the hub. */
  #spokeAt(apiVersion: string): Converters | undefined {
    const spoke = this.#spokes.get(apiVersion);
    if (spoke !== undefined || apiVersion === this.hub.apiVersion) return spoke;
    throw new Error(`${apiVersion} is neither the hub nor a spoke; add it with conversion(Hub).spoke()`);
  }
}

async function step(
  object: KubernetesObject,
  convert: ConvertFields,
  apiVersion: string,
  context: ConversionContext,
): Promise<KubernetesObject> {
  const metadata = object.metadata ?? {};
  const fields = await fieldsOf({ ...object, metadata: deepCopy(metadata) }, (input) =>
    convert(input, context),
  );
  if (!isObject(fields))
    throw new TypeError("a converter returns the other version's fields, such as { spec }");
  const header = {
    apiVersion,
    kind: object.kind,
    metadata: metadataOf(metadata as JsonObject, fields["metadata"]),
  };
  // Twice: first for the order of the keys, last so that no field replaces them.
  const converted = { ...header, ...fields, ...header };
  if (!holdsLargeInteger(converted)) return converted;
  return parseJson(stringifyJson(withBigInts(converted, object))) as KubernetesObject;
}

async function fieldsOf(
  object: KubernetesObject,
  convert: (object: KubernetesObject) => unknown,
): Promise<unknown> {
  try {
    return await convert(object);
  } catch (error) {
    const filled = isAbsenceError(error) ? await withZeroValues(object, convert) : undefined;
    if (filled === undefined) throw error;
    return convert(filled);
  }
}

function metadataOf(original: JsonObject, returned: unknown): JsonObject {
  if (!isObject(returned)) return original;
  const metadata = { ...original };
  for (const [key, value] of Object.entries(returned)) {
    if (value === undefined) continue;
    if (key === "labels" || key === "annotations") {
      if (isEqual(value ?? {}, {})) delete metadata[key];
      else metadata[key] = value;
    } else if (!isEqual(value, original[key] ?? null)) {
      throw new Error(`a converter may change labels and annotations, but not metadata.${key}`);
    }
  }
  return metadata;
}
