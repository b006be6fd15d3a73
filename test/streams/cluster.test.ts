import { execFile, spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { promisify } from "node:util";
import { Manager } from "kgen/controller";
import * as kgen from "kgen/runtime";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { eventually, failureOf, folder, listen, open, serve } from "../rest/mocks.js";
import { httpProxy, socksProxy } from "../rest/proxies.js";
import { hasCluster, kubernetesMinor } from "../support/cluster.js";
import { generateInScratch, root, writeFiles } from "../support/generate.js";
import { type ClusterWithNode, NODE_NAME, startClusterWithNode } from "./kubelet.js";
import { measureStreams } from "./memory.js";

const PROTOCOLS = kubernetesMinor >= 30 ? ["v5", "v4"] : ["v4"];
const APP = { container: "app" };
const sh = (script: string) => ["sh", "-c", script];
const digest = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest("hex");
const echoServer = () => listen(net.createServer((socket) => socket.pipe(socket)));

/** Sends the bytes, and reads as many back. */
async function roundTrip(port: number, bytes: Buffer): Promise<Buffer> {
  const socket = net.connect(port, "127.0.0.1");
  socket.write(bytes);
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of socket) {
    chunks.push(chunk);
    if ((length += chunk.length) >= bytes.length) break;
  }
  return Buffer.concat(chunks);
}

let Clientset: any;
let generated: string;
beforeAll(async () => {
  const include = ["Pod", "Service", "Node"];
  const clientset = await generateInScratch({ builtin: ["core/v1"], include });
  generated = clientset.folder;
  ({ Clientset } = await clientset.load());
});
const podsOn = (transport: kgen.Transport): kgen.PodConnections =>
  new Clientset(transport).coreV1().pods("default");

