// As much of constants and variables as gives a package its group, its version and its enums.
import { childrenOf, type Node } from "./parser.js";
import { stringOf } from "./tags.js";

/** A string, computed on demand because it may be another package's. */
type Lazy = () => string | undefined;

export interface Value {
  name: string;
  constant: boolean;
  /** The name of its type, if that is the package's own. */
  type: string | undefined;
  text: Lazy;
  /** The fields of a `schema.GroupVersion{…}`. */
  groupVersion: { group: Lazy; version: Lazy } | undefined;
}

export type LookUp = (qualifier: string | undefined, name: string) => string | undefined;

const NOTHING: Lazy = () => undefined;

export function valuesOf(root: Node, lookUp: LookUp): Value[] {
  return root.descendantsOfType(["const_spec", "var_spec"]).flatMap((spec) => {
    const expressions = childrenOf(spec.childForFieldName("value"));
    const names = spec.childrenForFieldName("name").filter((name) => name.isNamed);
    return names.map((name, index) => {
      const expression = expressions[index];
      const conversion =
        expression?.type === "call_expression" ? expression.childForFieldName("function") : null;
      return {
        name: name.text,
        constant: spec.type === "const_spec",
        type: (spec.childForFieldName("type") ?? conversion)?.text,
        text: textOf(expression, lookUp),
        groupVersion: groupVersionOf(expression, lookUp),
      };
    });
  });
}

function textOf(node: Node | null | undefined, lookUp: LookUp): Lazy {
  switch (node?.type) {
    case "interpreted_string_literal":
    case "raw_string_literal": {
      const value = stringOf(node.text);
      return () => value;
    }
    case "identifier":
    case "selector_expression": {
      const [name = "", qualifier] = node.text.split(".").toReversed();
      return () => lookUp(qualifier, name);
    }
    case "binary_expression": {
      const [left, right] = childrenOf(node).map((side) => textOf(side, lookUp));
      return () => {
        const parts = [left?.(), right?.()];
        return parts.includes(undefined) ? undefined : parts.join("");
      };
    }
    case "call_expression": {
      // Only a conversion, `Phase("Done")`, can be a constant; a function of another package is never one.
      const given = childrenOf(node.childForFieldName("arguments"));
      const converts = given.length === 1 && node.childForFieldName("function")?.type === "identifier";
      return converts ? textOf(given[0], lookUp) : NOTHING;
    }
    case "parenthesized_expression":
    case "literal_element":
      return textOf(childrenOf(node)[0], lookUp);
    default:
      return NOTHING;
  }
}

function groupVersionOf(node: Node | undefined, lookUp: LookUp): Value["groupVersion"] {
  if (
    node?.type !== "composite_literal" ||
    !/\bGroupVersion$/.test(node.childForFieldName("type")?.text ?? "")
  ) {
    return undefined;
  }
  const elements = childrenOf(node.childForFieldName("body"));
  const field = (key: string, position: number): Lazy => {
    const keyed = elements.map(childrenOf).find((pair) => pair.length === 2 && pair[0]?.text === key);
    return textOf(keyed?.[1] ?? elements[position], lookUp);
  };
  return { group: field("Group", 0), version: field("Version", 1) };
}
