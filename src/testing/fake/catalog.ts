import { apiVersionOf } from "../../runtime/api-version.js";
import type { KindSchema } from "../../runtime/validation/kind-schema.js";
import { Linker, type LinkedSchema } from "../../runtime/validation/linked-schema.js";
import {
  type BuiltinPackage,
  builtinKinds,
  builtinPackages,
  builtinType,
} from "../../sources/builtin/snapshot.js";
import { Resource } from "./resource.js";

const builtinLinker = new Linker((id) => builtinType(id)?.schema);
const builtinResources = new Map<string, Resource[]>();

export function builtinShape(typeId: string): LinkedSchema {
  return builtinLinker.link({ $ref: typeId });
}

/** A server switches on no alpha or beta version by default. */
function stablePackages(): BuiltinPackage[] {
  return builtinPackages().filter(({ served, version }) => served && /^v\d+$/.test(version));
}

function loadBuiltin(apiVersion: string): Resource[] {
  const source = stablePackages().find((candidate) => apiVersionOf(candidate) === apiVersion);
  return (source === undefined ? [] : builtinKinds(source)).map(
    ({ methods: _methods, typeId, verbs, ...kind }) => {
      const descriptor = { ...kind, apiVersion, builtin: true, ...(verbs && { verbs }) };
      return new Resource({ descriptor, shape: () => builtinShape(typeId!) });
    },
  );
}

/** The kinds that a fake serves: those it was given, and Kubernetes' own. */
export class Catalog {
  readonly #given: Resource[];

  constructor(schemas: readonly KindSchema[]) {
    this.#given = schemas.map((schema, index) => {
      if (typeof schema?.shape === "function") return new Resource(schema);
      throw new TypeError(
        `schemas[${index}] is not a kind's schema; import { schemas } from the generated schemas.js`,
      );
    });
  }

  apiVersions(): string[] {
    const given = this.#given.map(({ descriptor }) => descriptor.apiVersion);
    return [...new Set([...stablePackages().map(apiVersionOf), ...given])];
  }

  resourcesOf(apiVersion: string): Resource[] {
    if (!builtinResources.has(apiVersion)) builtinResources.set(apiVersion, loadBuiltin(apiVersion));
    const given = this.#given.filter(({ descriptor }) => descriptor.apiVersion === apiVersion);
    const all = [...builtinResources.get(apiVersion)!, ...given];
    return [...new Map(all.map((resource) => [resource.descriptor.plural, resource])).values()];
  }

  find(apiVersion: string, by: "plural" | "kind", name: string): Resource | undefined {
    return this.resourcesOf(apiVersion).find(({ descriptor }) => descriptor[by] === name);
  }
}
