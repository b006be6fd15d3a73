import { expect, test } from "vitest";
import { segmentsOf } from "../../src/schema/paths.js";

const value = {
  spec: { ports: [{ port: 1 }], a: { x: 1 }, "a.b": { c: 1 }, map: { "k[0]": { n: 1 }, "x.y/z": 1 } },
};

test.for<[string, (string | number)[]]>([
  ["", []],
  ["spec.ports[0].port", ["spec", "ports", 0, "port"]],
  ["spec.ports[0].absent", ["spec", "ports", 0]],
  ["spec.ports[1].port", ["spec", "ports"]],
  ["spec.a.b.c", ["spec", "a.b", "c"]],
  ["spec.map.x.y/z", ["spec", "map", "x.y/z"]],
  ["spec.map[x.y/z]", ["spec", "map", "x.y/z"]],
  ["spec.map.[x.y/z]", ["spec", "map", "x.y/z"]],
  ["spec.map[k[0]].n", ["spec", "map", "k[0]", "n"]],
  ["spec.constructor", ["spec"]],
])("the path %j leads to %j", ([path, segments]) => {
  expect(segmentsOf(path, value)).toEqual(segments);
});
