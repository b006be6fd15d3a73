import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { run as runBuild } from "../../src/generator/generate/run.js";
import { parseGitAddress } from "../../src/generator/sources/remote/git-address.js";
import { displayInput } from "../../src/generator/sources/resolve/names.js";
import { command, crd } from "../build/project.js";
import { crdFor, withSpec } from "../support/crds.js";
import { behindLogin, busyAtFirst, gitBackend, serve } from "./servers.js";
import { app, coldCache, folder, onlyPrograms, overlay, upstream } from "./support.js";

const widget = (field: string) => ({ "crds/widget.yaml": crd("Widget", { field }) });

function script(text: string): string {
  const path = folder({ script: `#!/bin/sh\n${text}\n` }).path("script");
  chmodSync(path, 0o755);
  return path;
}

test("a ref is a tag, a branch, a commit or a range, and by default the repository's HEAD", async () => {
  const farm = upstream(widget("first"));
  const second = farm.release("v1.10.0", widget("ten"));
  farm.release("v1.9.0+build", widget("nine"));
  farm.release("v1.11.0-rc.1", widget("candidate"));
  farm.git("branch", "release/1");
  farm.release("v2.0.0", widget("two"));
  farm.release(undefined, widget("head"));
  const project = app();
  const expected = {
    "": "head",
    [`?ref=${farm.first}`]: "first",
    [`?ref=${second.slice(0, 8)}`]: "ten",
    "?ref=v1.9.0+build": "nine",
    "?ref=release/1": "candidate",
    "?ref=^1.2": "ten",
    "?ref=>=1 <1.10": "nine",
    "?ref=%5E2": "two",
  };
  for (const [query, field] of Object.entries(expected)) {
    expect((await project.from(`${farm.url}//crds${query}`)).messages).toEqual([]);
    expect([query, ...project.fields()]).toEqual([query, field]);
  }
});

test("the path may be nothing, a file, a glob or packages, and the cache's place never shows", async () => {
  const farm = upstream({
    ...widget("size"),
    "go/v1/types.go": `// +groupName=go.example.com\npackage v1\n\nimport metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"\n\n// +genclient\ntype Gopher struct {\n\tmetav1.TypeMeta \`json:",inline"\`\n\tmetav1.ObjectMeta \`json:"metadata"\`\n\tSpec Spec \`json:"spec"\`\n}\ntype Spec struct { A string \`json:"a"\` }\n`,
    "ts/v1/types.ts": `// +groupName=ts.example.com\nimport type { ObjectMeta } from "kgen/api";\n\n// +genclient\nexport interface Typer { metadata: ObjectMeta; spec: Spec }\nexport interface Spec { a: string }\n`,
    "bad/v1/types.ts": "// +groupName=ts.example.com\n// +genclient\nexport interface {\n",
  });
  const project = app();
  for (const path of ["", "//crds/widget.yaml", "//**/*.yaml"])
    expect(await project.from(farm.url + path)).toMatchObject({
      messages: [],
      targets: [{ kinds: ["demo.example.com/v1/Widget"] }],
    });
  const packages = [`${farm.url}//go/...`, `${farm.url}//ts/v1`];
  expect(await project.from(...packages)).toMatchObject({
    messages: [],
    targets: [{ kinds: ["go.example.com/v1/Gopher", "ts.example.com/v1/Typer"] }],
  });
  coldCache();
  expect((await project.from(...packages)).upToDate).toBe(true);
  expect((await project.from(`${farm.url}//bad/v1?ref=v1.0.0`)).messages.join()).toContain(
    "farm.git@v1.0.0//bad/v1/types.ts:3",
  );
});

test("a relative repository starts at the config, and the fetch is shallow", async () => {
  const farm = upstream(widget("old"));
  const old = farm.git("rev-parse", "HEAD:crds/widget.yaml");
  farm.release("v2.0.0", widget("size"));
  // Only a fetch of the whole history would miss this.
  const project = app();
  project.remove(relative(project.cwd, join(farm.cwd, ".git/objects", old.slice(0, 2), old.slice(2))));
  expect(
    (await project.from(`git+file:${relative(project.cwd, farm.cwd)}//crds?ref=v2.0.0`)).messages,
  ).toEqual([]);
  expect(project.fields()).toEqual(["size"]);
});

