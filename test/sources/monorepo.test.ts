import { cpSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { root } from "../support/generate.js";
import { app, run } from "./support.js";

const SAMPLE = "generated-samples/monorepo";

test("the monorepo sample builds a chart, an overlay and a Git input from one config", async ({ skip }) => {
  const project = app();
  cpSync(join(root, SAMPLE), project.path(SAMPLE), {
    recursive: true,
    filter: (path) => !path.endsWith("gen"),
  });
  const commit = /"commit": "(\w+)"/.exec(project.read(`${SAMPLE}/kgen.lock`))![1]!;
  try {
    run(root, "git", "cat-file", "-e", commit);
  } catch {
    skip(`the sample's Git input is ${commit} of kgen's own history, which this copy lacks`);
  }
  // The copy's repository is the real one.
  project.remove(".git");
  project.write({ ".git": `gitdir: ${resolve(root, run(root, "git", "rev-parse", "--git-common-dir"))}\n` });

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
  expect(await project.update({ config })).toMatchObject({ messages: [], updates: [], lockFile: undefined });
});
