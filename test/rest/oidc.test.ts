import { execFile } from "node:child_process";
import { readdirSync, readFileSync, statSync, chmodSync, writeFileSync } from "node:fs";
import { inspect, promisify } from "node:util";
import { isConfigError } from "kgen/runtime";
import { expect, test, vi } from "vitest";
import { findClusterBinaries } from "../../src/testing/cluster/binaries.js";
import { hasCluster } from "../support/cluster.js";
import { ManualClock } from "../support/manual-clock.js";
import { authority, failureOf, folder, GET, json, open, serveTls } from "./mocks.js";

const HOUR_MS = 3_600_000;
const jwt = (name: string, expiresAt: number) =>
  `e30.${Buffer.from(JSON.stringify({ name, exp: expiresAt / 1000 })).toString("base64url")}.c2ln`;
const nameIn = (header = "") =>
  JSON.parse(Buffer.from(header.split(".")[1] ?? "", "base64url").toString()).name;

/** A provider whose refresh tokens work once, and a kubeconfig whose token is good for an hour. */
async function setUp({
  clientInForm = false,
  sendsIdToken = true,
  start = undefined as number | undefined,
} = {}) {
  const clock = new ManualClock(start);
  let issued = 0;
  const provider = await serveTls((response, { url, headers, body }) => {
    if (url === "/realm/.well-known/openid-configuration")
      return json(response, { token_endpoint: `${provider.url}/token` });
    const form = Object.fromEntries(new URLSearchParams(body));
    const isKnown = clientInForm
      ? form.client_id === "kube" && form.client_secret === "se/cret"
      : headers.authorization === `Basic ${btoa("kube:se%2Fcret")}`;
    if (!isKnown || form.grant_type !== "refresh_token" || form.refresh_token !== `refresh+${issued}`) {
      return json(response, { error: "invalid_grant", sent: form }, 400);
    }
    const id_token = sendsIdToken ? jwt(`new-${++issued}`, clock.now() + HOUR_MS) : void ++issued;
    return json(response, {
      access_token: "a",
      token_type: "Bearer",
      id_token,
      refresh_token: `refresh+${issued}`,
    });
  });
  const [server, files] = [await serveTls(), folder()];
  const textWith = (idToken: string, refreshToken: string) => `# Mine, with comments.
current-context: only
contexts: [{ name: only, context: { cluster: only, user: me } }]
clusters: [{ name: only, cluster: { server: "${server.url}", certificate-authority-data: ${btoa(authority.cert)} } }]
users:
  - name: me
    user:
      auth-provider:
        name: oidc
        config:
          idp-issuer-url: ${provider.url}/realm/
          idp-certificate-authority-data: ${btoa(authority.cert)}
          client-id: kube
          client-secret: se/cret
          id-token: ${idToken} # expires
          refresh-token: ${refreshToken}
`;
  const kubeconfig = files.write("config", textWith(jwt("first", clock.now() + HOUR_MS), "refresh+0"));
  return {
    clock,
    files,
    kubeconfig,
    textWith,
    connect: () => open({ kubeconfig, clock }),
    names: () => server.requests.map(({ headers }) => nameIn(headers.authorization)),
    issued: () => issued,
  };
}

test.each([false, true])(
  "a token is refreshed 10 s before it expires, and stored; client in the form: %s",
  async (clientInForm) => {
    const { clock, files, kubeconfig, textWith, connect, names } = await setUp({ clientInForm });
    chmodSync(kubeconfig, 0o600);
    const transport = await connect();
    for (const ms of [HOUR_MS - 11_000, 1000, 0, HOUR_MS])
      await clock.advance(ms).then(() => transport.request(GET));
    expect(names()).toEqual(["first", "new-1", "new-1", "new-2"]);
    expect(readFileSync(kubeconfig, "utf8")).toBe(
      textWith(`"${jwt("new-2", clock.now() + HOUR_MS)}"`, '"refresh+2"'),
    );
    expect([statSync(kubeconfig).mode & 0o777, readdirSync(files.path)]).toEqual([0o600, ["config"]]);
  },
);

test("many requests of two transports refresh it once", async () => {
  const { clock, connect, names, issued } = await setUp();
  const transports = [await connect(), await connect()];
  await clock.advance(HOUR_MS);
  await Promise.all([...transports, ...transports].map((transport) => transport.request(GET)));
  expect([names(), issued()]).toEqual([Array(4).fill("new-1"), 1]);
});

test("a user with only a refresh token gets a first one", async () => {
  const { kubeconfig, textWith, connect, names } = await setUp();
  writeFileSync(kubeconfig, textWith("", "'refresh+0'"));
  for (const transport of [await connect(), await connect()]) await transport.request(GET);
  expect(names()).toEqual(["new-1", "new-2"]);
});

test("tokens that cannot be stored are reported, and still serve", async () => {
  using warn = vi.spyOn(console, "warn").mockReturnValue();
  const { clock, files, connect, names } = await setUp();
  files.write("config.lock", "");
  const transport = await connect();
  for (const ms of [HOUR_MS, HOUR_MS]) await clock.advance(ms).then(() => transport.request(GET));
  expect(names()).toEqual(["new-1", "new-2"]);
  expect(warn).toHaveBeenCalledWith(expect.stringMatching(/cannot store the new oidc tokens.*config\.lock/));
});

test.each([
  ["hunter2-hunter2", {}, /cannot refresh the oidc token at https:.*invalid_grant/],
  ["", {}, /id-token is missing or expired, and there is no refresh-token/],
  ["refresh+0", { sendsIdToken: false }, /sent no id_token/],
])("a failure is named, and no secret is: %#", async (refreshToken, settings, message) => {
  const { kubeconfig, textWith, connect } = await setUp(settings);
  writeFileSync(kubeconfig, textWith(jwt("old", 1000), refreshToken));
  const error = await failureOf((await connect()).request(GET));
  expect(error).toSatisfy(isConfigError);
  expect(error.message).toMatch(message);
  expect(inspect(error, { depth: null })).not.toMatch(/hunter2|se\/cret/);
});

test.skipIf(!hasCluster)("kubectl and kgen each carry on from the other's refresh", async () => {
  // By this clock, every token has expired for kubectl.
  const { clock, files, kubeconfig, connect, names } = await setUp({ start: Date.UTC(2020, 0, 1) });
  const { kubectl } = await findClusterBinaries();
  const transport = await connect();
  await clock.advance(HOUR_MS).then(() => transport.request(GET));
  await promisify(execFile)(kubectl!, ["--kubeconfig", kubeconfig, "get", "--raw", "/api"], {
    env: { HOME: files.path },
  });
  await clock.advance(HOUR_MS).then(() => transport.request(GET));
  expect(names()).toEqual(["new-1", "new-2", "new-3"]);
});
