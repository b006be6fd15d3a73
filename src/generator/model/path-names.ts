import { pascalCase } from "../common/identifiers.js";
import type { OverrideNode } from "./overrides.js";
import { isNameable, type TypeShape, type Slot } from "./shape.js";

/** One path's wish for a name. */
export interface PathName extends Slot {
  name: string;
  /** Where the path starts, and its steps from there: `spec.ports[]`. */
  root: PathRoot;
  path: string;
  depth: number;
  /** The nearest path above it that has a name, and what its own name adds to that: `PortsItem`. */
  parent: PathName | undefined;
  words: string;
  /** An element has no field to carry its documentation. */
  isElement: boolean;
  /** The config chose the name. */
  pinned: boolean;
}

export interface PathRoot {
  shape: TypeShape;
  name: string;
  file: string;
  overrides: OverrideNode | undefined;
}

/** A name for every object and enum below the roots, in the roots' and the fields' order. */
export function namePaths(roots: readonly PathRoot[]): PathName[] {
  const names: PathName[] = [];
  const words = new Map<string, string>();
  const wordFor = (field: string): string => {
    let word = words.get(field);
    if (word === undefined) words.set(field, (word = pascalCase(field) || "Field"));
    return word;
  };

  const descend = (
    shape: TypeShape,
    name: string,
    root: PathRoot,
    path: string,
    depth: number,
    overrides: OverrideNode | undefined,
    parent?: PathName,
    wordsAbove = "",
  ): void => {
    const visit = (
      { shape: outer, documentation }: Slot,
      word: string,
      step: string,
      childPath = path + step,
    ): void => {
      const inner = withoutAlternatives(outer);
      const below = overrides?.children.get(step);
      const childName = below?.name ?? name + word;
      const ownWords = below?.name ?? wordsAbove + word;
      if (!isNameable(inner))
        return descend(inner, childName, root, childPath, depth + 1, below, parent, ownWords);
      const named: PathName = {
        shape: inner,
        documentation,
        name: childName,
        root,
        path: childPath,
        depth,
        parent,
        words: ownWords,
        isElement: step[0] !== ".",
        pinned: below?.name !== undefined,
      };
      names.push(named);
      descend(inner, childName, root, childPath, depth + 1, below, named);
    };
    if (shape.form === "array") visit(shape.element, "Item", "[]");
    else if (shape.form === "map") visit(shape.element, "Value", "{}");
    else if (shape.form === "union")
      visit({ shape: shape.main, documentation: undefined }, "Value", "|", path);
    else if (shape.form === "object") {
      for (const field of shape.fields) {
        if (field.shape.form !== "primitive" && field.shape !== shape.rest)
          visit(field, wordFor(field.name), `.${field.name}`, fieldPath(path, field.name));
      }
      if (shape.rest !== undefined) visit({ shape: shape.rest, documentation: undefined }, "Value", "{}");
    }
  };

  for (const root of roots) descend(root.shape, root.name, root, "", 1, root.overrides);
  return names;
}

function withoutAlternatives(shape: TypeShape): TypeShape {
  return shape.form === "union" ? withoutAlternatives(shape.main) : shape;
}

/** `spec.size`, or `spec["example.com/size"]` for a name that could be taken for several steps. */
export function fieldPath(path: string, name: string): string {
  if (!/^[\w$-]+$/.test(name)) return `${path}[${JSON.stringify(name)}]`;
  return path === "" ? name : `${path}.${name}`;
}
