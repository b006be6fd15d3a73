import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { isConfigError, isTransportClosed, isUnauthorized } from "kgen/runtime";
import { describe, expect, test, vi } from "vitest";
import { launchOnWindows } from "../../src/runtime/rest/auth/windows-command.js";
import { ManualClock } from "../support/manual-clock.js";
import {
  authority,
  eventually,
  failureOf,
  folder,
  GET,
  json,
  kubeconfigOf,
  open,
  serveTls,
  trusted,
  type Handler,
} from "./mocks.js";

const V1 = "client.authentication.k8s.io/v1";
const V1BETA1 = `${V1}beta1`;

interface Run {
  pid: number;
  args: string[];
  env: Record<string, string>;
}

/** `script` runs with `run`, its number from 1, and `print(status)`. */
async function setUp(
  script: string,
  { exec = {}, user = {}, handler = undefined as Handler | undefined } = {},
) {
  const [mock, files, clock] = [await serveTls(handler), folder(), new ManualClock()];
  const log = join(files.path, "runs");
  const plugin = files.write(
    "bin/plugin.cjs",
    `#!${process.execPath}
    const fs = require("fs"), log = ${JSON.stringify(log)}, { pid, env } = process;
    fs.appendFileSync(log, JSON.stringify({ pid, env, args: process.argv.slice(2) }) + "\\n");
    const run = fs.readFileSync(log, "utf8").trim().split("\\n").length;
    const { apiVersion } = JSON.parse(env.KUBERNETES_EXEC_INFO);
    const print = (status) => console.log(JSON.stringify({ apiVersion, kind: "ExecCredential", status }));
    ${script}`,
  );
  chmodSync(plugin, 0o755);
  const cluster = {
    ...trusted(mock),
    extensions: [{ name: "client.authentication.k8s.io/exec", extension: { n: 1 } }],
  };
  const settings = { apiVersion: V1, command: "./bin/plugin.cjs", interactiveMode: "Never", ...exec };
  const kubeconfig = files.write("config", kubeconfigOf(cluster, { exec: settings, ...user }));
  return {
    mock,
    clock,
    transport: await open({ kubeconfig, clock, env: { INHERITED: "yes", REGION: "old", KUBERC: "off" } }),
    runs: (): Run[] =>
      existsSync(log)
        ? readFileSync(log, "utf8")
            .split("\n")
            .filter(Boolean)
            .map((line) => JSON.parse(line))
        : [],
    tokens: () => mock.requests.map(({ headers }) => headers.authorization?.replace("Bearer ", "")),
  };
}

test("a plugin runs once for many requests, with its arguments, environment and cluster", async () => {
  const exec = { args: ["--name", "a b"], env: [{ name: "REGION", value: "new" }], provideClusterInfo: true };
  const { mock, clock, transport, runs, tokens } = await setUp("print({ token: `t${run}` })", { exec });
  await Promise.all([transport.request(GET), transport.request(GET)]);
  await clock.advance(1e9);
  await transport.request(GET);
  expect(tokens()).toEqual(["t1", "t1", "t1"]);
  expect(runs()).toMatchObject([{ args: exec.args, env: { INHERITED: "yes", REGION: "new" } }]);
  expect(JSON.parse(runs()[0]?.env.KUBERNETES_EXEC_INFO ?? "")).toEqual({
    apiVersion: V1,
    kind: "ExecCredential",
    spec: { interactive: false, cluster: { ...trusted(mock), config: { n: 1 } } },
  });
});

test("v1beta1, as EKS, GKE and AKS write it, needs no interactiveMode, and runs again at expiry", async () => {
  const script = 'print({ token: `t${run}`, expirationTimestamp: "2026-01-01T00:14:00Z" })';
  const exec = { apiVersion: V1BETA1, interactiveMode: undefined, env: null, args: null };
  const { clock, transport, tokens } = await setUp(script, { exec });
  for (const ms of [0, 14 * 60_000 - 1, 1]) {
    await clock.advance(ms);
    await transport.request(GET);
  }
  expect(tokens()).toEqual(["t1", "t1", "t2"]);
});

test("a 401 is not repeated, and the next request has a new certificate on a new connection", async () => {
  const pairs = ["first", "second"].map((name) => authority.issueClient(name, []));
  const script = `const { cert, key } = ${JSON.stringify(pairs)}[run - 1];
    print({ clientCertificateData: cert, clientKeyData: key })`;
  const handler: Handler = (response, { client }) => json(response, {}, client === "first" ? 401 : 200);
  const { mock, transport } = await setUp(script, { handler });
  expect(await failureOf(transport.request(GET))).toSatisfy(isUnauthorized);
  await transport.request(GET);
  expect(mock.requests.map(({ client }) => client)).toEqual(["first", "second"]);
});

