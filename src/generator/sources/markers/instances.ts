import { canonicalJson } from "../../../core/index.js";
import type { PackageDeclaration, TypeExpression, TypeReference } from "./declarations.js";

/** Names each instance of a generic type after its arguments: `Range[int32]` is `RangeOfInt32`. */
export class InstanceNames {
  readonly #byArguments = new Map<string, string>();
  readonly #taken = new Set<string>();

  nameOf(reference: TypeReference, { path, types }: PackageDeclaration): string {
    if ((reference.arguments ?? []).length === 0) return reference.name;
    const key = canonicalJson(reference);
    let name = this.#byArguments.get(key);
    if (name === undefined) {
      const spelt = spell(reference);
      name = spelt;
      for (let count = 2; types.has(name) || this.#taken.has(`${path}.${name}`); count++)
        name = `${spelt}${count}`;
      this.#taken.add(`${path}.${name}`);
      this.#byArguments.set(key, name);
    }
    return name;
  }
}

function spell(type: TypeExpression): string {
  switch (type.kind) {
    case "named":
      return type.arguments?.length ? `${type.name}Of${type.arguments.map(word).join("And")}` : type.name;
    case "schema":
      return type.name ?? type.schema.type ?? "value";
    case "list":
      return `${word(type.element)}List`;
    case "map":
      return `${word(type.value)}Map`;
    case "nullable":
      return `${word(type.type)}OrNull`;
    case "union":
      return type.members.map(word).join("Or");
    default:
      return type.kind === "struct" ? "object" : "any";
  }
}

function word(type: TypeExpression): string {
  const name = spell(type);
  return name.charAt(0).toUpperCase() + name.slice(1);
}
