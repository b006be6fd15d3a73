// What can be tried of Windows on another system: its errors and its paths.
import { afterEach, expect, test, vi } from "vitest";
import { crd, errorsOf, project } from "./project.js";

const busy = vi.hoisted(() => ({ refusals: 0 }));

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  const renameSync: typeof fs.renameSync = (from, to) => {
    if (busy.refusals-- > 0) throw Object.assign(new Error("busy"), { code: "EBUSY" });
    fs.renameSync(from, to);
  };
  return { ...fs, renameSync };
});

afterEach(() => {
  busy.refusals = 0;
  vi.restoreAllMocks();
});

async function regenerateOnWindows(refusals: number) {
  const app = project();
  await app.clientset();
  const before = app.snapshot("gen");
  app.write({ "crds/widget.yaml": crd("Widget", { field: "weight" }) });
  vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  vi.spyOn(Atomics, "wait").mockReturnValue("timed-out");
  busy.refusals = refusals;
  return { app, before, run: app.clientset() };
}

test("a file that another program has open for a moment is replaced all the same", async () => {
  const { app, run } = await regenerateOnWindows(3);
  await run;
  expect(app.read("gen/demo.example.com/v1/widgets.ts")).toContain("weight");
});

test("one that stays open is named, and no temporary file is left", async () => {
  const { app, before, run } = await regenerateOnWindows(Infinity);
  expect(await errorsOf(run)).toEqual([
    expect.stringMatching(/^gen\/\S+\.ts: .*another program has it open/),
  ]);
  expect(app.snapshot("gen")).toEqual(before);
});

test("paths on another drive, and in another case", async () => {
  vi.resetModules();
  vi.doMock("node:path", async (original) => (await original<typeof import("node:path")>()).win32);
  const { displayPath, isInside } = await import("../../src/generator/common/paths.js");
  vi.doUnmock("node:path");
  expect(
    ["c:\\app\\GEN\\a.ts", "C:\\app\\gen2", "D:\\app\\gen"].map((path) => isInside("C:\\app\\gen", path)),
  ).toEqual([true, false, false]);
  expect(["C:\\app\\src\\gen", "D:\\gen"].map((path) => displayPath("C:\\app", path))).toEqual([
    "src/gen",
    "D:/gen",
  ]);
});
