import type { Kind, Method, Schema } from "../../src/generator/sources/model.js";
import { compareText } from "../../src/core/text-order.js";
import { membersOf, nameIn } from "../../src/schema/builtin/history.js";
import type { PackageEntry, PackageFile, SnapshotKind } from "../../src/schema/builtin/snapshot-format.js";
import { clientVerbs, subresourceMethod } from "../../src/generator/sources/builtin/methods.js";
import type { KubernetesVersion } from "../../src/schema/kubernetes-version.js";
import { mapDeep, splitTypeId } from "../../src/schema/type-graph.js";
import { historyOf, printJson } from "./history.js";
import type { Release } from "./release.js";
import { FACTS, UNMARKED_KINDS } from "./server-facts.js";
import type { ValidationTags } from "./validation-tags.js";

/** The text of each file of data/builtin, by name. */
export function snapshotFiles(
  releases: readonly Release[],
  modules: readonly string[],
  tags: ValidationTags,
): Map<string, string> {
  const files = new Map<string, string>();
  const packages: Record<string, PackageEntry> = {};
  const homes = new Map(
    releases.flatMap(({ types }) => [...types.values()].map((type) => [type.package, type.home])),
  );
  for (const importPath of [...homes.keys()].toSorted()) {
    const file = fileNameOf(importPath);
    const contents = releases.map((release) => [release.name, contentOf(importPath, release, tags)] as const);
    const part = (key: keyof PackageFile, depth: number): object =>
      historyOf(
        contents.map(([name, content]) => [name, content[key]]),
        depth,
      );
    const history = { kinds: part("kinds", 2), types: part("types", 3), validations: part("validations", 2) };
    // A line for each kind, type and field.
    files.set(
      file,
      printJson(
        history,
        (path) => path.length < 2 || (path.length === 3 && nameIn(path[2]!) === "properties"),
      ),
    );
    const servedIn = contents.flatMap(([name, { kinds }]) =>
      Object.keys(kinds).length > 0 ? [name as KubernetesVersion] : [],
    );
    packages[importPath] = { file, ...homes.get(importPath), ...(servedIn.length > 0 && { servedIn }) };
  }
  files.set(
    "index.json",
    printJson({ modules, packages }, (path) => path.length < 2),
  );
  return files;
}

function fileNameOf(importPath: string): string {
  return `${importPath.replace(/^k8s\.io\/(api\/|[^/]+\/pkg\/apis\/)?/, "").replaceAll("/", ".")}.json`;
}

function contentOf(importPath: string, release: Release, tags: ValidationTags): PackageFile {
  const served = release.kinds.filter(({ typeId = "" }) => splitTypeId(typeId).package === importPath);
  const kinds = [
    ...served.map((kind) => snapshotKind(kind, release.name)),
    ...(UNMARKED_KINDS[importPath] ?? []),
  ];
  const types = [...release.types.values()].filter((type) => type.package === importPath);
  return {
    kinds: byName(kinds.map((kind) => [kind.kind, kind])),
    types: byName(
      types.map(({ name, schema }) => {
        const { properties, ...rest } = mapDeep(schema, (part) => compact(part, importPath));
        return [name, { ...rest, ...(properties && { properties }) }];
      }),
    ),
    validations: byName(types.map((type) => [type.name, tags.of(type, release)])),
  };
}

function byName<T>(entries: readonly (readonly [string, T | undefined])[]): Record<string, T> {
  const present = entries.filter((entry): entry is [string, T] => entry[1] !== undefined);
  return Object.fromEntries(present.toSorted(([a], [b]) => compareText(a, b)));
}

function snapshotKind(
  { group, kind, plural, scope, subresources, verbs, methods = [] }: Kind,
  release: string,
): SnapshotKind {
  const {
    verbs: servedVerbs,
    methods: expansions = [],
    ...names
  } = membersOf(FACTS, release as KubernetesVersion).get(`${group}/${kind}`) ?? {};
  const all = [...methods.flatMap(withPatch), ...expansions].toSorted((a, b) => compareText(a.name, b.name));
  const served = servedVerbs ?? verbs?.map((verb) => verb.toLowerCase());
  // client-gen takes any Status field for a subresource, but a review's status is just its answer.
  const status = subresources.status === true && (served?.includes("update") ?? true);
  const real = { ...(status && { status }), ...(subresources.scale !== undefined && { scale: {} }) };
  return {
    kind,
    plural,
    scope,
    subresources: real,
    ...names,
    verbs: served && clientVerbs(served, real),
    methods: all.length === 0 ? undefined : all,
  };
}

/** The server takes a patch wherever `+genclient:method` declares an update. */
function withPatch(method: Method): Method[] {
  const { verb, subresource } = method;
  if (verb !== "update" || subresource === undefined) return [method];
  return [subresourceMethod("update", subresource), subresourceMethod("patch", subresource)];
}

function compact(described: Schema, importPath: string): Schema {
  const schema = { ...described };
  delete schema.description;
  // `+k8s:immutable` is no CEL rule to a server, which would refuse one inside a CRD's plain lists.
  delete schema["x-kubernetes-validations"];
  const target = splitTypeId(schema.$ref ?? "");
  return target.package === importPath ? { ...schema, $ref: target.name } : schema;
}
