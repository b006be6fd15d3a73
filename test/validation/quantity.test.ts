import { expect, test } from "vitest";
import { formatQuantity, readQuantity } from "../../src/core/quantity.js";

test.each([
  ["0.5", "500m"],
  ["1000m", "1"],
  ["2000", "2k"],
  ["1.5Gi", "1536Mi"],
  ["1024Mi", "1Gi"],
  ["0.5Ki", "512"],
  ["1e3", "1e3"],
  ["-0.0000000001", "-1n"],
  ["0Gi", "0"],
  ["-1.5Gi", "-1536Mi"],
  [" 1 ", "1"],
  ["1e2000000000", undefined],
  ["1 cpu", undefined],
])("the quantity %s is written %s", (given, canonical) => {
  const quantity = readQuantity(given);
  expect(quantity && formatQuantity(quantity)).toBe(canonical);
});
