import { expect, test } from "vitest";
import { Diagnostics, formatLocation } from "../../src/generator/common/diagnostics.js";
import { unpackLists } from "../../src/generator/sources/documents/lists.js";
import { parseDocuments } from "../../src/generator/sources/documents/parse.js";

const text = `a: 1
---
# comment
kind: List
items:
  - spec:
      size: 12
      ports:
        - 80
        -   port: 1
      flow: { x: [1, 2], "y": 3 }
---
{
  "spec": { "size": 1 }
}
`;

test.each([
  [0, [], "x:1:1"],
  [1, [], "x:6:5"],
  [1, ["spec", "size"], "x:7:7"],
  [1, ["spec", "absent"], "x:6:5"],
  [1, ["spec", "ports", 0], "x:9:11"],
  [1, ["spec", "ports", 1, "port"], "x:10:13"],
  [1, ["spec", "flow", "x", 1], "x:11:22"],
  [1, ["spec", "flow", "y"], "x:11:26"],
  [2, ["spec", "size"], "x:14:13"],
])("document %i has %j at %s", (index, path, place) => {
  const documents = parseDocuments({ name: "x", text }, new Diagnostics()).flatMap(unpackLists);
  expect(formatLocation(documents[index]!.locate(path, "column"))).toBe(place);
});