test("each failure is one error, and the output stays as it was", async () => {
  const farm = upstream({
    ...widget("size"),
    "bad/widget.yaml": crd("Widget").replace("Namespaced", "Nowhere"),
  });
  const project = app();
  await project.from(`${farm.url}//crds`);
  const before = project.snapshot("gen");
  const failures = {
    "//crds?ref=mian": /farm.git: error: .* no tag or branch named "mian"; git says: .*mian\n.*\?ref=main/,
    "//crds?ref=^3": /no tag or branch that matches "\^3"\n.*v1.0.0, main/,
    [`//crds?ref=${"a".repeat(40)}`]: /has no commit a{40}; git says: fatal/,
    "//cdrs?ref=v1.0.0": /farm.git@v1.0.0\/\/cdrs: error: the repository has no such file or folder/,
    "//bad?ref=v1.0.0": /farm.git@v1.0.0\/\/bad\/widget.yaml:7: error: spec.scope/,
    "x//crds": /cannot be fetched: git says: fatal: .* does not appear to be a git repository/,
    "//crds?ref=--upload-pack=x": /a ref may not start with -/,
    "//crds/../..": /the path leads out of the repository/,
    "//crds/%2e%2e\\..": /the path leads out of the repository/,
    "//crds?depth=1": /the only parameter is ref/,
    "#main": /after \?ref=/,
  };
  for (const [rest, message] of Object.entries(failures))
    expect((await project.from(farm.url + rest)).messages).toEqual([expect.stringMatching(message)]);
  onlyPrograms();
  expect((await project.from(farm.url)).messages).toEqual([
    expect.stringMatching(/git is not on PATH\n.*install it/),
  ]);
  expect(project.snapshot("gen")).toEqual(before);
});

test("a server that never answers is given up", async () => {
  const { host } = await serve(() => {});
  vi.stubEnv("KGEN_PROGRAM_TIMEOUT", "0.3");
  expect((await app().from(`git+http://${host}/farm.git`)).messages).toEqual([
    expect.stringMatching(/cannot be fetched: git timed out after 0.3 s\n.*KGEN_PROGRAM_TIMEOUT/),
  ]);
});

test("the user's credentials are used, and reach no command line, message or lock", async () => {
  // Git notes here the command line of itself and of each program that it starts.
  const trace = folder();
  vi.stubEnv("GIT_TRACE", trace.path("log"));
  const farm = upstream(widget("size"));
  const { host } = await serve(busyAtFirst(behindLogin("me:hunter2", gitBackend(farm.cwd))));
  const project = app();
  project.configure({ inputs: [`git+http://me:hunter2@${host}/farm.git//crds`], output: "gen" });
  expect((await project.update()).messages).toEqual([]);
  expect(project.read("kgen.lock")).toContain(`"git+http://${host}/farm.git//crds"`);
  const refused = await project.from(
    `git+http://me:hunter3@${host}/farm.git`,
    `git+http://hunter4@${host}/farm.git`,
    `git+http://me:hunter/5@${host}/farm.git`,
  );
  expect(refused.messages).toEqual([
    expect.stringContaining("Authentication failed"),
    expect.stringContaining("git says"),
    expect.stringContaining("must be escaped"),
  ]);
  const cache = process.env["KGEN_CACHE_DIR"]!;
  expect(JSON.stringify([refused.messages, project.snapshot(relative(project.cwd, cache))])).not.toContain(
    "hunter",
  );

  const token = await serve(behindLogin("hunter6:", gitBackend(farm.cwd)));
  coldCache();
  expect((await project.from(`git+http://hunter6@${token.host}/farm.git//crds`)).messages).toEqual([]);
  expect(trace.read("log")).toContain("remote-http");
  expect(trace.read("log")).not.toContain("hunter");

  farm.git("config", "--global", "credential.helper", script("echo username=me; echo password=hunter2"));
  for (const user of ["", "me@"]) {
    coldCache();
    project.configure({ inputs: [`git+http://${user}${host}/farm.git//crds`], output: "gen" });
    expect(await project.build()).toMatchObject({ messages: [], upToDate: true });
  }
});

test("ssh goes through the user's own command, and an old server still gives a pinned commit", async () => {
  const farm = upstream(widget("size"));
  // As the simple variant, it is given a host and a command, and no way to ask for the newer protocol.
  vi.stubEnv("GIT_SSH_VARIANT", "simple");
  vi.stubEnv("GIT_SSH_COMMAND", script('test "$1" = git@127.0.0.1 && exec sh -c "$2"'));
  const project = app();
  project.configure({ inputs: [`git+ssh://git@127.0.0.1${farm.cwd}//crds?ref=main`], output: "gen" });
  expect((await project.update()).messages).toEqual([]);
  farm.release(undefined, widget("next"));
  coldCache();
  expect(await project.build()).toMatchObject({ messages: [], upToDate: true });
});