test("a static credential disables the plugin", async () => {
  const { transport, runs, tokens } = await setUp("print({ token: 'plugin' })", {
    user: { token: "static" },
  });
  await transport.request(GET);
  expect([tokens(), runs()]).toEqual([["static"], []]);
});

test("a plugin that failed is tried again", async () => {
  const { transport, tokens } = await setUp("run === 1 ? process.exit(3) : print({ token: 't' })");
  await expect(transport.request(GET)).rejects.toThrow(/^GET \/api: cannot get credentials: .* exit code 3/);
  await transport.request(GET);
  expect(tokens()).toEqual(["t"]);
});

test.each([
  ["console.log('hunter2')", {}, "something other than an ExecCredential"],
  ["console.log('token: [hunter2')", {}, "something other than an ExecCredential"],
  [
    "console.log(JSON.stringify({ apiVersion: 'v0', status: { token: 'hunter2' } }))",
    {},
    "apiVersion is not",
  ],
  ["print({ clientKeyData: 'hunter2' })", {}, "must print status.token"],
  ["print({ token: 'hunter2', expirationTimestamp: 'soon' })", {}, "not a time"],
  ["", { interactiveMode: "Always" }, "not a terminal"],
  ["", { command: "./absent", args: ["hunter2"], installHint: "Install it." }, "not on PATH\n\nInstall it."],
  ["", { command: "./config" }, "cannot be run (EACCES)"],
])("a plugin's fault is named and its secrets are not: %#", async (script, exec, message) => {
  const error = await failureOf((await setUp(script, { exec })).transport.request(GET));
  expect(error).toSatisfy(isConfigError);
  expect(error.message).toContain(message);
  expect(inspect(error, { depth: null })).not.toContain("hunter2");
});

test.each(["utf8", "utf16le"])("a plugin may answer in YAML, in %s with its mark", async (encoding) => {
  const answer = `\ufeff---\r\napiVersion: ${V1}\r\nkind: ExecCredential\r\nstatus:\r\n  expirationTimestamp: 2026-01-01T00:01:00Z\r\n  token: t`;
  const script = `process.stdout.write(Buffer.from(${JSON.stringify(answer)} + run, "${encoding}"))`;
  const { transport, clock, tokens } = await setUp(script);
  for (const ms of [0, 59_999, 1]) await clock.advance(ms).then(() => transport.request(GET));
  expect(tokens()).toEqual(["t1", "t1", "t2"]);
});

test("wrong settings fail connect", async () => {
  await expect(setUp("", { exec: { args: ["a\0"] } })).rejects.toThrow("has a NUL");
  await expect(setUp("", { exec: { interactiveMode: undefined } })).rejects.toThrow(
    "needs an interactiveMode",
  );
  await expect(setUp("", { exec: { apiVersion: `${V1}alpha1` } })).rejects.toThrow(`use ${V1}`);
});

test("close ends a plugin that hangs", async () => {
  const { transport, runs } = await setUp("setInterval(() => {}, 1000)");
  const failure = failureOf(transport.request(GET));
  await eventually(runs).toHaveLength(1);
  await transport.close();
  expect(await failure).toSatisfy(isTransportClosed);
  const pid = runs()[0]?.pid ?? NaN;
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow("ESRCH"), 60_000);
});

describe("on Windows", () => {
  const files = [
    "C:\\Cloud SDK\\gcloud",
    "C:\\Cloud SDK\\gcloud.cmd",
    "C:\\bin\\aws.exe",
    "C:\\bin\\aws.cmd",
    "az.cmd",
  ];
  const exists = (path: string) => files.some((file) => file.toLowerCase() === path.toLowerCase());
  const env = { Path: '.;;"C:\\Cloud SDK";C:\\bin', ComSpec: "C:\\Windows\\cmd.exe" };
  const launch = (command: string, ...args: string[]) => launchOnWindows(command, args, env, exists);

  test("a program is started as it is, and the working folder is not searched", () => {
    expect(launch("aws", "a&b")).toEqual({ file: "C:\\bin\\aws.EXE", args: ["a&b"] });
    expect(launch("az")).toEqual({ file: "az", args: [] });
  });

  test("a batch file goes through cmd.exe, with each word quoted", () => {
    expect(launch("gcloud", "get", "--format=json", "a&b c", "", "C:\\dir\\")).toEqual({
      file: "C:\\Windows\\cmd.exe",
      args: [
        "/d",
        "/v:off",
        "/s",
        "/c",
        '""C:\\Cloud SDK\\gcloud.CMD" get "--format=json" "a&b c" "" "C:\\dir\\\\""',
      ],
      verbatim: true,
    });
    expect(launch("C:\\bin\\aws.cmd").args.at(-1)).toBe('""C:\\bin\\aws.cmd""');
    for (const word of ['a"b', "%PATH%", "a\nb"])
      expect(() => launch("gcloud", word)).toThrow("cannot be given");
  });
});
