import { isObject } from "../../../core/index.js";
import type { ValuePath } from "../documents/parse.js";

/** Where a value first departs from a shape, and what should be there. */
export interface Mismatch {
  path: ValuePath;
  expected: string;
}

type Expectation = (value: unknown) => Mismatch | undefined;

const scalar =
  (type: "string" | "boolean"): Expectation =>
  (value) =>
    typeof value === type ? undefined : { path: [], expected: `a ${type}` };

function firstMismatch(
  entries: Iterable<[string | number, unknown]>,
  shapeOf: (key: string | number) => Expectation | undefined,
): Mismatch | undefined {
  for (const [key, value] of entries) {
    const mismatch = shapeOf(key)?.(value);
    if (mismatch !== undefined) return { ...mismatch, path: [key, ...mismatch.path] };
  }
  return undefined;
}

const listOf =
  (element: Expectation): Expectation =>
  (value) =>
    Array.isArray(value) ? firstMismatch(value.entries(), () => element) : { path: [], expected: "a list" };

const mapOf =
  (element: Expectation): Expectation =>
  (value) =>
    isObject(value) ? firstMismatch(Object.entries(value), () => element) : { path: [], expected: "a map" };

function fields(known: Record<string, Expectation>, required: readonly string[] = []): Expectation {
  const shapes = new Map<string | number, Expectation>(Object.entries(known));
  return (value) => {
    if (!isObject(value)) return { path: [], expected: "a map" };
    const absent = required
      .filter((key) => !(key in value))
      .map((key): [string, unknown] => [key, undefined]);
    return firstMismatch([...absent, ...Object.entries(value)], (key) => shapes.get(key));
  };
}

const text = scalar("string");
const texts = listOf(text);
const kind = fields({ group: text, version: text, kind: text }, ["group", "version", "kind"]);
const schema: Expectation = (value) => schemaFields(value);
const schemaFields = fields({
  $ref: text,
  type: text,
  description: text,
  required: texts,
  enum: listOf(() => undefined),
  properties: mapOf(schema),
  items: schema,
  additionalProperties: (value) => (typeof value === "boolean" ? undefined : schema(value)),
  not: schema,
  allOf: listOf(schema),
  anyOf: listOf(schema),
  oneOf: listOf(schema),
  "x-kubernetes-group-version-kind": listOf(kind),
  "x-kubernetes-selectable-fields": listOf(fields({ fieldPath: text }, ["fieldPath"])),
});
const body = fields({ content: mapOf(fields({ schema })) });
const operation = fields({
  "x-kubernetes-group-version-kind": kind,
  requestBody: body,
  responses: mapOf(body),
});

export const documentMismatch: Expectation = fields({
  paths: mapOf(
    fields({ get: operation, put: operation, post: operation, patch: operation, delete: operation }),
  ),
  components: fields({ schemas: mapOf(schema) }),
});

const resource = fields(
  {
    name: text,
    kind: text,
    namespaced: scalar("boolean"),
    singularName: text,
    shortNames: texts,
    categories: texts,
  },
  ["name", "kind"],
);

export const discoveryMismatch: Expectation = fields({ groupVersion: text, resources: listOf(resource) }, [
  "groupVersion",
]);

export function describeMismatch({ path, expected }: Mismatch): string {
  return `${path.join(".") || "the document"} must be ${expected}`;
}
