import { chmodSync } from "node:fs";
import { join } from "node:path";
import { isConfigError } from "kgen/runtime";
import { expect, test } from "vitest";
import { failureOf, folder, GET, kubeconfigOf, open, serveTls, trusted } from "./mocks.js";

const V1 = "client.authentication.k8s.io/v1";
const preference = (fields: object, version = "v1") =>
  JSON.stringify({ apiVersion: `kubectl.config.k8s.io/${version}`, kind: "Preference", ...fields });
const allow = (...entries: object[]) => ({
  credentialPluginPolicy: "Allowlist",
  credentialPluginAllowlist: entries,
});
const DENY = { credentialPluginPolicy: "DenyAll" };

/** `bin/login` is on PATH and `other/login` is not. Each prints its folder's name as the token. */
async function setUp() {
  const [mock, home] = [await serveTls(), folder()];
  for (const token of ["bin", "other"]) {
    const credential = JSON.stringify({ apiVersion: V1, kind: "ExecCredential", status: { token } });
    chmodSync(home.write(`${token}/login`, `#!/bin/sh\necho '${credential}'`), 0o755);
  }
  const plugin = { apiVersion: V1, command: "login", interactiveMode: "Never" } as const;
  const tokenWith = async (
    kuberc: string | undefined,
    { exec = {}, user = {}, env = {}, options = {} } = {},
  ) => {
    if (kuberc !== undefined) home.write(".kube/kuberc", kuberc);
    const config = kubeconfigOf(trusted(mock), { exec: { ...plugin, ...exec }, ...user });
    const transport = await open({
      kubeconfig: home.write("config", config),
      env: { HOME: home.path, PATH: join(home.path, "bin"), ...env },
      ...options,
    });
    await transport.request(GET);
    return mock.requests.at(-1)?.headers.authorization?.replace("Bearer ", "");
  };
  return { home, plugin, tokenWith };
}

test("a plugin runs if no kuberc limits it", async () => {
  const { tokenWith } = await setUp();
  const all = preference({ credentialPluginPolicy: "AllowAll" });
  for (const kuberc of [undefined, "", "# empty\n", preference({ aliases: [] }, "v1alpha1"), all]) {
    expect(await tokenWith(kuberc)).toBe("bin");
  }
});

test("an allowlist matches by the file that a name or a path leads to", async () => {
  const { tokenWith, home } = await setUp();
  const byName = preference(allow({ command: "absent" }, { command: "login" }));
  expect(await tokenWith(byName)).toBe("bin");
  expect(await tokenWith(byName, { exec: { command: "./bin/login" } })).toBe("bin");
  expect(await tokenWith(preference(allow({ command: join(home.path, "bin/login") })))).toBe("bin");
  expect(await tokenWith(preference(allow({ name: "login" }), "v1beta1"))).toBe("bin");
  await expect(tokenWith(byName, { exec: { command: "./other/login" } })).rejects.toThrow(
    /other\/login is not in its credentialPluginAllowlist/,
  );
  await expect(tokenWith(byName, { exec: { command: "absent", installHint: "Get it." } })).rejects.toThrow(
    /not installed, or not on PATH\n\nGet it\./,
  );
});

test("the allowed file runs, whatever PATH the plugin is given", async () => {
  const { tokenWith, home } = await setUp();
  const exec = { env: [{ name: "PATH", value: join(home.path, "other") }] };
  expect(await tokenWith(preference(allow({ command: "login" })), { exec })).toBe("bin");
});

test.each([
  [preference(DENY), /does not allow the exec plugin "login": its credentialPluginPolicy is DenyAll/],
  [`${preference({}, "v9")}\n---\n${preference(DENY)}\n---\n${preference({})}`, /is DenyAll/],
  [preference(allow({ command: "bin/login" })), /is not in its credentialPluginAllowlist/],
  [preference(allow()), /credentialPluginAllowlist is missing or empty/],
  [preference(allow({ comand: "login" })), /credentialPluginAllowlist\[0\]\.command is missing/],
  [preference(allow({ name: "a", command: "login" })), /name differs from command/],
  [
    preference({ credentialPluginAllowlist: [{ command: "login" }] }),
    /needs credentialPluginPolicy: Allowlist/,
  ],
  [preference({ credentialPluginPolicy: "denyall" }), /must be AllowAll, DenyAll or Allowlist/],
  [JSON.stringify(DENY), /holds no Preference/],
  ["kind: [Preference\n", /kuberc:\d+: the kuberc is not valid YAML/],
])("refuses with %s", async (kuberc, message) => {
  const { tokenWith, home } = await setUp();
  const error = await failureOf(tokenWith(kuberc));
  expect(isConfigError(error)).toBe(true);
  expect(error.message).toMatch(message);
  expect(error.message).toContain(join(home.path, ".kube/kuberc"));
});

test("KUBERC names another file, or turns it off", async () => {
  const { tokenWith, home } = await setUp();
  const withKuberc = (KUBERC: string) => tokenWith(preference(DENY), { env: { KUBERC } });
  expect(await withKuberc("off")).toBe("bin");
  expect(await withKuberc(home.write("elsewhere", preference({})))).toBe("bin");
  await expect(withKuberc(join(home.path, "absent"))).rejects.toThrow(/cannot read the kuberc .*absent/);
});

test("it concerns neither a plugin that will not run nor one that the program names", async () => {
  const { tokenWith, plugin } = await setUp();
  expect(await tokenWith(preference(DENY), { user: { token: "static" } })).toBe("static");
  expect(await tokenWith(preference(DENY), { options: { exec: plugin } })).toBe("bin");
});
