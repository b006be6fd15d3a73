import { execFile } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { renameSync, symlinkSync } from "node:fs";
import { Agent } from "node:https";
import { connect as dial } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { Manager, type ManagerOptions } from "kgen/controller";
import type { Transport } from "kgen/runtime";
import { FakeServer } from "kgen/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { Manor } from "../../generated-samples/operator/gen/farm.example.com/v1/index.js";
import { schemas } from "../../generated-samples/operator/gen/schemas.js";
import { addManorConversion } from "../../generated-samples/operator/src/manor-conversion.js";
import { CertificateAuthority, type CertificatePair } from "../../src/testing/cluster/certificates.js";
import { eventually, gate, quiesce } from "../controller/harness.js";
import { root, scratch, writeFiles } from "../support/generate.js";
import { ManualClock } from "../support/manual-clock.js";
import { admissionReview, conversionReview, manor, recordingLogger, sendTls, VALIDATE } from "./harness.js";

const authority = new CertificateAuthority();
const filesOf = ({ cert, key }: CertificatePair) => ({ "tls.crt": cert, "tls.key": key });
const serialOf = ({ cert }: CertificatePair) => new X509Certificate(cert).serialNumber;

function setUp(
  options: Partial<ManagerOptions> = {},
  transport: Transport = new FakeServer({ schemas }).transport,
) {
  const pair = authority.issueServer();
  const certDir = options.webhooks?.certDir ?? scratch(filesOf(pair));
  const { logs, logger } = recordingLogger();
  const manager = new Manager(transport, {
    name: "test",
    logger,
    healthAddress: "127.0.0.1:0",
    ...options,
    webhooks: { address: "127.0.0.1:0", certDir, ...options.webhooks },
  });
  onTestFinished(() => manager.stop().catch(() => {}));
  const post = (path = VALIDATE, body: object = admissionReview(manor()), more = {}) =>
    sendTls({ port: manager.ports.webhooks, path, method: "POST", ca: authority.cert, ...more }, body);
  const readyz = async () => (await fetch(`http://127.0.0.1:${manager.ports.health}/readyz?verbose`)).text();
  return { manager, pair, certDir, logs, post, readyz };
}

/** A fake whose lists and watches wait for the gate. */
function slowServer() {
  const { transport } = new FakeServer({ schemas });
  const lists = gate();
  const slow = Object.create(transport, {
    request: { value: (request: never) => lists.opened.then(() => transport.request(request)) },
    stream: { value: (request: never) => lists.opened.then(() => transport.stream(request)) },
    namespace: { value: "default" },
    fieldManager: { value: undefined },
  });
  return { slow, lists };
}

