import { expect, test } from "vitest";
import { emptyProject, tarball } from "./projects.js";

test("the tarball holds at most 1,500 files, and nothing from an earlier build", async () => {
  const paths = (await emptyProject().run("tar", "-tzf", tarball)).split("\n");
  expect(paths).toContain("package/dist/config.schema.json");
  expect(paths).not.toContain("package/dist/stale.js");
  expect(paths.length).toBeLessThanOrEqual(1500);
});

test("publint and attw accept it", () => emptyProject().lintPackage(tarball));
