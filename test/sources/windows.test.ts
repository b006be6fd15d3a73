// What can be tried on any system: the code that handles paths, with Windows' own rules for them.
import { expect, test, vi } from "vitest";
import { identityOf } from "../../src/generator/config/lock.js";
import { isUrl } from "../../src/generator/sources/documents/read.js";
import { referencesIn } from "../../src/generator/sources/render/kustomization.js";
import { isGitInput } from "../../src/generator/sources/resolve/git.js";
import { displayInput, hasScheme, nameOf } from "../../src/generator/sources/resolve/names.js";

vi.mock("node:path", async (original) => (await original<typeof import("node:path")>()).win32);

test.each([
  "C:\\work\\crds",
  "C:/work/crds",
  "c://work/me@home",
  "\\\\server\\share\\crds",
  "\\\\?\\C:\\crds",
])("%s is a path, not a URL", (path) => {
  expect([hasScheme(path), isUrl(path), isGitInput(path), displayInput(path)]).toEqual([
    false,
    false,
    false,
    path,
  ]);
  expect(referencesIn({ resources: [path] })).toMatchObject([{ isRemote: false }]);
});

test("the lock and messages write paths with slashes", () => {
  const job = (output: string) => ({ command: "clientset", base: "C:\\work", target: { output } }) as const;
  expect(
    ["gen\\farm", ".\\gen/farm\\", "c:\\work\\gen\\farm"].map((output) => identityOf(job(output)).output),
  ).toEqual(["gen/farm", "gen/farm", "gen/farm"]);
  const checkout = { folder: "D:\\cache\\tree", name: "git+https://h/farm.git@v1" };
  expect(nameOf("D:\\cache\\tree\\crds\\a.yaml", { cwd: "C:\\work", checkout })).toBe(
    `${checkout.name}//crds/a.yaml`,
  );
  expect(nameOf("D:\\crds\\a.yaml", { cwd: "C:\\work" })).toBe("D:/crds/a.yaml");
});
