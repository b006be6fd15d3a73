import type { Alias, Declaration, Export } from "./declarations.js";
import type { Module, Plan } from "./plan.js";
import type { TypeShape } from "./shape.js";

/** A declaration or an alias → the name of its twin, in which every field that has a default is present. */
export type StoredForms = ReadonlyMap<Declaration | Alias, Export>;

/** Finds the declarations that have a default somewhere below them. A kind's twin is planned with the kind. */
export function findStoredForms(plan: Plan): StoredForms {
  const found = new Set<Declaration>();
  const differs = (shape: TypeShape, module: Module): boolean => {
    const declaration = declarationOf(plan, module, shape);
    return declaration === undefined ? differsWithin(shape, module) : found.has(declaration);
  };
  const differsWithin = (shape: TypeShape, module: Module): boolean => {
    if (shape.form === "array" || shape.form === "map") return differs(shape.element.shape, module);
    if (shape.form === "union") return differs(shape.main, module);
    if (shape.form === "ref")
      return declarationOf(plan, module, shape) !== undefined && differs(shape, module);
    if (shape.form !== "object") return false;
    return (
      shape.fields.some((field) => field.presence === "defaulted" || differs(field.shape, module)) ||
      (shape.rest !== undefined && differs(shape.rest, module))
    );
  };

  const candidates = plan.modules.flatMap((module) =>
    [...module.named.values(), ...module.nested.values()].map((declaration) => ({ module, declaration })),
  );
  // Children have lower ids, so one pass settles a tree. Named types can form cycles, and need more.
  const ordered = candidates.toSorted((a, b) => a.declaration.shape.id - b.declaration.shape.id);
  for (let before = -1; before !== found.size;) {
    before = found.size;
    for (const { module, declaration } of ordered) {
      if (!found.has(declaration) && differsWithin(declaration.shape, module)) found.add(declaration);
    }
  }

  const forms = new Map<Declaration | Alias, Export>();
  const addTwin = ({ scope }: Module, written: Declaration | Alias): void => {
    const name = scope.claim(`Stored${written.name}`);
    const local = written.local === written.name ? name : scope.claim(`Stored${written.local}`);
    forms.set(written, { name, local, file: written.file });
  };
  for (const { module, declaration } of candidates) if (found.has(declaration)) addTwin(module, declaration);
  for (const module of plan.modules) {
    for (const alias of module.aliases) if (found.has(alias.target)) addTwin(module, alias);
  }
  return forms;
}

/** Undefined for a shape that is written in place, and for a reference to a kind. */
export function declarationOf(plan: Plan, module: Module, shape: TypeShape): Declaration | undefined {
  return shape.form === "ref"
    ? plan.moduleOf(shape.target, module).named.get(shape.target)
    : module.nested.get(shape);
}
