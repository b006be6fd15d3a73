import { expect, test } from "vitest";
import { Redactor } from "../../src/controller/redaction.js";

const secret = (fields: object) => ({ apiVersion: "v1", kind: "Secret", ...fields });
const CONFIG = 'user: admin\n  password: "open sesame"\n';

test.each([
  ["swordfish", "got swordfish.", "got [redacted]."],
  ["swordfish", `got ${btoa("swordfish")}`, "got [redacted]"],
  ["swordfish", "got swordfis", "got swordfis"],
  ["pin", "a spinning pin", "a spinning [redacted]"],
  [CONFIG, `bad: ${JSON.stringify(CONFIG)}`, 'bad: "[redacted]"'],
  [CONFIG, 'line 2: password: "open sesame"', "line 2: [redacted]"],
  [CONFIG, JSON.stringify('password: "open sesame"'), '"[redacted]"'],
])("with the value %j, the text %j reads %j", (value, text, expected) => {
  for (const fields of [{ data: { key: btoa(value) } }, { stringData: { key: value } }]) {
    const redactor = new Redactor();
    redactor.note(secret(fields));
    redactor.note(secret({ stringData: { key: "swordfish-and-more" } }));
    expect(redactor.text(text)).toBe(expected);
  }
});

test("a value that a draft gains after the first report is hidden too", () => {
  const redactor = new Redactor();
  const stringData: Record<string, string> = {};
  redactor.note(secret({ stringData }));
  expect(redactor.text("swordfish")).toBe("swordfish");
  stringData["key"] = "swordfish";
  expect(redactor.text("swordfish")).toBe("[redacted]");
});
