import { durationMs, quantity, statusOf, stringifyJson } from "kgen/runtime";
import { expect, test } from "vitest";

test("quantities are exact, and are written in the canonical form", () => {
  const half = quantity("500m");
  expect([half.plus("1"), half.minus(1), half, quantity(0.1).plus(0.2)].join()).toBe("1500m,-500m,500m,300m");
  expect([quantity(0).plus("1.5Gi"), quantity("1Gi").minus("1G"), quantity("1e3")].join()).toBe(
    "1536Mi,73741824,1e3",
  );
  expect(
    quantity(2n ** 64n)
      .plus("1n")
      .toString(),
  ).toBe("18446744073709551616000000001n");
  expect(quantity("999E").plus("1E").toString()).toBe("1000E");
  expect([half.compare("0.5"), half.compare(1), half.compare(quantity("1m"))]).toEqual([0, -1, 1]);
  expect(quantity("1Ki").toNumber()).toBe(1024);
  expect(stringifyJson({ cpu: half })).toBe('{"cpu":"500m"}');
  expect(half < quantity("1")).toBe(true);
  expect(half).not.toEqual(quantity("1"));
});

test.each([
  ["1GB", '"1GB" is not a quantity'],
  ["", '"" is not a quantity'],
  [" 1", '" 1" is not a quantity'],
  [undefined, "undefined is not a quantity"],
  [NaN, "NaN is not a quantity"],
  ["1e999999999", "its exponent is beyond 1000"],
  ["1e-999999999", "its exponent is beyond 1000"],
  ["9".repeat(1e6), "it is longer than 1000 characters"],
])("quantity refuses value %#", (value, message) => {
  expect(() => quantity(value as string)).toThrow(message);
  expect(() => quantity(1).plus(value as string)).toThrow(TypeError);
});

test("durationMs reads Go's durations, and no others", () => {
  expect(["1h30m", "-1.5s", "0", "250µs"].map(durationMs)).toEqual([5_400_000, -1500, 0, 0.25]);
  for (const text of ["", "5", "1d", "1h 30m", "2562048h", `${"0".repeat(1e5)}x`, `${"9".repeat(1e6)}s`, 0])
    expect(() => durationMs(text as string)).toThrow("is not a duration such as 1h30m");
});

test("statusOf says why, and refuses an object whose kind it cannot know", () => {
  const deployment = {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { generation: 2 },
    spec: { replicas: 3 },
  };
  const status = { observedGeneration: 2, replicas: 3, updatedReplicas: 3, availableReplicas: 1 };
  expect(statusOf({ ...deployment, status })).toEqual({
    status: "InProgress",
    message: "1 of 3 pods are available",
  });
  expect(statusOf({ ...deployment, status: { observedGeneration: 1 } }).message).toBe(
    "its controller has seen generation 1, and not yet 2",
  );
  expect(() => statusOf({ metadata: {}, status })).toThrow("an apiVersion and a kind");
});
