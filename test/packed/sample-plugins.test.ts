import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compile } from "../support/compile.js";
import { root } from "../support/paths.js";
import hosts from "./fixtures/hosts/package.json" with { type: "json" };
import { emptyProject } from "./projects.js";

// An import that was not found would be `any`, and the expected errors would then be missing.
const USE = `
import { type K8sModel, k8sGet } from "@openshift-console/dynamic-plugin-sdk";
import { Manor } from "./headlamp/gen/headlamp/manors.v1.farm.example.com";
import { ManorModel } from "./openshift/gen/models/farm.example.com/v1";

export function images(): string[] {
  const [manors] = Manor.useList({ namespace: "farm" });
  return (manors ?? []).map((manor) => manor.getName() + manor.spec.image);
}
// @ts-expect-error
export const typo = (manor: Manor) => manor.spec.imag;
// @ts-expect-error
export const name: number = Manor.prototype.getName();

export const manor = k8sGet({ model: ManorModel, name: "web", ns: "farm" });
// @ts-expect-error
export const model: K8sModel = { ...ManorModel, namespaced: "yes" };
`;

test("what the sample plugins write compiles against Headlamp and the OpenShift console", async () => {
  const app = emptyProject();
  // Installing them would fetch over a thousand packages, none of which these types need.
  for (const [name, version] of Object.entries(hosts.dependencies)) {
    const tarball = await app.run("npm", "pack", "--silent", `${name}@${version}`);
    mkdirSync(join(app.path, "node_modules", name), { recursive: true });
    await app.run(
      "tar",
      "-xzf",
      tarball,
      "-C",
      `node_modules/${name}`,
      "--strip-components=1",
      "package/lib",
      "package/package.json",
    );
  }
  for (const host of ["headlamp", "openshift"])
    cpSync(join(root, "generated-samples/plugins", host, "gen"), join(app.path, host, "gen"), {
      recursive: true,
    });
  app.write({ "use.ts": USE });
  // The configuration that Headlamp gives its plugins maps the imports so.
  const paths = {
    "@kinvolk/headlamp-plugin/lib/*": ["./node_modules/@kinvolk/headlamp-plugin/lib/lib/*.d.ts"],
  };
  const compilerOptions = { paths, skipLibCheck: true };
  expect(await compile(app.path, { typescript: "5.9", resolution: "bundler", compilerOptions })).toEqual([]);
});
