// One release of Kubernetes' Go modules, read with kgen's own Go reader. Go is needed only to download them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Diagnostics, formatDiagnostic } from "../../src/generator/common/diagnostics.js";
import { readGoPackages } from "../../src/generator/sources/go/index.js";
import type { Kind, NamedType, TypeId } from "../../src/generator/sources/model.js";
import { splitTypeId } from "../../src/schema/type-graph.js";
import { moduleFolder } from "./go-module.js";
import { type Field, readRemovals, readStructs } from "./go-structs.js";
import { NEVER_SERVED } from "./server-facts.js";

export interface Release {
  /** Such as `1.36`. */
  name: string;
  /** Those that a server can serve. */
  kinds: Kind[];
  types: Map<TypeId, NamedType>;
  /** The fields of a struct, as Go declares them. */
  fieldsOf(type: NamedType): Field[] | undefined;
}

const EXTENSIONS = "k8s.io/apiextensions-apiserver";
/** Where the types of `EXTENSIONS` are from 1.38 on. The snapshot keeps their older names. */
const EXTENSIONS_API = "k8s.io/apiextensions-api";

const PACKAGES: Readonly<Record<string, readonly string[]>> = {
  "k8s.io/api": ["..."],
  "k8s.io/apimachinery": [
    "pkg/apis/meta/v1",
    "pkg/types",
    "pkg/runtime/schema",
    "pkg/api/resource",
    "pkg/fields",
    "pkg/labels",
    "pkg/selection",
    "pkg/util/sets",
    "pkg/version",
  ],
  [EXTENSIONS]: ["pkg/apis/apiextensions/v1", "pkg/apis/apiextensions/v1beta1"],
  "k8s.io/kube-aggregator": ["pkg/apis/apiregistration/v1"],
};

export function releaseOf(moduleVersion: string): string {
  const minor = /^v0\.(\d+)\.\d+$/.exec(moduleVersion)?.[1];
  if (minor === undefined)
    throw new Error(`Expected a version of k8s.io/api such as v0.36.2, not ${moduleVersion}`);
  return `1.${minor}`;
}

export async function readRelease(moduleVersion: string): Promise<Release> {
  const name = releaseOf(moduleVersion);
  const roots = new Map(Object.keys(PACKAGES).map((module) => [module, moduleFolder(module, moduleVersion)]));
  if (readFileSync(join(roots.get(EXTENSIONS)!, "go.mod"), "utf8").includes(`${EXTENSIONS_API} `))
    roots.set(EXTENSIONS, moduleFolder(EXTENSIONS_API, moduleVersion));
  const inputs = [...roots].flatMap(([module, root]) => PACKAGES[module]!.map((path) => join(root, path)));
  const diagnostics = new Diagnostics();
  const options = { cwd: process.cwd(), allTypes: true, snapshot: false };
  const { model } = await readGoPackages(inputs, options, diagnostics);
  for (const diagnostic of diagnostics.all) console.error(formatDiagnostic(diagnostic));
  if (diagnostics.hasErrors) throw new Error(`Cannot read Kubernetes ${name}`);

  const renamed = <T>(value: T): T =>
    JSON.parse(JSON.stringify(value).replaceAll(`${EXTENSIONS_API}/`, `${EXTENSIONS}/`)) as T;
  const byPackage = <T>(read: (folder: string) => T): ((importPath: string) => T) => {
    const known = new Map<string, T>();
    return (importPath) => {
      const [, module = "", inside = ""] = /^([^/]+\/[^/]+)\/(.*)$/.exec(importPath) ?? [];
      if (!known.has(importPath)) known.set(importPath, read(join(roots.get(module)!, inside)));
      return known.get(importPath)!;
    };
  };
  const [removalsIn, structsIn] = [byPackage(readRemovals), byPackage(readStructs)];
  const isServed = ({ typeId = "", kind, verbs }: Kind): boolean =>
    verbs?.length !== 0 &&
    !NEVER_SERVED.test(typeId) &&
    (removalsIn(splitTypeId(typeId).package).get(kind) ?? Infinity) > Number(name.split(".")[1]);
  return {
    name,
    kinds: renamed(model.kinds).filter(isServed),
    types: new Map(renamed([...model.types])),
    fieldsOf: (type) => structsIn(type.package).get(type.name),
  };
}
