import { deepCopy } from "../../src/core/deep-copy.js";
import type { Transport } from "../../src/runtime/rest/transport.js";
import { type Fault, type KindSchema, validatorFor } from "../../src/schema/public.js";
import { matchesFormat } from "../../src/schema/formats.js";
import { isObject, type JsonObject, setField } from "../../src/core/json-values.js";
import { type LinkedSchema, shapeOfField, walk } from "../../src/schema/linked-schema.js";
import { dryRun } from "./dry-run.js";
import type { Random } from "./random.js";

const TEXTS = [
  "",
  "a",
  "A b",
  "0",
  "1h30m",
  "5 days",
  "10Gi",
  "1.2.3.4",
  "::1",
  "a.example.com",
  "https://a/b",
  "/a",
];
const MORE_TEXTS = [
  "2030-01-02T03:04:05Z",
  "2030-02-30",
  "eA==",
  "-",
  "é😀",
  "a\nb",
  "x".repeat(64),
  "x".repeat(300),
];
const NUMBERS = [0, 1, -1, 1.5, 65_536, 2 ** 31, 1e20];
const STRANGERS = [null, true, 7, "text", {}, { stray: 1 }, [], ["text"], [null], [{}]];

interface Site {
  value: JsonObject | unknown[];
  shape: LinkedSchema;
}

/** A value that is near the edge of what the shape allows, on either side. */
function valueNear(random: Random, shape: LinkedSchema | undefined, depth = 0): unknown {
  if (shape === undefined || random.chance(0.12)) return deepCopy(random.pick(STRANGERS));
  if (shape.enum?.length && random.chance(0.7)) {
    const member = random.pick(shape.enum);
    return typeof member === "string" && random.chance(0.3) ? member.toUpperCase() : deepCopy(member);
  }
  const around = (...limits: (number | undefined)[]): number[] =>
    limits.flatMap((limit) =>
      limit === undefined || Math.abs(limit) >= Number.MAX_SAFE_INTEGER ? [] : [limit - 1, limit, limit + 1],
    );
  const type = shape["x-kubernetes-int-or-string"] ? random.pick(["integer", "string"]) : shape.type;
  if (type === "string") {
    const lengths = around(shape.minLength, shape.maxLength).filter((length) => length >= 0 && length < 5000);
    return random.pick([...TEXTS, ...MORE_TEXTS, ...lengths.map((length) => "a".repeat(length))]);
  }
  if (type === "integer" || type === "number")
    return random.pick([...NUMBERS, ...around(shape.minimum, shape.maximum)]);
  if (type === "array")
    return Array.from({ length: random.below(3) }, () => valueNear(random, shape.items, depth + 1));
  if (type !== "object") return random.chance(0.5);
  const optional = depth < 2 ? random.some([...(shape.properties?.keys() ?? ["key"])], 0.15) : [];
  const keys = [...(shape.required ?? []), ...optional];
  return Object.fromEntries(keys.map((key) => [key, valueNear(random, shapeOfField(shape, key), depth + 1)]));
}

function mutateSite(random: Random, { value, shape }: Site): void {
  if (Array.isArray(value)) {
    const index = random.below(value.length);
    if (random.chance(0.4) && value.length > 0) value.push(deepCopy(value[index]));
    else if (random.chance(0.3)) value.length = 0;
    else value[index] = valueNear(random, shape.items);
    return;
  }
  const present = Object.keys(value);
  const declared = [...(shape.properties?.keys() ?? ["key"])];
  const key = random.chance(0.05)
    ? "stray"
    : (random.pick(random.chance(0.5) ? present : declared) ?? "stray");
  if (random.chance(0.2)) delete value[key];
  else setField(value, key, valueNear(random, shapeOfField(shape, key)));
}

/** A copy of an object with one to three changes, guided by its schema. Its type and namespace stay. */
export function mutate(random: Random, object: JsonObject, schema: KindSchema): JsonObject {
  const copy = deepCopy(object);
  for (let count = random.pick([1, 1, 1, 2, 3]); count > 0; count--) {
    const sites: Site[] = [];
    walk(copy, schema.shape(), (value, shape, path) => {
      if (path !== "metadata" && (isObject(value) || Array.isArray(value))) sites.push({ value, shape });
    });
    mutateSite(random, random.pick(sites));
  }
  const metadata = deepCopy(object["metadata"]) as JsonObject;
  if (random.chance(0.06)) {
    const text = random.pick([...TEXTS, ...MORE_TEXTS]);
    const labels = random.pick([{ [text]: "a" }, { a: text }, { a: 1 }, { a: null }, []]);
    const edits = [
      { name: text },
      { generateName: text },
      { labels },
      { annotations: labels },
      { finalizers: [text] },
    ];
    Object.assign(metadata, random.pick([...edits, { stray: 1 }]));
  }
  return { ...copy, apiVersion: object["apiVersion"], kind: object["kind"], metadata };
}

export interface Judgement {
  /** The server's verdict. */
  accepted: boolean;
  /** How the validator differs from the server, if it does. */
  disagreement?: string | undefined;
}

/** Compares the validator with a strict dry run. The server's CRD must have no CEL rules. */
export async function judge(
  transport: Transport,
  schema: KindSchema,
  object: JsonObject,
): Promise<Judgement> {
  const { descriptor } = schema;
  const namespace = descriptor.scope === "Cluster" ? undefined : "default";
  const body = { ...object, metadata: { ...(object["metadata"] as object), namespace } };
  const { valid, faults } = validatorFor(schema)(body);
  const formatted = formattedPaths(body, schema);
  const ours = faults.map(({ path, message }) => `${path}: ${message}`).join("; ");
  // The server's type check lets a list through wherever a string with a format is due.
  const isServerGap = ({ path, message }: Fault): boolean =>
    formatted.has(path) && message.endsWith('type string: "array"');
  const { accepted, faults: theirs, message } = await dryRun(transport, descriptor, body);
  if (accepted) {
    const isRefused = faults.some((fault) => !isServerGap(fault));
    return { accepted, disagreement: isRefused ? `only the validator refuses: ${ours}` : undefined };
  }
  if (valid) return { accepted, disagreement: `only the server refuses: ${message}` };
  // A 400 stops at the first stage that fails, and a failed oneOf, anyOf, allOf or not names no field.
  if (theirs === undefined || theirs.some(({ path }) => path === "")) return { accepted };
  const isSame = summary(theirs) === summary(faults.filter((fault) => !isServerGap(fault)));
  return { accepted, disagreement: isSame ? undefined : `the faults differ: ${ours} | ${message}` };
}

function formattedPaths(object: JsonObject, schema: KindSchema): Set<string> {
  const paths = new Set<string>();
  walk(object, schema.shape(), (_, { format }, path) => {
    if (format !== undefined && !matchesFormat(format, "\0")) paths.add(path);
  });
  return paths;
}

/** The server writes a map's key in brackets in some faults, and after a dot in others. */
export function summary(faults: readonly { path: string; reason: string }[]): string {
  const lines = faults.map(
    ({ path, reason }) => `${path.replace(/\[(.*?)\]/g, ".$1").replace(/^\./, "")} ${reason}`,
  );
  return [...new Set(lines)].sort().join("\n");
}
