import type { NamedType, Schema, TypeId } from "../../model/model.js";
import { expansionFault, MAX_DEPTH } from "../documents/limits.js";
import type { ValuePath } from "../documents/parse.js";
import { Checker } from "./checker.js";
import type { RefFault, RefTargets } from "./ref-targets.js";
import { JUNCTORS, type Preserved, SchemaReader } from "./schema.js";

/** Where a schema is written, with the checker that reports there. */
interface Position {
  checker: Checker;
  path: ValuePath;
}

interface Target {
  /** Undefined while it is being resolved, which is how a cycle shows. */
  schema?: Schema;
  /** Set once it proves to be recursive. */
  id?: TypeId;
}

export interface RefContext {
  checker: Checker;
  preserved: Preserved;
  /** Names the types that recursion makes necessary. */
  owner: { package: string; kind: string };
  types: Map<TypeId, NamedType>;
  targets: RefTargets;
}

/** Writes each `$ref`'s target in its place, so that types keep their paths' names. Only cycles stay refs. */
export class RefInliner {
  readonly #context: RefContext;
  /** The path of the version's schema, where a pointer starts. */
  readonly #root: ValuePath;
  readonly #targets = new Map<unknown, Target>();
  #recursiveTypes = 0;
  #depth = 0;

  constructor(context: RefContext, root: ValuePath) {
    this.#context = context;
    this.#root = root;
  }

  inline(schema: Schema): Schema {
    const { checker, types } = this.#context;
    const inlined = this.#inline(schema, { checker, path: this.#root });
    const fault = expansionFault([inlined, ...types.values()], 0);
    if (fault !== undefined)
      checker.error(this.#root, `the schema's $refs ${fault}`, "use fewer levels of $ref");
    return inlined;
  }

  #inline(schema: Schema & { definitions?: unknown; $defs?: unknown }, place: Position): Schema {
    if (this.#depth > MAX_DEPTH)
      return this.#fail(place, `$refs nest more than ${MAX_DEPTH} levels deep`, "use fewer");
    this.#depth++;
    const { $ref, definitions: _definitions, $defs: _defs, ...own } = schema;
    const inline = (child: Schema, ...steps: ValuePath): Schema =>
      this.#inline(child, { ...place, path: [...place.path, ...steps] });
    if (own.properties) {
      const entries = Object.entries(own.properties);
      own.properties = Object.fromEntries(
        entries.map(([name, child]) => [name, inline(child, "properties", name)]),
      );
    }
    for (const key of ["items", "additionalProperties", "not"] as const) {
      const child = own[key];
      if (typeof child === "object") own[key] = inline(child, key);
    }
    for (const key of JUNCTORS) {
      const branches = own[key];
      if (branches) own[key] = branches.map((branch, index) => inline(branch, key, index));
    }
    const result = $ref === undefined ? own : { ...this.#follow($ref, place), ...own };
    this.#depth--;
    return hoistAllOf(result);
  }

  #follow(ref: string, from: Position): Schema {
    const found = this.#context.targets.find(ref, from.checker.document, this.#root);
    if (typeof found === "string") return this.#fail(from, ...explain(found, ref));
    const { document, path, value } = found;
    const checker =
      document === from.checker.document ? from.checker : new Checker(document, from.checker.diagnostics);
    const known = this.#targets.get(value);
    if (known !== undefined) return known.schema ?? { $ref: (known.id ??= this.#newId()) };

    const target: Target = {};
    this.#targets.set(value, target);
    const read = new SchemaReader(checker, this.#context.preserved).read(value, path);
    this.#context.checker.failed ||= checker.failed;
    const schema = this.#inline(read, { checker, path });
    if (target.id === undefined) return (target.schema = schema);
    if (schema.$ref === target.id)
      return this.#fail(from, `$ref "${ref}" leads only to itself`, "point it at a schema");
    const { owner, types } = this.#context;
    const isRoot = checker === this.#context.checker && path.join() === this.#root.join();
    const name = `${owner.kind} ${isRoot ? "root" : (path.at(-1) ?? "root")}`;
    types.set(target.id, { name, package: owner.package, schema });
    return (target.schema = { $ref: target.id });
  }

  #newId(): TypeId {
    return `${this.#context.owner.package}.${++this.#recursiveTypes}`;
  }

  #fail(place: Position, message: string, fix: string): Schema {
    place.checker.error([...place.path, "$ref"], message, fix);
    this.#context.checker.failed = true;
    return {};
  }
}

function explain(fault: RefFault, ref: string): [message: string, fix: string] {
  const [file] = ref.split("#");
  if (fault === "dangling") return [`$ref "${ref}" points at nothing`, "correct the path after #"];
  if (fault === "unreadable")
    return [`$ref "${file}" cannot be read`, "check the path, which is relative to this file"];
  return [
    `$ref "${file}" is not local, and kgen does not fetch it`,
    "copy the schema into this document, or into a file beside it",
  ];
}

/** `allOf: [{ $ref }]` is OpenAPI's way to put a description beside a `$ref`. */
function hoistAllOf(schema: Schema): Schema {
  const { allOf, ...rest } = schema;
  return allOf?.length === 1 && schema.type === undefined ? { ...allOf[0], ...rest } : schema;
}
