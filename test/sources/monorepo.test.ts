import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { root } from "../support/generate.js";
import { app, run } from "./support.js";

const SAMPLE = "generated-samples/monorepo";

test("the monorepo sample builds a chart, an overlay and a Git input from one config", async () => {
  const project = app();
  const filter = (path: string) => !["gen", "kgen.lock"].includes(basename(path));
  for (const part of [SAMPLE, "generated-samples/crd/crds"])
    cpSync(join(root, part), project.path(part), { recursive: true, filter });
  for (const args of [["init"], ["add", "--all"], ["commit", "--message", "samples"]])
    run(project.cwd, "git", ...args);

  const config = `${SAMPLE}/kgen.config.yaml`;
  expect(await project.build({ config })).toMatchObject({
    messages: [],
    targets: [
      { kinds: ["orchard.example.com/v1/Tree", "yard.example.com/v1/Shed"] },
      { kinds: expect.arrayContaining(["farm.example.com/v1/Manor"]) },
    ],
  });
  expect(project.read(`${SAMPLE}/gen/platform/orchard.example.com/v1/trees.ts`)).toContain(
    '"Apple" | "Pear"',
  );
  expect(project.read(`${SAMPLE}/gen/platform/yard.example.com/v1/sheds.ts`)).toMatch(
    /colour\?.*\n.*doors\?.*\n}/,
  );
  expect((await project.update({ config })).messages).toEqual([]);
  expect(project.read(`${SAMPLE}/kgen.lock`)).toContain('"git+file:../..//generated-samples/crd/crds"');
  expect(await project.build({ config })).toMatchObject({ messages: [], upToDate: true });
});
