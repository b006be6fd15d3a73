import { describe, expect, test } from "vitest";
import { isApiError, isTransportClosed } from "../../src/runtime/public.js";
import { FakeServer } from "../../src/testing/index.js";
import { generateInScratch } from "../support/generate.js";
import { ManualClock } from "../support/manual-clock.js";

const { Clientset } = await (await generateInScratch({ builtin: ["core/v1"] })).load();

const pod = (name: string, ...containers: string[]) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name },
  spec: { containers: containers.map((container) => ({ name: container, image: "x" })) },
});

function start() {
  const clock = new ManualClock();
  const server = new FakeServer({ clock, objects: [pod("web", "app"), pod("db", "main", "backup")] });
  return { server, clock, pods: new Clientset(server.transport).coreV1().pods("default") };
}

async function all(chunks: AsyncIterable<string>) {
  let text = "";
  for await (const chunk of chunks) text += chunk;
  return text;
}

// A real server says the same, but a real transport then waits ten seconds and tries again.
test("an eviction waits for a budget whose status nobody has written", async () => {
  const { server, pods } = start();
  server.add({ ...pod("up", "app"), status: { phase: "Running" } });
  server.add({
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { name: "all" },
    spec: { selector: {} },
  });
  const causes = [{ message: "The disruption budget all is still being processed by the server." }];
  await expect(pods.evict("up")).rejects.toMatchObject({
    code: 429,
    status: { details: { causes, retryAfterSeconds: 10 } },
  });
});

describe("logs", () => {
  test("are cut as the options say", async () => {
    const { server, clock, pods } = start();
    const log = server.containerLog({ name: "web" });
    log.write("one\ntwo\n");
    await clock.advance(60_000);
    log.write("three");
    const read = (options = {}) => all(pods.logs("web", options));
    const now = new Date(clock.now()).toISOString();
    expect(await read()).toBe("one\ntwo\nthree\n");
    expect(await read({ tailLines: 2 })).toBe("two\nthree\n");
    expect(await read({ tailLines: 0 })).toBe("");
    expect(await read({ limitBytes: 5, follow: true })).toBe("one\nt");
    expect(await read({ sinceSeconds: 30 })).toBe("three\n");
    expect(await read({ sinceTime: now, timestamps: true })).toBe(`${now.replace("Z", "000000Z")} three\n`);
    await expect(read({ previous: true })).rejects.toThrow(
      'previous terminated container "app" in pod "web" not found',
    );
    log.restart();
    log.write("again");
    expect([await read(), await read({ previous: true, tailLines: 1 })]).toEqual(["again\n", "three\n"]);
  });

  test.each(["end", "delete"])("are followed until the container's %s", async (ending) => {
    const { server, pods } = start();
    const log = server.containerLog({ name: "db", container: "main" });
    log.write("one");
    const stream = pods.logs("db", { container: "main", follow: true });
    expect((await stream.next()).value).toBe("one\n");
    log.write("two");
    await (ending === "end" ? log.end() : pods.delete("db"));
    expect(await all(stream)).toBe("two\n");
  });

  test("that nobody wrote are refused, and so is a misspelt filter", async () => {
    const { server, pods } = start();
    server.containerLog({ name: "db", container: "main" });
    await expect(all(pods.logs("db", { container: "backup" }))).rejects.toThrow(/containerLog \(501/);
    expect(() => server.containerLog({ pod: "db" } as object)).toThrow('no "pod"');
  });
});

describe("exec", () => {
  test("runs the newest script that matches", async () => {
    const { server, pods } = start();
    await expect(pods.exec("web", ["true"])).rejects.toThrow(/onExec \(501/);
    server.onExec({}, ({ name, container, command }) => ({
      stdout: JSON.stringify([name, container, command]),
    }));
    const remove = server.onExec({ container: "backup" }, async ({ readStdin }) => ({
      stderr: await readStdin(),
      exitCode: 3,
    }));
    expect(await pods.exec("web", ["echo", "a,b"])).toEqual({
      stdout: '["web","app",["echo","a,b"]]',
      stderr: "",
      exitCode: 0,
    });
    const options = { container: "backup", stdin: "é" };
    expect(await pods.exec("db", ["cat"], options)).toEqual({ stdout: "", stderr: "é", exitCode: 3 });
    remove();
    expect((await pods.exec("db", ["cat"], options)).exitCode).toBe(0);
    expect(server.requestsTo({ subresource: "exec" }).at(-1)).toMatchObject({
      name: "db",
      command: ["cat"],
      code: 101,
    });
  });

  test("is refused as on a server, and a script that throws is a command that cannot start", async () => {
    const { server, pods } = start();
    server.onExec({}, () => Promise.reject(new Error("sh: not found")));
    await expect(pods.exec("gone", ["sh"])).rejects.toThrow('pods "gone" not found');
    await expect(pods.exec("db", ["sh"])).rejects.toThrow("choose one of: [main backup]");
    await expect(pods.exec("web", ["sh"])).rejects.toSatisfy(
      (error) => isApiError(error) && /sh: not found/.test(error.message),
    );
  });

  test("talks both ways while it runs", async () => {
    const { server, pods } = start();
    server.onExec({}, async ({ stdin, stdout, stderr, resizes }) => {
      for await (const { columns, rows } of resizes) {
        stderr(`${columns}x${rows}`);
        break;
      }
      for await (const chunk of stdin) stdout(chunk);
    });
    const shell = await pods.spawn("web", ["sh"], { tty: true });
    const [input, output] = [shell.stdin.getWriter(), shell.stdout.getReader()];
    shell.resize(80, 24);
    expect(new TextDecoder().decode((await output.read()).value)).toBe("80x24");
    await input.write(Uint8Array.of(0, 255));
    expect([...(await output.read()).value]).toEqual([0, 255]);
    await input.close();
    expect(await shell.exitCode).toBe(0);
  });

  test("ends with its pod, or its transport", async () => {
    const { server, pods } = start();
    const signals: AbortSignal[] = [];
    server.onExec({}, ({ signal }) => new Promise(() => signals.push(signal)));
    const [web, db] = [
      await pods.spawn("web", ["sleep"]),
      await pods.spawn("db", ["sleep"], { container: "main" }),
    ];
    await pods.delete("web");
    expect(await web.exitCode).toBe(137);
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]);
    await server.close();
    await expect(db.exitCode).rejects.toSatisfy(isTransportClosed);
    expect(signals[1]!.aborted).toBe(true);
  });
});