test("no hook or filter runs, and a hook that runs kgen keeps its repository", async () => {
  const farm = upstream({ ...widget("size"), ".gitattributes": "* filter=mine eol=crlf\n" });
  const hooks = folder();
  const touch = `#!/bin/sh\ntouch '${hooks.path("ran")}'\n`;
  for (const hook of ["post-checkout", "post-index-change", "reference-transaction", "filter"])
    writeFileSync(hooks.path(hook), touch, { mode: 0o755 });
  farm.git("config", "--global", "core.hooksPath", hooks.cwd);
  farm.git("config", "--global", "filter.mine.smudge", hooks.path("filter"));
  vi.stubEnv("GIT_DIR", hooks.path("repository"));
  vi.stubEnv("GIT_INDEX_FILE", hooks.path("index"));
  expect((await app().from(`${farm.url}//crds`)).messages).toEqual([]);
  expect(["ran", "repository", "index"].filter((name) => existsSync(hooks.path(name)))).toEqual([]);
  const file = join(process.env["KGEN_CACHE_DIR"]!, "sources/git", farm.first, "tree/crds/widget.yaml");
  expect(readFileSync(file, "utf8")).toBe(crd("Widget"));
});

test("links and $refs work inside the repository, and lead nowhere outside it", async () => {
  const outside = folder({ "gadget.yaml": crd("Gadget"), "schema.yaml": "type: string" });
  const referring = ($ref: string) => JSON.stringify(crdFor(withSpec({ a: { $ref } })));
  const farm = upstream(
    {
      "real/widget.yaml": crd("Widget"),
      "real/schema.yaml": "type: string",
      "crds/thing.json": referring("../real/schema.yaml"),
      "leaves/thing.json": referring(outside.path("schema.yaml")),
    },
    {
      "crds/widget.yaml": "../real/widget.yaml",
      "crds/README.md": "../absent.md",
      "out/gadget.yaml": outside.path("gadget.yaml"),
      "elsewhere/a": "/",
    },
  );
  expect(await app().from(`${farm.url}//crds`)).toMatchObject({
    messages: [],
    targets: [{ kinds: ["demo.example.com/v1/Widget", "test.example.com/v1/Thing"] }],
  });
  expect((await app().from(`${farm.url}//out`)).messages).toEqual([
    expect.stringContaining("//out/gadget.yaml: error: this link is not followed"),
  ]);
  expect((await app().from(`${farm.url}//leaves`)).messages).toEqual([
    expect.stringContaining("cannot be read"),
  ]);
});

test("a submodule that an input reaches is an error", async () => {
  const farm = upstream(
    {
      ...widget("size"),
      "kustomization.yaml": "resources: [crds/widget.yaml]",
      ...overlay(["../crds/vendor/base"]),
    },
    { "linked/vendor": "../crds/vendor" },
  );
  farm.git("update-index", "--add", "--cacheinfo", `160000,${farm.first},crds/vendor`);
  farm.git("commit", "--message", "vendor");
  const messagesOf = async (path: string) => (await app().from(farm.url + path)).messages;
  for (const path of ["//crds", "//crds/vendor", "//crds/vendor/a.yaml", "//crds/*/*.yaml", "//overlay"])
    expect(await messagesOf(path)).toEqual([expect.stringContaining("crds/vendor: error: this submodule")]);
  expect(await messagesOf("//linked")).toEqual([expect.stringContaining("linked/vendor: error: this link")]);
  expect([await messagesOf("//crds/widget.yaml"), await messagesOf("")]).toEqual([[], []]);
});

test("the fetches of all targets run side by side, and show progress", async () => {
  const farms = [upstream(widget("one")), upstream(widget("two"))];
  const held: (() => void)[] = [];
  let isOpen = false;
  const gated = (cwd: string) =>
    serve((request, response) => {
      const answer = () => void gitBackend(cwd)(request, response);
      if (isOpen) answer();
      else held.push(answer);
    });
  const hosts = await Promise.all(farms.map(({ cwd }) => gated(cwd)));
  const clientset = hosts.map(({ host }, index) => ({
    inputs: [`git+http://${host}/farm.git`],
    output: `gen${index}`,
  }));
  const result = await runBuild({
    cwd: app().cwd,
    config: { clientset },
    write: true,
    // Neither server answers until both have been asked and the user has been told.
    onProgress({ step, total }) {
      isOpen ||= step === "fetching" && total === 2 && held.length === 2;
      if (isOpen) for (const answer of held.splice(0)) answer();
    },
  });
  expect(result).toMatchObject({ failed: false, diagnostics: [] });
});

