import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { crd } from "../build/project.js";
import { serve } from "./servers.js";
import { app, coldCache, onlyPrograms, upstream } from "./support.js";

test("the cache drops what no run has used for 30 days, and nothing that this run needs", async () => {
  const sources = join(coldCache(), "sources");
  const entries = () =>
    ["git", "files", "urls"].flatMap((kind) =>
      readdirSync(join(sources, kind)).map((name) => join(sources, kind, name)),
    );
  const { host, requests } = await serve(({ url }, response) => void response.end(crd(url!.slice(1, 4))));
  const locked = async (name: string) => {
    const project = app();
    project.configure(
      { inputs: [upstream({ "crd.yaml": crd(name) }).url], output: "git" },
      { inputs: [`http://${host}/${name}.yaml?token=1`], output: "url" },
    );
    expect((await project.build()).messages).toEqual([]);
    return project;
  };
  const age = (days: number) => {
    const then = new Date(Date.now() - days * 24 * 60 * 60 * 1000);
    for (const entry of entries()) utimesSync(entry, then, then);
  };
  const project = await locked("One");
  const needed = entries();
  await locked("Two");
  onlyPrograms();
  requests.length = 0;

  age(29);
  expect(await project.build()).toMatchObject({ messages: [], upToDate: true });
  expect(entries()).toHaveLength(6);
  age(31);
  for (const outcome of await Promise.all([project.build(), project.build()]))
    expect(outcome).toMatchObject({ messages: [], upToDate: true });
  expect([entries(), requests]).toEqual([needed, []]);
});