describe.skipIf(!hasCluster).each(PROTOCOLS)("through a real server, with %s", (protocol) => {
  /** For what does not depend on the protocol. */
  const runsOnce = protocol === PROTOCOLS[0];
  let node: ClusterWithNode;
  let pods: kgen.PodConnections;
  beforeAll(async () => {
    node = await startClusterWithNode({ v5: protocol === "v5" });
    await node.addPod("web");
    pods = podsOn(node.cluster.transport);
  });
  afterAll(() => node?.stop());

  if (runsOnce)
    describe("the stand-in kubelet", () => {
      const kubectl = (...words: string[]): [string, string[]] => [
        node.cluster.binaries.kubectl!,
        ["--kubeconfig", node.cluster.kubeconfig, "--cache-dir", folder().path, ...words],
      ];

      test("serves kubectl exec", async () => {
        const run = promisify(execFile)(
          ...kubectl("exec", "-i", "web", "-c", "app", "--", ...sh("cat; exit 3")),
        );
        run.child.stdin?.end("hello");
        await expect(run).rejects.toMatchObject({ code: 3, stdout: "hello" });
      });

      test("serves kubectl port-forward", async () => {
        const { port } = await echoServer();
        const child = spawn(...kubectl("port-forward", "--address", "127.0.0.1", "web", `:${port}`));
        onTestFinished(() => void child.kill());
        const localPort = Number(/127\.0\.0\.1:(\d+)/.exec(String(await once(child.stdout, "data")))?.[1]);
        expect(String(await roundTrip(localPort, Buffer.from("hello")))).toBe("hello");
      });
    });

  describe("exec", () => {
    test("gives both outputs and the exit code, and passes each word as it is", async () => {
      const words = ["a b", "", "é&x=1%20+'\"\n"];
      const command = [...sh('printf "[%s]" "$CONTAINER" "$@"; echo oops >&2; exit 3'), "sh", ...words];
      expect(await pods.exec("web", command, { container: "sidecar" })).toEqual({
        stdout: `[sidecar][${words.join("][")}]`,
        stderr: "oops\n",
        exitCode: 3,
      });
      expect(await pods.exec("web", ["cat"], { ...APP, stdin: "" })).toEqual({
        stdout: "",
        stderr: "",
        exitCode: 0,
      });
    });

    test("keeps split characters whole, and a byte order mark", async () => {
      const script = 'process.stdout.write("\\ufeff" + "é€😀".repeat(100000))';
      const { stdout } = await pods.exec("web", [process.execPath, "-e", script], APP);
      expect(stdout === `\ufeff${"é€😀".repeat(100_000)}`).toBe(true);
    });

    test("stops at its limit", async () => {
      const limited = (bytes: number) =>
        pods.exec("web", sh(`head -c ${bytes} /dev/zero; printf x >&2`), { ...APP, maxOutputBytes: 1000 });
      expect((await limited(999)).stdout).toHaveLength(999);
      await expect(limited(1000)).rejects.toThrow("over 1000 bytes; raise maxOutputBytes, or use spawn");
      await expect(pods.exec("web", ["yes"], APP)).rejects.toThrow("over 16777216 bytes");
    });

    test("a command that cannot start is an error", async () => {
      const error = await failureOf(pods.exec("web", ["no-such-command"], APP));
      expect(error).toSatisfy(kgen.isApiError);
      expect(error.message).toMatch(
        /^get pods\/exec "web" in namespace "default": .*executable file not found/,
      );
    });

    test("a refusal is an ApiError with the server's message", async () => {
      const missing = await failureOf(pods.exec("absent", ["true"]));
      expect(missing).toSatisfy(kgen.isNotFound);
      expect(missing.message).toContain('pods "absent" not found');
      await expect(pods.exec("web", ["true"])).rejects.toThrow(
        "a container name must be specified for pod web",
      );
      const jane = podsOn(await open({ kubeconfig: node.cluster.kubeconfig, impersonate: { user: "jane" } }));
      for (const call of [
        jane.exec("web", ["cat"], { stdin: "x" }),
        jane.attach("web"),
        jane.portForward("web", 80),
      ].map(failureOf)) {
        expect(await call).toSatisfy(kgen.isForbidden);
        expect((await call).message).toContain('User "jane" cannot get resource "pods/');
      }
    });

    if (protocol === "v5")
      test("closes the input: text, bytes or a stream", async () => {
        expect((await pods.exec("web", ["cat"], { ...APP, stdin: "é\n" })).stdout).toBe("é\n");
        // More than the server takes in one message.
        const bytes = randomBytes(40 << 20);
        expect((await pods.exec("web", ["sha256sum"], { ...APP, stdin: bytes })).stdout).toContain(
          digest(bytes),
        );
        const stdin = Readable.from(["a", Buffer.from("b")]);
        expect((await pods.exec("web", ["cat"], { ...APP, stdin })).stdout).toBe("ab");
      });

    if (protocol === "v5")
      test("an input that fails is an error, and one that never ends is not", async () => {
        async function* failing() {
          yield "a";
          throw new Error("the disk is gone");
        }
        await expect(pods.exec("web", ["cat"], { ...APP, stdin: failing() })).rejects.toThrow(
          "the disk is gone",
        );
        const stdin = new Readable({ read() {} });
        stdin.push("xyz");
        expect(await pods.exec("web", ["head", "-c", "2"], { ...APP, stdin })).toMatchObject({
          stdout: "xy",
          exitCode: 0,
        });
      });

    if (protocol === "v4")
      test("with input, is refused before the command runs", async () => {
        const file = join(folder().path, "ran");
        await expect(pods.exec("web", ["tee", file], { ...APP, stdin: "x" })).rejects.toThrow(
          "cannot close standard input, which needs v5.channel.k8s.io",
        );
        expect(existsSync(file)).toBe(false);
      });

    test("goes by client certificate and impersonated groups, through a proxy of either kind", async () => {
      const kubeconfig = node.cluster.kubeconfigFor({ name: "admin", groups: ["system:masters"] });
      const impersonate = { user: "jane", groups: ["dev", "system:masters"] };
      for (const [scheme, proxy] of [
        ["http", await httpProxy({ login: "me:pw" })],
        ["socks5", await socksProxy("me:pw")],
      ] as const) {
        const transport = await open({
          kubeconfig,
          impersonate,
          proxyUrl: `${scheme}://me:pw@${proxy.address}`,
        });
        expect((await podsOn(transport).exec("web", ["echo", "hi"], APP)).stdout).toBe("hi\n");
        expect(proxy.targets).toEqual([new URL(node.cluster.url).host]);
      }
    });

    test("works from the dynamic client, on a manager's transport", async () => {
      const { transport } = new Manager(node.cluster.transport, { name: "test" });
      const dynamic = new kgen.DynamicClient(transport).resource(
        { group: "", version: "v1", resource: "pods" },
        "default",
      );
      expect((await dynamic.exec("web", ["echo", "hi"], APP)).stdout).toBe("hi\n");
      await using tunnel = await dynamic.portForward("web", (await echoServer()).port);
      expect(String(await roundTrip(tunnel.localPort, Buffer.from("hi")))).toBe("hi");
    });
  });

  describe("spawn and attach", () => {
    test("bytes arrive exact", async () => {
      const bytes = randomBytes(8 << 20);
      await using child = await pods.spawn("web", ["head", "-c", String(bytes.length)], APP);
      const [echoed] = await Promise.all([buffer(child.stdout), child.stdin.getWriter().write(bytes)]);
      expect([digest(echoed), await child.exitCode]).toEqual([digest(bytes), 0]);
    });

    test("a terminal has one output and can be resized", async () => {
      await using shell = await pods.spawn("web", ["sh"], { ...APP, tty: true });
      let seen = "";
      const reading = shell.stdout.pipeTo(
        new WritableStream({ write: (chunk) => void (seen += Buffer.from(chunk).toString()) }),
      );
      shell.resize(120, 40);
      await eventually(() => seen).toBe("resized to 120x40\n");
      expect(() => shell.resize(0, 40)).toThrow("cannot have 0 columns");
      await shell.stdin.getWriter().write("echo oops >&2; exit 7\n");
      await reading;
      expect([seen, await text(shell.stderr), await shell.exitCode]).toEqual([
        "resized to 120x40\noops\n",
        "",
        7,
      ]);
    });

    test("attach joins the main process", async () => {
      await using main = await pods.attach("web", { container: "sidecar" });
      await main.stdin.getWriter().write("hello\nexit\n");
      expect([await text(main.stdout), await main.exitCode]).toEqual(["sidecar: hello\n", 0]);
    });

    test("closing the input ends cat, or is an error", async () => {
      await using child = await pods.spawn("web", ["cat"], APP);
      const outcomes = await Promise.allSettled([child.stdin.close(), child.exitCode]);
      const failure = { reason: { message: expect.stringContaining("cannot close standard input") } };
      expect(outcomes).toMatchObject(
        protocol === "v5" ? [{ status: "fulfilled" }, { value: 0 }] : [failure, failure],
      );
    });
  });

  // A tunnel speaks v4 to every server.
  if (runsOnce)
    describe("a tunnel", () => {
      test("listens on loopback, touches the port only when used, and serves many at once", async () => {
        const { port, sockets } = await echoServer();
        await using tunnel = await pods.portForward("web", port);
        expect([tunnel.localAddress, sockets.length]).toEqual(["127.0.0.1", 0]);
        const sent = Array.from({ length: 70 }, () => randomBytes(100_000));
        const echoed = await Promise.all(sent.map((bytes) => roundTrip(tunnel.localPort, bytes)));
        expect(echoed.map(digest)).toEqual(sent.map(digest));
        await eventually(() => sockets.filter(({ destroyed }) => !destroyed).length).toBe(0);
        expect(sockets).toHaveLength(70);
      });

      test("outlives a connection that fails, and reports it", async () => {
        const server = net.createServer((socket) => socket.end("back"));
        const { port } = await listen(server);
        await once(server.close(), "close");
        const errors: unknown[] = [];
        await using tunnel = await pods.portForward("web", port, { onError: (error) => errors.push(error) });
        await expect(text(net.connect(tunnel.localPort, "127.0.0.1"))).rejects.toThrow("ECONNRESET");
        await eventually(() => errors).toMatchObject([
          { code: "ERR_PORT_FORWARD", message: expect.stringContaining("connection refused") },
        ]);
        await once(server.listen(port, "127.0.0.1"), "listening");
        expect(await text(net.connect(tunnel.localPort, "127.0.0.1"))).toBe("back");
      });

      test("a client that has finished sending still gets its answer, and then the end", async () => {
        await using tunnel = await pods.portForward("web", (await echoServer()).port);
        const bytes = randomBytes(4 << 20);
        expect(digest(await buffer(net.connect(tunnel.localPort, "127.0.0.1").end(bytes)))).toBe(
          digest(bytes),
        );
      });

      test("a missing pod, a bad port or a busy local port fails the call", async () => {
        expect(await failureOf(pods.portForward("absent", 80))).toSatisfy(kgen.isNotFound);
        await expect(pods.portForward("web", 0)).rejects.toThrow("from 1 to 65535, not 0");
        const { port: localPort } = await echoServer();
        await expect(pods.portForward("web", 80, { localPort })).rejects.toMatchObject({
          code: "EADDRINUSE",
        });
      });
    });

  if (runsOnce)
    test("more than may be held passes a slow reader, through spawn and a tunnel", async () => {
      const megabytes = protocol === "v5" ? 1074 : 120;
      for (const { peakMegabytes, isExact } of await measureStreams(
        node.cluster.kubeconfig,
        "web",
        megabytes,
      )) {
        expect(isExact).toBe(true);
        expect(peakMegabytes).toBeLessThan(150);
      }
    });

  if (runsOnce)
    test("the manual's sample runs as it stands", async () => {
      const sample = /```ts\n(.*?)```/s.exec(readFileSync(join(root, "docs/pods.md"), "utf8"))![1]!;
      const { port } = await serve((response) => response.end("Welcome"));
      // The stand-in's pods have this machine's ports, and nothing schedules them.
      const source = sample
        .replace("connect()", `connect({ kubeconfig: ${JSON.stringify(node.cluster.kubeconfig)} })`)
        .replace("spec: {", `spec: { nodeName: "${NODE_NAME}",`)
        .replace(", 80)", `, ${port})`);
      writeFiles(generated, { "sample.ts": source });
      using log = vi.spyOn(console, "log").mockReturnValue();
      const finished = import(join(generated, "sample.ts"));
      await vi.waitFor(() => node.markRunning("default", "demo"), 30_000);
      await finished;
      expect(log.mock.calls).toEqual([["hello\n"], ["Welcome"]]);
      expect(await failureOf(pods.exec("demo", ["true"]))).toSatisfy(kgen.isNotFound);
    });

  if (runsOnce)
    test("a client generated from the cluster has the same methods", async () => {
      const source = {
        cluster: { kubeconfig: node.cluster.kubeconfig },
        include: ["Pod", "Service", "Node"],
      };
      const core = new (await (await generateInScratch(source)).load()).Clientset(
        node.cluster.transport,
      ).coreV1();
      expect((await core.pods("default").exec("web", ["echo", "hi"], APP)).stdout).toBe("hi\n");
      expect(await failureOf(core.services("default").proxy("absent", { port: 80 }))).toSatisfy(
        kgen.isNotFound,
      );
      expect(await failureOf(core.nodes().proxy("absent"))).toSatisfy(kgen.isNotFound);
    });

  // The server proxies to no loopback address, so only its refusals can show that it understood the target.
  if (runsOnce)
    test("the server understands each kind's proxy request", async () => {
      const core = new Clientset(node.cluster.transport).coreV1();
      const services = core.services("default");
      await services.create({ metadata: { name: "web" }, spec: { ports: [{ name: "metrics", port: 80 }] } });
      await expect(services.proxy("web", { port: 81 })).rejects.toThrow(
        'no service port 81 found for service "web"',
      );
      await expect(pods.proxy("absent", { scheme: "https", port: 1, path: "/a/b" })).rejects.toThrow(
        'pods "absent" not found',
      );
      await expect(core.nodes().proxy(NODE_NAME, { path: "/healthz" })).rejects.toThrow(
        "address not allowed",
      );
    });

  test("a server that dies before the exit status is an error, after the output so far", async () => {
    const child = await pods.spawn("web", sh("echo started; cat"), APP);
    const reader = child.stdout.getReader();
    expect(Buffer.from((await reader.read()).value!).toString()).toBe("started\n");
    await node.cluster.killApiServer();
    expect(await failureOf(child.exitCode)).toSatisfy(kgen.isNetworkError);
    await expect(reader.read()).rejects.toThrow("ECONNRESET");
  });
});
