import { expect, test } from "vitest";
import { formatLabelSelector, labelMatcher } from "../../src/core/label-selector.js";
import { formatFieldSelector, parseFieldSelector } from "../../src/core/field-selector.js";

const labels = { tier: "web", size: "10", empty: "", huge: "9223372036854775808", "example.com/team": "a" };

test.each([
  ["", true],
  ["tier", true],
  ["!tier", false],
  ["constructor", false],
  ["tier=web, example.com/team == a", true],
  ["tier!=web", false],
  ["absent!=web", true],
  ["tier in (db, web),size", true],
  ["tier notin (web)", false],
  ["absent notin (web)", true],
  ["empty=", true],
  ["empty in ()", true],
  ["size>9,size<11", true],
  ["tier>1", false],
  ["empty in (x,,)", true],
  ["empty in (, ,)", true],
  ["size<9223372036854775807", true],
  ["huge>1", false],
])("%j matches: %s", (selector, expected) => {
  expect(labelMatcher(selector)(labels)).toBe(expected);
});

test.each([
  "tier=web,",
  "=web",
  "!tier=web",
  "tier in web",
  "tier=a b",
  "size>x",
  "UP/name",
  "a/b/c",
  "tier in (a",
  "tier=\u00a0web",
  "\f",
  "size<9223372036854775808",
])("%j is refused", (selector) => {
  expect(() => labelMatcher(selector)).toThrow(/invalid label selector/);
});

test("formats maps and structured selectors", () => {
  const matchExpressions = [
    { key: "b", operator: "NotIn", values: ["y", "x"] },
    { key: "c", operator: "DoesNotExist" },
  ];
  expect(formatLabelSelector({ matchLabels: { a: "1" }, matchExpressions })).toBe("!c,a=1,b notin (x,y)");
  expect(formatLabelSelector({ matchLabels: "a-label" })).toBe("matchLabels=a-label");
  expect(formatLabelSelector({})).toBeUndefined();
  expect(() => formatLabelSelector({ a: "1,b" })).toThrow(/not a label value/);
  expect(() => formatLabelSelector({ matchExpressions: [{ key: "a", operator: "In" }] })).toThrow(
    /at least one/,
  );
});

test("field values survive formatting and parsing", () => {
  const value = "a=b,c\\d";
  expect(parseFieldSelector(`${formatFieldSelector({ "spec.image": value })},b!=`)).toEqual([
    { field: "spec.image", operator: "=", value },
    { field: "b", operator: "!=", value: "" },
  ]);
  expect(() => parseFieldSelector("a")).toThrow(/invalid field selector/);
});
