// Users commit generated code and then upgrade kgen. The fixture is never regenerated.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { FakeServer } from "kgen/testing";
import { expect, onTestFinished, test } from "vitest";
import { compile } from "../support/compile.js";
import { root, scratch } from "../support/generate.js";
import { Clientset, InformerFactory } from "./fixtures/format-1/index.js";
import * as withoutEngine from "./fixtures/format-1/test.example.com/v1/schemas-without-engine.js";
import * as withEngine from "./fixtures/format-1/test.example.com/v1/schemas.js";

const thing = (spec) => ({ apiVersion: "test.example.com/v1", kind: "Thing", metadata: { name: "a" }, spec });
const forms = Object.entries({ "with the CEL engine": withEngine, "without it": withoutEngine });

test("it compiles", async () => {
  const folder = scratch();
  cpSync(join(root, "test/emit/fixtures/format-1"), folder, { recursive: true });
  expect(await compile(folder)).toEqual([]);
});

test.each(forms)(
  "a validator %s fills in defaults, and keeps the bounds of a type and of its field",
  (_, { validateThing }) => {
    expect(validateThing(thing({ code: "12345" }))).toMatchObject({
      valid: true,
      value: { spec: { replicas: 1 } },
    });
    expect(validateThing(thing({ code: "123456" })).faults).toContainEqual(
      expect.objectContaining({ path: "spec.code" }),
    );
  },
);

test("a validator evaluates a rule, or throws if it has no engine", () => {
  expect([10, 11].map((size) => withEngine.validateThing(thing({ size })).valid)).toEqual([true, false]);
  for (const size of [10, 11]) {
    expect(() => withoutEngine.validateThing(thing({ size }))).toThrow(
      /rule on spec.size.*Run `kgen generate`/,
    );
  }
});

test.each(forms)("clients, informers and the fake work from schemas %s", async (_, { schemas }) => {
  const clientset = new Clientset(new FakeServer({ schemas }).transport);
  const things = clientset.testV1().things("default");
  await things.create(thing({ size: 10 }));
  await expect(things.patch("a", { merge: { spec: { size: 11 } } })).rejects.toThrow("self <= 10");

  const informers = new InformerFactory(clientset);
  onTestFinished(() => informers.stop());
  const lister = informers.testV1().things().lister();
  await informers.start();
  expect(lister.get("default", "a").spec).toEqual({ size: 10, replicas: 1 });
});
