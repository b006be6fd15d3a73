import type { Diagnostics } from "../../common/diagnostics.js";
import { type GroupVersion, type NamedType, OBJECT_META, type Schema, type TypeId } from "../model.js";
import { compareText } from "../../../core/index.js";
import {
  builtinHome,
  builtinPackageOf,
  mapChildren,
  mapDeep,
  splitTypeId,
  withExactValues,
  withoutWrapper,
} from "../../../schema/index.js";
import { withoutZeroDefault } from "../builtin/on-the-wire.js";
import { isBuiltinPackage, wellKnownSchema } from "../markers/well-known.js";
import type { ComponentSchema, Located, OpenApiDocument } from "./document.js";
import { resourcesOf } from "./resources.js";
import { componentNameOf, typeIdOf } from "./type-ids.js";

const DOCUMENT_KEYWORDS = [
  "x-kubernetes-group-version-kind",
  "x-kubernetes-selectable-fields",
  "x-kubernetes-unions",
];

/** The schemas of several documents, which repeat the types they share. */
export class Components {
  readonly #byId = new Map<TypeId, Located<ComponentSchema>>();
  readonly #homes = new Map<string, GroupVersion>();
  readonly #diagnostics: Diagnostics;

  constructor(documents: readonly Located<OpenApiDocument>[], diagnostics: Diagnostics) {
    this.#diagnostics = diagnostics;
    // An aggregated server may be built from another release, so Kubernetes' own copy of a type wins.
    const ranked = documents.map((document) => ({ ...document, rank: rankOf(document.value) }));
    for (const { value, location } of ranked.toSorted((a, b) => compareText(a.rank, b.rank))) {
      for (const [name, schema] of Object.entries(value.components?.schemas ?? {})) {
        this.#add(typeIdOf(name), { value: schema, location });
      }
    }
  }

  get(id: TypeId): Located<ComponentSchema> | undefined {
    return this.#byId.get(id);
  }

  /** The component that declares itself to be this kind. */
  find(group: string, version: string, kind: string): TypeId | undefined {
    for (const [id, { value }] of this.#byId) {
      const kinds = value["x-kubernetes-group-version-kind"] ?? [];
      if (kinds.some((own) => own.group === group && own.version === version && own.kind === kind)) return id;
    }
    return undefined;
  }

  namedType(id: TypeId): NamedType | undefined {
    const component = id === OBJECT_META ? undefined : this.#byId.get(id);
    if (component === undefined) return undefined;
    const { package: importPath, name } = splitTypeId(id);
    return {
      name,
      package: importPath,
      home: builtinHome(importPath) ?? this.#homes.get(importPath),
      schema: this.convert(component, { fromGo: true }),
      builtin: isBuiltinPackage(importPath),
    };
  }

  /** `fromGo` is false for the schema of a CRD, whose every default is real. */
  convert({ value, location }: Located<Schema>, { fromGo }: { fromGo: boolean }): Schema {
    const convert = (original: Schema): Schema => {
      const schema = mapChildren(withoutWrapper(withExactValues(original)), convert);
      for (const keyword of DOCUMENT_KEYWORDS) Reflect.deleteProperty(schema, keyword);
      if (schema.format === "int-or-string") return asIntOrString(schema);
      const { $ref, ...beside } = schema;
      return $ref === undefined ? schema : { ...this.#resolve($ref, location), ...beside };
    };
    return fromGo ? mapDeep(convert(value), withoutZeroDefault) : convert(value);
  }

  #resolve($ref: string, location: Located<Schema>["location"]): Schema {
    const name = componentNameOf($ref);
    const id = name === undefined ? undefined : typeIdOf(name);
    if (id !== undefined) {
      const known = wellKnownSchema(id);
      if (known !== undefined) return known;
      if (id === OBJECT_META || this.#byId.has(id)) return { $ref: id };
    }
    this.#diagnostics.warn({
      location,
      message: `the document does not define ${$ref}, so its uses are typed as unknown`,
      fix: "publish that type in the server's OpenAPI, or pass a document that defines it as well",
      untyped: true,
    });
    return { "x-kubernetes-preserve-unknown-fields": true };
  }

  #add(id: TypeId, component: Located<ComponentSchema>): void {
    if (this.#byId.has(id)) return;
    this.#byId.set(id, component);
    // Options such as DeleteOptions belong to every group, and so say nothing of their package.
    const [only, another] = component.value["x-kubernetes-group-version-kind"] ?? [];
    const importPath = splitTypeId(id).package;
    if (only === undefined || another !== undefined || this.#homes.has(importPath)) return;
    this.#homes.set(importPath, { group: only.group, version: only.version });
  }
}

function rankOf(document: OpenApiDocument): string {
  const [first] = resourcesOf(document);
  if (first === undefined) return "2";
  return `${builtinPackageOf(first) === undefined ? 1 : 0} ${first.group}/${first.version}`;
}

function asIntOrString({ type: _type, format: _format, oneOf: _oneOf, ...beside }: Schema): Schema {
  return { ...beside, "x-kubernetes-int-or-string": true };
}