describe("the certificate", () => {
  test("is reloaded when the kubelet swaps a Secret's link, and open connections go on", async () => {
    const [first, second] = [authority.issueServer(), authority.issueServer()];
    const certDir = scratch();
    writeFiles(join(certDir, "..1"), filesOf(first));
    symlinkSync("..1", join(certDir, "..data"));
    for (const name of ["tls.crt", "tls.key"]) symlinkSync(join("..data", name), join(certDir, name));
    const { manager, post } = setUp({ webhooks: { certDir } });
    manager.webhook(Manor).validate(() => {});
    await manager.start();
    const agent = new Agent({ keepAlive: true });
    expect((await post(undefined, undefined, { agent })).serial).toBe(serialOf(first));

    writeFiles(join(certDir, "..2"), filesOf(second));
    symlinkSync("..2", join(certDir, "..next"));
    renameSync(join(certDir, "..next"), join(certDir, "..data"));
    await eventually(async () => expect((await post()).serial).toBe(serialOf(second)), 50);
    expect(await post(undefined, undefined, { agent })).toMatchObject({ code: 200, serial: serialOf(first) });
  });

  test("stays in use while its successor is half written", async () => {
    const { manager, pair, certDir, logs, post } = setUp();
    manager.webhook(Manor).validate(() => {});
    await manager.start();
    const next = authority.issueServer();
    writeFiles(certDir, { "tls.crt": next.cert });
    await eventually(() =>
      expect(logs.at(-1)).toMatchObject({
        level: "warn",
        error: expect.stringContaining("is not the key of"),
      }),
    );
    expect(await post()).toMatchObject({ code: 200, serial: serialOf(pair) });
    writeFiles(certDir, { "tls.key": next.key });
    await eventually(async () => expect((await post()).serial).toBe(serialOf(next)), 50);
  });

  test("may be saved with a byte order mark and Windows line ends", async () => {
    const { cert, key } = authority.issueServer();
    const saved = (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
    const certDir = scratch({ "a.pem": Buffer.from(saved(cert), "utf16le"), "b.pem": saved(key) });
    const { manager, post } = setUp({ webhooks: { certDir, certName: "a.pem", keyName: "b.pem" } });
    manager.webhook(Manor).validate(() => {});
    await manager.start();
    expect((await post()).code).toBe(200);
  });

  test.each([
    [{}, /cannot serve webhooks without a certificate.*tls\.crt/],
    [{ ...filesOf(authority.issueServer()), "tls.key": "" }, /tls\.key holds no usable private key/],
  ])("a bad one fails the start, by name", async (files, message) => {
    const { manager } = setUp({ webhooks: { certDir: scratch(files) } });
    manager.webhook(Manor).validate(() => {});
    await expect(manager.start()).rejects.toThrow(message);
  });

  test("is not needed without handlers", async () => {
    const { manager } = setUp({ webhooks: { certDir: scratch() } });
    await manager.start();
    expect(manager.ports.webhooks).toBeUndefined();
    expect(() => manager.webhook(Manor)).toThrow("already been started");
  });

  test("clientCaName admits only that authority's clients", async () => {
    const certDir = scratch({ ...filesOf(authority.issueServer()), "ca.crt": authority.cert });
    const { manager, post } = setUp({ webhooks: { certDir, clientCaName: "ca.crt" } });
    manager.webhook(Manor).validate(() => {});
    await manager.start();
    expect((await post(undefined, undefined, authority.issueClient("apiserver", []))).code).toBe(200);
    await expect(post()).rejects.toThrow(/certificate required|hang up|ECONNRESET|EPIPE/);
    await expect(
      post(undefined, undefined, new CertificateAuthority().issueClient("other", [])),
    ).rejects.toThrow(/alert|hang up|ECONNRESET|EPIPE/);
  });
});

test("before the caches sync, conversion is served and counts as ready, and admission waits", async () => {
  const { slow, lists } = slowServer();
  const { manager, post, readyz } = setUp({}, slow);
  const informer = manager.informers.informerFor(Manor);
  const synced: boolean[] = [];
  manager.webhook(Manor).validate(() => void synced.push(informer.hasSynced()));
  addManorConversion(manager);
  const started = manager.start();
  await eventually(async () => expect(await readyz()).toMatch(/\[\+\]webhook-server ok\nok$/));
  const admitted = post();
  expect((await post("/convert", conversionReview("v2", [manor()]))).text).toContain('"Success"');
  await eventually(async () =>
    expect(await manager.metrics.metrics()).toContain(`in_flight{webhook="${VALIDATE}"} 1`),
  );
  lists.open();
  await started;
  expect([(await admitted).code, synced]).toEqual([200, [true]]);
});

describe("a stop", () => {
  async function busy(options = {}) {
    const context = setUp(options);
    const [entered, done] = [gate(), gate()];
    context.manager.webhook(Manor).validate(() => (entered.open(), done.opened));
    await context.manager.start();
    const reply = context.post(undefined, undefined, { agent: new Agent({ keepAlive: true }) });
    await entered.opened;
    return { ...context, reply, done };
  }

  test("is not ready, takes no new connection, and answers the requests under way", async () => {
    const { manager, reply, done, readyz } = await busy();
    const port = manager.ports.webhooks!;
    const silent = dial(port, "127.0.0.1").on("error", () => {});
    await once(silent, "connect");
    let isStopped = false;
    const stopped = manager.stop().then(() => (isStopped = true));
    await eventually(async () => expect(await readyz()).toContain("[-]webhook-server failed"));
    await expect(once(dial(port, "127.0.0.1"), "connect")).rejects.toThrow("ECONNREFUSED");
    expect(isStopped).toBe(false);
    done.open();
    expect(await reply).toMatchObject({ code: 200, headers: { connection: "close" } });
    await stopped;
  });

  test("gives up on a handler after shutdownTimeoutMs", async () => {
    const clock = new ManualClock();
    const { manager, reply } = await busy({ clock, shutdownTimeoutMs: 5000 });
    const cut = reply.catch((error) => error.code);
    const stopped = manager.stop();
    await quiesce();
    await clock.advance(5000);
    await stopped;
    expect(await cut).toBe("ECONNRESET");
  });
});

test("the metrics have controller-runtime's names", async () => {
  const { manager, post } = setUp();
  manager.webhook(Manor).validate(({ spec }) => void spec.ports.length);
  manager
    .conversion(Manor)
    .spoke(
      { ...Manor, version: "v2", apiVersion: "farm.example.com/v2" } as never,
      { toHub: JSON.parse, fromHub: JSON.parse } as never,
    );
  await manager.start();
  await post();
  await post(VALIDATE, {});
  await post("/elsewhere");
  await post("/convert", conversionReview("v2", [manor()]));
  const text = await manager.metrics.metrics();
  const webhook = `webhook="${VALIDATE}"`;
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      `controller_runtime_webhook_requests_total{${webhook},code="200"} 1`,
      `controller_runtime_webhook_requests_total{${webhook},code="400"} 1`,
      `controller_runtime_webhook_requests_total{${webhook},code="500"} 0`,
      `controller_runtime_webhook_requests_in_flight{${webhook}} 0`,
      `controller_runtime_webhook_latency_seconds_count{${webhook}} 2`,
      "controller_runtime_webhook_panics_total 1",
      "controller_runtime_conversion_webhook_panics_total 1",
      "certwatcher_read_certificate_errors_total 0",
      expect.stringMatching(/^certwatcher_read_certificate_total [1-9]/),
    ]),
  );
  expect(text).not.toContain("elsewhere");
});

test("a controller without webhooks loads no certificate library and no TLS server", async () => {
  const script = `
    const { Manager, jsonLogger } = require("kgen/controller");
    const transport = { namespace: "default", request() {} };
    const manager = new Manager(transport, { name: "a", webhooks: {}, logger: jsonLogger({ level: "silent" }) });
    manager.start().then(() => manager.stop()).then(() => console.log(Object.keys(require.cache).join("\\n")));`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=commonjs", "-e", script], {
    cwd: root,
  });
  expect(stdout).toMatch(/controller\.cjs/);
  expect(stdout).not.toMatch(/peculiar|asn1|dist.(?:server|x509)-|fast-check/);
});