describe("the cache", () => {
  test("is shared by runs at once", async () => {
    const { url } = upstream(widget("size"));
    const runs = await Promise.all([1, 2, 3].map(() => app().command(`clientset ${url}//crds -o gen -q`)));
    expect(runs).toEqual(runs.map(() => ({ code: 0, stdout: "", stderr: "" })));
    expect(readdirSync(join(process.env["KGEN_CACHE_DIR"]!, "sources/staging"))).toEqual([]);
  });

  test("is usable after a run is killed in mid-fetch", async () => {
    const farm = upstream(widget("size"));
    const project = app();
    let posts = 0;
    const { host } = await serve((request, response) => {
      // The first lists the refs; the second belongs to the fetch.
      if (request.method === "POST" && ++posts === 2) {
        child.kill("SIGKILL");
        child.once("exit", () => response.destroy());
      } else gitBackend(farm.cwd)(request, response);
    });
    const input = `git+http://${host}/farm.git//crds`;
    const child = spawn(process.execPath, [command, "clientset", input, "-o", "gen"], {
      cwd: project.cwd,
      stdio: "ignore",
    });
    expect(await once(child, "exit")).toEqual([null, "SIGKILL"]);
    expect(readdirSync(join(process.env["KGEN_CACHE_DIR"]!, "sources/staging"))).toHaveLength(1);
    expect((await project.from(input)).messages).toEqual([]);
  });

  test("mends a damaged entry, with a lock or without, even outside the input's path", async () => {
    const farm = upstream({
      ...widget("size"),
      "crds/kustomization.yaml": "resources: [widget.yaml]",
      ...overlay(["../crds"]),
    });
    const project = app();
    project.configure({ inputs: [`${farm.url}//overlay`], output: "gen" });
    await project.update();
    const before = project.snapshot();
    const entry = join(process.env["KGEN_CACHE_DIR"]!, "sources/git", farm.first);
    const damages = [
      () => writeFileSync(join(entry, "tree/crds/widget.yaml"), crd("Gadget")),
      () => rmSync(join(entry, "tree/overlay"), { recursive: true }),
      () => writeFileSync(join(entry, "omitted.json"), ""),
    ];
    for (const damage of damages) {
      damage();
      expect(await project.build()).toMatchObject({ messages: [], upToDate: true });
      damage();
      project.remove("kgen.lock");
      await project.update();
      expect(project.snapshot()).toEqual(before);
    }
  });
});

describe("an address", () => {
  test.each([
    ["git+https://h/a/b.git//c/d/?ref=v1", { url: "https://h/a/b.git", path: "c/d", ref: "v1" }],
    [
      "git+https://me:p@ss@h:8443/b?ref=a/b",
      {
        url: "https://h:8443/b",
        login: { username: "me", password: "p@ss" },
        id: "git+https://h:8443/b",
        path: "",
        ref: "a/b",
      },
    ],
    ["git+ssh://git@h:acme/b.git//c", { url: "git@h:acme/b.git", id: "git+ssh://h/acme/b.git" }],
    [
      "git+ssh://git@h:22/b.git//c/v?/*.yaml",
      { url: "ssh://git@h:22/b.git", path: "c/v?/*.yaml", ref: undefined },
    ],
    ["git+file://../b//c", { url: "file:///work/b", id: "git+file:../b" }],
    ["git+file:///srv/my%20b//./c", { url: "file:///srv/my b", path: "c" }],
    ["git+file:///C:/work/b//c", { url: "file:///C:/work/b", path: "c" }],
    ["git+file:C:\\work\\b//config\\crd", { url: "file:///C:/work/b", path: "config/crd" }],
    ["git+file://C:/work/b", { url: "file:///C:/work/b" }],
  ])("%s", (input, parts) => {
    expect(parseGitAddress(input, "/work/app")).toMatchObject(parts);
  });

  test.each([
    "git+ext://sh",
    "git+ssh://-oProxyCommand=x/a",
    "git+ssh://me@%2Dx/a",
    "git+ssh://me:secret@h/a",
    "git+https://h/a//C:\\x",
    "git+https://h/a///etc",
    "git+https://h/a\n",
  ])("%j is refused", (input) =>
    expect(() => parseGitAddress(input, "/")).toThrow(
      /not supported|start with -|leads out|control|no password/,
    ),
  );

  test.each([
    ["https://me:se/cr@et@h/a?token=x", "https://h/a"],
    ["https://me:se?cret@h/a", "https://h/a"],
    ["https://h:8080?mail=me@h", "https://h:8080"],
    ["http://[::1]:80/a@b", "http://[::1]:80/a@b"],
    ["https://token@h:8080/pkg@1.0/a.yaml", "https://h:8080/pkg@1.0/a.yaml"],
    ["https://h:8080/pkg@1.0/a.yaml", "https://h:8080/pkg@1.0/a.yaml"],
    ["oci://h/farm@sha256:1", "oci://h/farm@sha256:1"],
    ["C://work/me@h/a?.yaml", "C://work/me@h/a?.yaml"],
  ])("%s is shown as %s", (input, shown) => expect(displayInput(input)).toBe(shown));
});
