import { expect, test } from "vitest";
import { Barn, Manor } from "../../generated-samples/crd/gen/farm.example.com/v1/index.js";
import { Deployment } from "../../generated-samples/operator/gen/apps/v1/index.js";
import { cellsOf, columnsOf, getBigInt, parseJson } from "../../src/runtime/public.js";

const metadata = { name: "red", creationTimestamp: "2030-01-01T00:00:00Z" };
const barn = { apiVersion: Barn.apiVersion, kind: Barn.kind, metadata };
const created = Date.parse(metadata.creationTimestamp);

test("a row is the name and then the printer columns", () => {
  const manor: Manor = {
    apiVersion: Manor.apiVersion,
    kind: "Manor",
    metadata,
    spec: { image: "a", size: 2 },
  };
  expect(cellsOf(Manor, manor)).toEqual(["red", 2]);
  expect(cellsOf(Manor, { ...manor, spec: { image: "a", size: undefined } })).toEqual(["red", null]);
  expect(columnsOf(Manor)).toEqual([
    { name: "Name", type: "string", format: "name", description: "", priority: 0 },
    { name: "Size", type: "integer", format: "", description: "", priority: 0 },
  ]);
});

test.each([
  [-2000, "<invalid>"],
  [-1999, "0s"],
  [119_999, "119s"],
  [120_000, "2m"],
  [599_999, "9m59s"],
  [10_799_999, "179m"],
  [28_799_999, "7h59m"],
  [172_799_999, "47h"],
  [691_199_999, "7d23h"],
  [63_071_999_999, "729d"],
  [252_287_999_999, "7y364d"],
])("%d ms after its creation, an object's age is %s", (elapsed, age) => {
  expect(cellsOf(Barn, barn, { now: created + elapsed })).toEqual(["red", age]);
  expect(cellsOf(Barn, barn, { now: new Date(created + elapsed) })).toEqual(["red", age]);
});

test("a large integer keeps its digits", () => {
  const manor = parseJson('{"metadata":{"name":"a"},"spec":{"size":9007199254740993}}') as Manor;
  expect(getBigInt(cellsOf(Manor, manor), 1)).toBe(9007199254740993n);
});

test("recursive descent reaches as deep as a server stores", () => {
  const spec = parseJson(`${'{"a":'.repeat(9000)}{"leaf":7}${"}".repeat(9000)}`);
  const kind = { ...Barn, printerColumns: [{ name: "Leaf", type: "integer", jsonPath: "..leaf" }] };
  expect(cellsOf(kind, { ...barn, spec })).toEqual(["red", 7]);
});

test("a kind whose columns are not known is refused, and so are wrong options", () => {
  const deployment = { apiVersion: Deployment.apiVersion, kind: Deployment.kind, metadata };
  expect(() => cellsOf(Deployment, deployment)).toThrow(/^cellsOf: Deployment is built in.*listTable$/);
  expect(() => columnsOf({ ...Barn, printerColumnsUnknown: true })).toThrow(/^columnsOf: Barn .* OpenAPI/);
  expect(() => cellsOf(Barn, barn, { now: new Date("soon") })).toThrow("now must be a Date");
  expect(() => cellsOf(Barn, barn, new Date() as never)).toThrow("must be a plain object");
});
