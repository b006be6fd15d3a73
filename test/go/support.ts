import { join } from "node:path";
import { Diagnostics, formatDiagnostic } from "../../src/generator/common/diagnostics.js";
import { type GoOptions, readGoPackages } from "../../src/generator/sources/go/index.js";
import { scratch } from "../support/generate.js";

/** Go with ´ for the backquote, which a template literal cannot hold. */
export const go = (text: string) => text.replaceAll("´", "`");

export const kind = (name: string, fields = "") => `type ${name} struct {
	metav1.TypeMeta ´json:",inline"´
	metav1.ObjectMeta ´json:"metadata,omitempty"´
${fields}
}`;

/** A file whose `body` starts on line 5. */
export const apiFile = (body: string, imports = "", name = "v1") =>
  go(`// +groupName=test.example.com
package ${name}
import (metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"; ${imports})

${body}
`);

/** Reads `api/...` of a scratch module whose module cache is its folder `cache`. */
export async function readFiles(
  files: Record<string, string>,
  options: Partial<GoOptions> = {},
  inputs = ["api/..."],
) {
  const cwd = scratch({ "go.mod": "module example.com/m\n", ...files });
  const diagnostics = new Diagnostics();
  const environment = { GOMODCACHE: join(cwd, "cache") };
  const { model, watchPaths } = await readGoPackages(inputs, { cwd, environment, ...options }, diagnostics);
  return {
    cwd,
    model,
    watchPaths,
    messages: diagnostics.all.map(formatDiagnostic),
    failed: diagnostics.hasErrors,
    /** The schema of the one type with this name. */
    type: (name: string) => [...model.types.values()].find((type) => type.name === name)?.schema,
  };
}

export const read = (body: string, options: Partial<GoOptions> = {}, imports = "") =>
  readFiles({ "api/v1/types.go": apiFile(body, imports) }, options);

/** Reads a kind whose spec is the type `Spec`. */
export const readSpec = (fields: string, others = "", options: Partial<GoOptions> = {}, imports = "") =>
  read(
    `type Spec struct {\n${fields}\n}\n${others}\n${kind("Thing", 'Spec Spec ´json:"spec"´')}`,
    options,
    imports,
  );
