// The command against kubectl's own dry runs, with `--old` as kubectl prints it.
import { expect, test } from "vitest";
import { execute } from "../build/project.js";
import { describeWithCluster, kubernetes } from "../support/cluster.js";
import { describeRules } from "./rules/compare.js";
import { farm, shed, sheds } from "./project.js";

describeWithCluster("kgen validate beside a real server", {}, (cluster) => {
  test("agrees on creates, transition rules and ratcheting", async () => {
    const app = farm({
      "lax.yaml": sheds.replace("self <= 10", "self <= 99"),
      "before.yaml": `${shed("big", ["size: 50", "site: north"])}---\n${configMap("a: b")}`,
      "ratcheted.yaml": shed("big", ["size: 50", "site: north", "doors: [{ width: 2 }]"]),
      "grown.yaml": shed("big", ["size: 51", "site: north"]),
      "moved.yaml": shed("big", ["size: 1", "site: south"]),
      "new.yaml": shed("new", ["size: 50"]),
      "edited.yaml": configMap("a: c"),
    });
    const kubectl = (line: string) =>
      execute(["--kubeconfig", cluster.kubeconfig, "--cache-dir", app.path(".cache"), ...line.split(" ")], {
        program: cluster.binaries.kubectl!,
        cwd: app.cwd,
      });
    await cluster.installCrds(app.path("lax.yaml"));
    expect((await kubectl("apply -f before.yaml")).code).toBe(0);
    await cluster.installCrds(app.path("crds/sheds.yaml"));
    const dryRun = (file: string) => kubectl(`apply --dry-run=server -f ${file}`);
    // The server takes a moment to drop its handler of the old CRD.
    await expect.poll(async () => (await dryRun("new.yaml")).code, { timeout: 60_000 }).toBe(1);
    app.write({ "live.yaml": (await kubectl("get sheds,configmaps -o yaml")).stdout });

    const codes = { ratcheted: 0, grown: 1, moved: 1, new: 1, edited: 0 };
    for (const [name, code] of Object.entries(codes)) {
      const theirs = await dryRun(`${name}.yaml`);
      const ours = await app.kgen(`validate ${name}.yaml -s crds --old live.yaml --kubernetes ${kubernetes}`);
      expect([name, theirs.code, ours.code]).toEqual([name, code, code]);
      expect(ours.stderr.match(/spec\..*/g), ours.stderr).toEqual(theirs.stderr.match(/spec\..*/g));
    }
  });

  describeRules(cluster);
});

function configMap(data: string): string {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: c }\ndata: { ${data} }\n`;
}
