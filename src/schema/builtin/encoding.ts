import { readDataFile } from "./data-files.js";
import {
  childPath,
  copyJson,
  type Fault,
  formatQuantity,
  invalid,
  isEmpty,
  isObject,
  type JsonObject,
  readQuantity,
  setField,
} from "../../core/index.js";
import { checkGoValue, isBase64, isQuantity, isScalar } from "../go-types.js";
import { type LinkedSchema, shapeOfField, walk } from "../linked-schema.js";
import { OBJECT_META } from "../object-meta-schema.js";
import { decode, zeroNulls } from "../normalize.js";
import { formatTime } from "./objects.js";
import type { KubernetesVersion } from "../kubernetes-version.js";
import { asOf, type History } from "./history.js";

/** How Go writes one struct as JSON. A field that is in neither `always` nor `pointers` is left out when empty. */
export interface GoEncoding {
  /** The fields that are written even if nothing set them, with their zero values. */
  always?: JsonObject;
  /** The fields that keep an empty value, such as `replicas: 0`. */
  pointers?: string[];
  /** The times that have six fractional digits. */
  microTimes?: string[];
}

const encodings = new Map<KubernetesVersion, Map<string, GoEncoding>>();

/** Undefined for a type that is not Kubernetes' own, whose fields are then kept as they come. */
export function encodingOf(id: string | undefined, kubernetes: KubernetesVersion): GoEncoding | undefined {
  if (!encodings.has(kubernetes)) encodings.set(kubernetes, loadEncodings(kubernetes));
  return id === undefined ? undefined : encodings.get(kubernetes)!.get(id);
}

function loadEncodings(kubernetes: KubernetesVersion): Map<string, GoEncoding> {
  const history = JSON.parse(readDataFile("go-encoding.json")) as History<GoEncoding>;
  return new Map([
    ...Object.entries(asOf(history, kubernetes)),
    [OBJECT_META, { pointers: ["deletionGracePeriodSeconds"] }],
  ]);
}

/** Reads an object in place as Go does. Returns its unknown fields, and the values that fit no Go type. */
export function readAsGo(object: JsonObject, shape: LinkedSchema, kubernetes: KubernetesVersion): Fault[] {
  walk(object, shape, zeroNulls);
  const faults = decode(object, shape);
  faults.push(...checkGoValue(object, shape, "").filter(({ reason }) => reason === "FieldValueTypeInvalid"));
  walk(object, shape, (value, inner, path) => {
    if (isObject(value)) faults.push(...respell(value, inner, path, kubernetes));
  });
  return faults;
}

/** Rewrites an object's quantities, times and bytes as the server spells them. */
function respell(
  object: JsonObject,
  shape: LinkedSchema,
  path: string,
  kubernetes: KubernetesVersion,
): Fault[] {
  return Object.entries(object).flatMap(([key, value]) => {
    const field = shapeOfField(shape, key);
    if (field === undefined || !isScalar(value)) return [];
    const rewrite = (text: string | undefined, expected: string): Fault[] => {
      if (text === undefined) return [invalid(childPath(path, key), value, `must be ${expected}`)];
      setField(object, key, text);
      return [];
    };
    if (isQuantity(field)) {
      const quantity = readQuantity(value);
      return rewrite(quantity && formatQuantity(quantity), "a quantity, such as 500m or 2Gi");
    }
    if (field.format === "date-time") {
      const isMicro = encodingOf(shape.id, kubernetes)?.microTimes?.includes(key) === true;
      return rewrite(
        canonicalTime(String(value), isMicro),
        isMicro ? "a time with six fractional digits" : "a time",
      );
    }
    if (field.format === "byte" && isBase64(String(value))) setField(object, key, btoa(atob(String(value))));
    return [];
  });
}

function canonicalTime(text: string, isMicro: boolean): string | undefined {
  const micros = /\.\d{6}(?!\d)/.exec(text)?.[0];
  if (Number.isNaN(Date.parse(text)) || (isMicro && micros === undefined)) return undefined;
  return formatTime(Date.parse(text)).replace("Z", isMicro ? `${micros}Z` : "Z");
}

/** Gives an object, in place, the fields that Go would write. `adjust` runs on each struct, outermost first. */
export function writeAsGo(
  object: JsonObject,
  shape: LinkedSchema,
  kubernetes: KubernetesVersion,
  adjust?: (struct: JsonObject, shape: LinkedSchema) => void,
): void {
  walk(object, shape, (struct, inner) => {
    if (!isObject(struct) || inner.properties === undefined) return;
    const encoding = encodingOf(inner.id, kubernetes);
    omitEmpty(struct, encoding);
    adjust?.(struct, inner);
    omitEmpty(struct, encoding);
    for (const [key, zero] of Object.entries(encoding?.always ?? {})) struct[key] ??= copyJson(zero);
  });
}

function omitEmpty(struct: JsonObject, encoding: GoEncoding | undefined): void {
  if (encoding === undefined) return;
  const { always = {}, pointers = [] } = encoding;
  for (const [key, value] of Object.entries(struct)) {
    const isKept = pointers.includes(key) || (Object.hasOwn(always, key) && typeof value === "object");
    if (value === null || (isEmpty(value) && !isKept)) delete struct[key];
  }
}
