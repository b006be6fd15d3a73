// Checks what a CRD's `$ref`s point at, and names the types that recursion makes necessary.
import { MAX_DEPTH } from "../../../runtime/index.js";
import type { Model, Schema } from "../model.js";
import { SchemaResolver } from "../../../schema/index.js";
import type { ValuePath } from "../documents/parse.js";
import { resolveType } from "../resolved-model.js";
import { Checker } from "./checker.js";
import type { Place, RefFault, RefTargets } from "./ref-targets.js";
import { type Preserved, SchemaReader } from "./schema.js";

export interface RefContext {
  checker: Checker;
  preserved: Preserved;
  /** Names the recursive types. Every other type keeps the name of its path. */
  owner: { package: string; kind: string };
  types: Model["types"];
  targets: RefTargets;
}

/** The resolved schema at `root`, which has a `$ref` somewhere. Its recursive types go into `context.types`. */
export function readWithReferences(root: Pick<Place, "path" | "value">, context: RefContext): Schema {
  const { checker, owner, targets } = context;
  const ids = new Map<unknown, string>();
  const schemas = new Map<string, Schema>();
  const recursive = new Map<string, { place: Place; fail: (fault: Fault) => void }>();

  const read = ({ document, path, value }: Place, depth: number): Schema => {
    const here = document === checker.document ? checker : new Checker(document, checker.diagnostics);
    const follow = (ref: string, at: ValuePath): string | undefined => {
      const fail = (fault: Fault): undefined => {
        checker.failed = true;
        here.error([...at, "$ref"], ...explain(fault, ref));
      };
      const deeper = depth + 1 + at.length - path.length;
      const place = deeper > MAX_DEPTH ? "too deep" : targets.find(ref, document, root.path);
      if (typeof place === "string") return fail(place);
      let id = ids.get(place.value);
      if (id === undefined) {
        ids.set(place.value, (id = `${owner.package}.${ids.size + 1}`));
        schemas.set(id, read(place, deeper));
      } else if (!schemas.has(id)) recursive.set(id, { place, fail });
      return id;
    };
    const schema = new SchemaReader(here, context.preserved, follow).read(value, path);
    checker.failed ||= here.failed;
    return schema;
  };

  const schema = read({ ...root, document: checker.document }, 0);
  for (const [id, { fail }] of recursive) if (isItsOwnCondition(id, schemas)) fail("endless");
  if (checker.failed) return {};
  const resolver = new SchemaResolver((typeId) =>
    recursive.has(typeId) ? { ...schemas.get(typeId), typeId } : schemas.get(typeId),
  );
  const { typeId: _, ...resolved } = resolver.resolve(schema);
  for (const [id, { place }] of recursive) {
    const name = `${owner.kind} ${place.value === root.value ? "root" : (place.path.at(-1) ?? "root")}`;
    context.types.set(id, { name, package: owner.package, schema: resolveType(id, undefined, resolver) });
  }
  return resolved;
}

/** Whether a schema comes back to itself without passing a field or an item. */
function isItsOwnCondition(id: string, schemas: ReadonlyMap<string, Schema>): boolean {
  const reached = new Set([schemas.get(id)]);
  for (const { $ref, allOf = [], anyOf = [], oneOf = [], not } of reached as Set<Schema>) {
    if ($ref === id) return true;
    for (const next of [schemas.get($ref ?? ""), ...allOf, ...anyOf, ...oneOf, not])
      if (next) reached.add(next);
  }
  return false;
}

type Fault = RefFault | "too deep" | "endless";

function explain(fault: Fault, ref: string): [message: string, fix: string] {
  const [file] = ref.split("#");
  switch (fault) {
    case "dangling":
      return [`$ref "${ref}" points at nothing`, "correct the path after #"];
    case "unreadable":
      return [`$ref "${file}" cannot be read`, "check the path, which is relative to this file"];
    case "no folder":
      return [
        `$ref "${file}" names another file, but this CRD was rendered, downloaded or piped, so no file lies beside it`,
        "write the schema in place, or name the CRD's own file as the input",
      ];
    case "too deep":
      return [`$refs nest more than ${MAX_DEPTH} levels deep`, "use fewer"];
    case "endless":
      return [`$ref "${ref}" leads only to itself`, "point it at a schema"];
    default:
      return [
        `$ref "${file}" is not local, and kgen does not fetch it`,
        "copy the schema into this document, or into a file beside it",
      ];
  }
}
