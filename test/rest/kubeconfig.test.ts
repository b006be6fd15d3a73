import { rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { inspect } from "node:util";
import { isConfigError, isUnauthorized, type ConnectOptions, type KubeConfigLike } from "kgen/runtime";
import { describe, expect, test } from "vitest";
import { ManualClock } from "../support/manual-clock.js";
import {
  authority,
  failureOf,
  folder,
  GET,
  json,
  kubeconfigOf,
  open,
  POST,
  serve,
  serveTls,
  trusted,
  type Mock,
} from "./mocks.js";

const UNUSED = { server: "https://127.0.0.1:1" };

/** Who the server takes a transport with these options to be. */
async function identity(mock: Mock, options: ConnectOptions): Promise<unknown> {
  await (await open(options)).request(GET);
  const request = mock.requests.at(-1);
  return request?.headers.authorization ?? request?.client;
}

describe("a kubeconfig", () => {
  test("is merged from KUBECONFIG: the first file wins each entry whole, and missing files are skipped", async () => {
    const [mock, files] = [await serveTls(), folder()];
    const first = files.write("first", {
      users: [{ name: "a", user: { token: "first" } }],
      contexts: [{ name: "a", context: { cluster: "a", user: "a" } }],
    });
    const second = files.write("second", {
      ...kubeconfigOf(trusted(mock), { token: "second", as: "someone" }, "a"),
      contexts: [{ name: "a", context: { cluster: "a", user: "a", namespace: "lost" } }],
    });
    const third = files.write("third", kubeconfigOf(trusted(mock), { token: "third" }, "b"));
    const env = {
      KUBECONFIG: [join(files.path, "missing"), first, "", second, first, third].join(delimiter),
    };
    expect(await identity(mock, { env })).toBe("Bearer first");
    expect(mock.requests[0]?.headers["impersonate-user"]).toBeUndefined();
    expect((await open({ env })).namespace).toBe("default");
    expect(await identity(mock, { env, context: "b" })).toBe("Bearer third");
    expect(await identity(mock, { env, kubeconfig: second })).toBe("Bearer second");
  });

  test("is found in the home folder, and names files relative to itself", async () => {
    const [mock, home] = [await serveTls(), folder()];
    const { cert, key } = authority.issueClient("alice", []);
    Object.entries({ "ca.crt": authority.cert, "a.crt": cert, "a.key": key }).forEach(([name, pem]) =>
      home.write(`pki/${name}`, pem),
    );
    const user = { "client-certificate": "../pki/a.crt", "client-key": "../pki/a.key" };
    home.write(
      ".kube/config",
      kubeconfigOf({ server: mock.url, "certificate-authority": "../pki/ca.crt" }, user),
    );
    expect(await identity(mock, { env: { HOME: home.path } })).toBe("alice");
  });

  test.each([
    ["UTF-8", (text: string) => text],
    ["CRLF and a BOM", (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
    ["UTF-16", (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le")],
    ["UTF-16BE", (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
  ])("is read as YAML in %s", async (_, encode) => {
    const mock = await serveTls();
    const text = `---
current-context: 2024-01-01
preferences: {}
extensions: null
base: &base { server: "${mock.url}/prefix" }
clusters: [{ name: c, cluster: { <<: *base, insecure-skip-tls-verify: yes } }]
contexts: [{ name: 2024-01-01, context: { cluster: c, user: u, namespace: prod } }]
users:
- name: u
  user: { username: me, password: pässword }
`;
    const kubeconfig = folder().write("config", encode(text));
    expect(await identity(mock, { kubeconfig })).toBe(
      `Basic ${Buffer.from("me:pässword").toString("base64")}`,
    );
    expect(mock.requests[0]?.url).toBe("/prefix/api");
    expect((await open({ kubeconfig })).namespace).toBe("prod");
  });

  test("gives way to options, whose credentials replace all of its own", async () => {
    const [mock, { cert, key }] = [await serveTls(), authority.issueClient("admin", [])];
    const user = { "client-certificate-data": btoa(cert), "client-key-data": btoa(key) };
    const kubeconfig = folder().write("config", kubeconfigOf({ ...trusted(mock), ...UNUSED }, user));
    expect(await identity(mock, { kubeconfig, server: mock.url, token: undefined })).toBe("admin");
    expect(await identity(mock, { kubeconfig, server: mock.url, token: "mine" })).toBe("Bearer mine");
    expect(mock.requests[1]?.client).toBeUndefined();
  });

  test("lends no credential to plain HTTP, or to a server given on its own", async () => {
    const [plain, secure] = [await serve(), await serveTls()];
    const kubeconfig = folder().write("config", kubeconfigOf({ server: plain.url }, { token: "secret" }));
    expect(await identity(plain, { kubeconfig })).toBeUndefined();
    expect(
      await identity(secure, { server: secure.url, ca: authority.cert, env: { KUBECONFIG: kubeconfig } }),
    ).toBeUndefined();
  });

  test("may name its server without a scheme, which is HTTPS only if it says anything of TLS", async () => {
    const [plain, secure, files] = [await serve(), await serveTls(), folder()];
    const bare = files.write("bare", kubeconfigOf({ server: `127.0.0.1:${plain.port}` }, { token: "t" }));
    const withCa = files.write(
      "ca",
      kubeconfigOf(trusted({ url: `127.0.0.1:${secure.port}` }), { token: "t" }),
    );
    expect(await identity(plain, { kubeconfig: bare })).toBeUndefined();
    expect(await identity(secure, { kubeconfig: withCa })).toBe("Bearer t");
  });

  test("may name a user that it does not define, as one for kubectl proxy does", async () => {
    const mock = await serve();
    const kubeconfig = folder().write("config", { ...kubeconfigOf({ server: mock.url }), users: null });
    expect(await identity(mock, { kubeconfig })).toBeUndefined();
  });

  test("may hold an oidc token", async () => {
    const mock = await serveTls();
    const user = { "auth-provider": { name: "oidc", config: { "id-token": "jwt" } } };
    expect(
      await identity(mock, { kubeconfig: folder().write("config", kubeconfigOf(trusted(mock), user)) }),
    ).toBe("Bearer jwt");
  });

  test.each([
    [
      "users:\n- user:\n    token: hunter2-hunter2\n   x: [",
      /config:4: the kubeconfig is not valid YAML: bad indentation/,
    ],
    ["password: *hunter2-hunter2", /config:1: .* unidentified alias$/],
    ["password: !hunter2-hunter2 x", /config:\d: .* unknown tag$/],
    ["hunter2-hunter2", /the file must be a mapping/],
    ["", /no current-context is set/],
    [{ ...kubeconfigOf(UNUSED), "current-context": "typo" }, /no context "typo" in .*config; there is only/],
    [{ ...kubeconfigOf(UNUSED), clusters: {} }, /config: clusters must be a list/],
    [{ ...kubeconfigOf(UNUSED), users: [] }, /no user "only"/],
    [kubeconfigOf({}), /clusters\[0\].cluster.server is missing/],
    [kubeconfigOf({ ...UNUSED, "insecure-skip-tls-verify": "maybe" }), /must be true or false/],
    [
      kubeconfigOf({ ...trusted({ url: UNUSED.server }), "certificate-authority": "ca" }),
      /beside certificate-authority-data/,
    ],
    [
      kubeconfigOf({ ...UNUSED, "certificate-authority": "ca.crt" }),
      /cannot read the certificate authority .*ca.crt: there is no such file/,
    ],
    [kubeconfigOf(UNUSED, { "client-key-data": "-----hunter2-hunter2" }), /client-key-data must be base64/],
    [kubeconfigOf(UNUSED, { token: "hunter2-hunter2", username: "me" }), /both a token and a user name/],
    [kubeconfigOf(UNUSED, { token: ["hunter2-hunter2"] }), /users\[0\].user.token must be a single value/],
    [kubeconfigOf(UNUSED, { "as-groups": ["x"] }), /user.as is missing/],
    [kubeconfigOf(UNUSED, { "auth-provider": { name: "gcp" } }), /exec plugin/],
  ])("that is wrong names the place and the cause, and no secret: %#", async (content, message) => {
    const error = await failureOf(open({ kubeconfig: folder().write("config", content) }));
    expect(error).toSatisfy(isConfigError);
    expect(error.message).toMatch(message);
    expect(inspect(error, { depth: null })).not.toContain("hunter2");
  });

  test("must exist if it is named, and its absence otherwise says what to do", async () => {
    const { path } = folder();
    await expect(open({ kubeconfig: join(path, "missing") })).rejects.toThrow(
      /missing: there is no such file/,
    );
    await expect(open({ env: { HOME: path } })).rejects.toThrow(/found no kubeconfig at .*set KUBECONFIG/);
  });
});

describe("a token file", () => {
  test("wins over a token, is reread after 50 s, and keeps its token while it cannot be", async () => {
    const [mock, files, clock] = [await serveTls(), folder(), new ManualClock()];
    const path = files.write("token", " one\n");
    const kubeconfig = files.write(
      "config",
      kubeconfigOf(trusted(mock), { token: "inline", tokenFile: "token" }),
    );
    const transport = await open({ kubeconfig, clock });
    const tokenAfter = async (ms: number) => {
      await clock.advance(ms);
      await transport.request(GET);
      return mock.requests.at(-1)?.headers.authorization;
    };
    files.write("token", "two");
    expect(await tokenAfter(49_999)).toBe("Bearer one");
    expect(await tokenAfter(1)).toBe("Bearer two");
    rmSync(path);
    expect(await tokenAfter(50_000)).toBe("Bearer two");
  });

  test("is reread at a 401, and every refused request is repeated once if it has changed", async () => {
    const mock = await serve((response, { headers }) =>
      json(response, {}, headers.authorization === "Bearer new" ? 200 : 401),
    );
    const files = folder();
    const transport = await open({ server: mock.url, tokenFile: files.write("token", "old") });
    expect(await failureOf(transport.request(POST))).toSatisfy(isUnauthorized);
    expect(mock.requests).toHaveLength(1);
    files.write("token", "new");
    await Promise.all([transport.request(POST), transport.request(GET), transport.stream(GET)]);
    expect(mock.requests).toHaveLength(7);
  });
});

describe("in a pod", () => {
  async function pod() {
    const [mock, files] = [await serveTls(), folder()];
    Object.entries({ token: "pod", "ca.crt": authority.cert, namespace: "apps\n" }).forEach(([name, text]) =>
      files.write(name, text),
    );
    const env = {
      HOME: files.path,
      KUBERNETES_SERVICE_HOST: "127.0.0.1",
      KUBERNETES_SERVICE_PORT: String(mock.port),
    };
    return { mock, files, env, serviceAccountDir: files.path };
  }

  test("the service account serves when there is no kubeconfig", async () => {
    const { mock, env, serviceAccountDir } = await pod();
    expect(await identity(mock, { env, serviceAccountDir })).toBe("Bearer pod");
    expect((await open({ env, serviceAccountDir })).namespace).toBe("apps");
    expect((await open({ env: { ...env, POD_NAMESPACE: "own" }, serviceAccountDir })).namespace).toBe("own");
    await expect(open({ env, serviceAccountDir, inCluster: false })).rejects.toThrow("found no kubeconfig");
    await expect(open({ env, serviceAccountDir, context: "prod" })).rejects.toThrow('no context "prod"');
  });

  test("a kubeconfig comes first, unless inCluster is set", async () => {
    const { mock, files, env, serviceAccountDir } = await pod();
    files.write(".kube/config", kubeconfigOf(trusted(mock), { token: "home" }));
    expect(await identity(mock, { env, serviceAccountDir })).toBe("Bearer home");
    expect(await identity(mock, { env, serviceAccountDir, inCluster: true })).toBe("Bearer pod");
  });

  test("a kubeconfig's context without a namespace means the pod's", async () => {
    const { mock, files, env, serviceAccountDir } = await pod();
    const namespaceOf = async (namespace: string | undefined, options = {}) => {
      const contexts = [{ name: "only", context: { cluster: "only", namespace } }];
      const kubeconfig = files.write("config", { ...kubeconfigOf(trusted(mock)), contexts });
      return (await open({ kubeconfig, env, serviceAccountDir, ...options })).namespace;
    };
    expect(await namespaceOf(undefined)).toBe("apps");
    expect(await namespaceOf("", { env: { ...env, POD_NAMESPACE: "own" } })).toBe("own");
    expect(await namespaceOf("default")).toBe("default");
    expect(await namespaceOf(undefined, { namespace: "given" })).toBe("given");
    expect(await namespaceOf(undefined, { env: {} })).toBe("default");
    expect(await namespaceOf(undefined, { inCluster: false })).toBe("default");
    rmSync(join(serviceAccountDir, "token"));
    expect(await namespaceOf(undefined)).toBe("default");
  });

  test("an IPv6 address is bracketed", async () => {
    const { env, serviceAccountDir } = await pod();
    const [urls, controller] = [[] as string[], new AbortController()];
    const transport = await open({
      env: { ...env, KUBERNETES_SERVICE_HOST: "::1" },
      serviceAccountDir,
      onRequest: ({ url }) => controller.abort(new Error(String(urls.push(url)))),
    });
    await failureOf(transport.request({ ...GET, signal: controller.signal }));
    expect(urls).toEqual([`https://[::1]:${env.KUBERNETES_SERVICE_PORT}/api`]);
  });
});

describe("a KubeConfig of @kubernetes/client-node", () => {
  const configOf = ({ url }: Mock, user: object): KubeConfigLike => ({
    getCurrentContext: () => "main",
    getContextObject: (name) => (name === "main" ? { cluster: "c", user: "u", namespace: "prod" } : null),
    getCluster: () => ({ server: url, caData: btoa(authority.cert), skipTLSVerify: false }),
    getUser: () => user,
    applyToHTTPSOptions: async (options) =>
      void Object.assign(options, { headers: { Authorization: "Bearer renewed" } }),
  });

  test("gives its cluster, namespace and each kind of user", async () => {
    const [mock, { cert, key }] = [await serveTls(), authority.issueClient("alice", [])];
    const as = (user: object) => identity(mock, { kubeconfig: configOf(mock, user) });
    const tokenFile = folder().write("token", "file");
    expect(await as({ certData: btoa(cert), keyData: btoa(key) })).toBe("alice");
    expect(await as({ authProvider: { name: "tokenFile", config: { tokenFile } } })).toBe("Bearer file");
    expect(await as({ authProvider: { name: "oidc", config: {} } })).toBe("Bearer renewed");
    expect(await as({ token: "plain", impersonateUser: "bob" })).toBe("Bearer plain");
    expect(mock.requests.at(-1)?.headers["impersonate-user"]).toBe("bob");
    expect((await open({ kubeconfig: configOf(mock, {}) })).namespace).toBe("prod");
    await expect(open({ kubeconfig: configOf(mock, {}), context: "typo" })).rejects.toThrow(
      'no context "typo"',
    );
  });
});
