// What bundling could break: packages that load lazily or are CommonJS, and stack traces.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { projectFolders } from "../../../src/generator/common/paths.js";
import type { Folder } from "../../support/folder.js";
import { type Replica, until } from "../../support/replica.js";

const CONTROLLER = "src/controllers/apps/deployment-v1.controller.ts";
const TYPES = "api/ranch/v1/manor.types.ts";

const IMPORTS = `import { TerminalError } from "kgen/controller";
import { clientFor, parseManifests } from "kgen/runtime";
import { Pod } from "../../gen/core/v1/index.js";
import { validateManor } from "../../gen/ranch.example.com/v1/schemas.js";
`;

const FAILURE = `if (metadata.labels?.["fail"]) {
        const [manor] = parseManifests(
          "{ apiVersion: ranch.example.com/v1, kind: Manor, metadata: { name: &a a }, spec: { size: 13 } }",
        );
        const exec = clientFor(transport, Pod, "default").exec("web", ["true"]);
        throw new TerminalError(JSON.stringify([validateManor(manor), await exec.catch(String)]));
      }
      log.info(`;

/** Scaffolds a Deployment's controller, and has it use YAML, CEL and a WebSocket and then throw, given a label. */
export async function addFailingController(project: Folder): Promise<void> {
  const line = "create controller --group apps --version v1 --kind Deployment --no-generate";
  await project.run("npx", "kgen", ...line.split(" "));
  const controller = project
    .read(CONTROLLER)
    .replace("({ metadata }, { log })", "async ({ metadata }, { log, transport })")
    .replace("log.info(", FAILURE);
  const rule = '+kubebuilder:validation:XValidation:rule="self != 13",message="is unlucky"';
  project.write({
    [CONTROLLER]: IMPORTS + controller,
    [TYPES]: project.read(TYPES).replace("+kubebuilder:validation:Minimum=0", `$&\n   * ${rule}`),
  });
}

export function checkImage(image: Folder): void {
  const files = readdirSync(image.path, { recursive: true, encoding: "utf8" });
  expect(files.reduce((sum, file) => sum + statSync(join(image.path, file)).size, 0)).toBeLessThan(5e6);
  expect(files.filter((file) => /node_modules|\.test\./.test(file))).toEqual([]);
  expect([...projectFolders(image.path)].filter((above) => existsSync(join(above, "node_modules")))).toEqual(
    [],
  );
  expect(image.read("dist/THIRD-PARTY-LICENSES.txt")).toMatch(
    /^== prom-client\s+Apache License[^]*^== ws\s+Copyright/m,
  );
}

export async function checkFailure(project: Folder, replica: Replica): Promise<void> {
  await until("the controller has failed", () => replica.complaints.length > 0);
  const line = project.read(CONTROLLER).split("throw new")[0]?.split("\n").length;
  const { error, stacktrace } = replica.complaints[0] ?? {};
  expect(error).toMatch(/is unlucky.*cannot \w+ resource \W+pods\/exec/);
  expect(stacktrace).toContain(`${CONTROLLER}:${line}:`);
}
