import type { LinkedSchema } from "../linked-schema.js";

const RESERVED = new Set(
  "true false null in as break const continue else for function if import let loop package namespace return var void while".split(
    " ",
  ),
);
const SPELLINGS = new Map([
  ["__", "underscores"],
  [".", "dot"],
  ["-", "dash"],
  ["/", "slash"],
]);
const SPELT = new Map([...SPELLINGS].map(([symbol, word]) => [word, symbol]));

/** How a rule writes a field's name. Undefined if it cannot. */
export function escapeName(name: string): string | undefined {
  if (RESERVED.has(name)) return `__${name}__`;
  if (!/^(?!\d)[\w./-]+$/.test(name)) return undefined;
  return name.replace(/__|[./-]/g, (symbol) => `__${SPELLINGS.get(symbol)}__`);
}

export function unescapeName(escaped: string): string | undefined {
  if (!escaped.includes("__")) return escaped;
  if (escaped.startsWith("__") && escaped.endsWith("__") && RESERVED.has(escaped.slice(2, -2)))
    return escaped.slice(2, -2);
  let isValid = true;
  const name = escaped.replace(/__([^_]+)__/g, (_, word: string) => {
    isValid &&= SPELT.has(word);
    return SPELT.get(word) ?? "";
  });
  return isValid ? name : undefined;
}

const TEXT: LinkedSchema = { type: "string" };
const METADATA: LinkedSchema = {
  type: "object",
  properties: new Map([
    ["name", TEXT],
    ["generateName", TEXT],
  ]),
};
const resources = new WeakMap<LinkedSchema, LinkedSchema>();

/** A whole object's shape, as a rule sees it: with `apiVersion`, `kind`, and only the names in `metadata`. */
export function asResource(shape: LinkedSchema): LinkedSchema {
  let resource = resources.get(shape);
  if (resource === undefined) {
    const properties = new Map(shape.properties);
    const metadata = properties.get("metadata");
    const declaresAll =
      metadata?.id === undefined &&
      ["apiVersion", "kind"].every((key) => properties.has(key)) &&
      ["name", "generateName"].every((key) => metadata?.properties?.has(key));
    if (!declaresAll) properties.set("apiVersion", TEXT).set("kind", TEXT).set("metadata", METADATA);
    resource = { ...shape, properties, "x-kubernetes-embedded-resource": false };
    resources.set(shape, resource);
  }
  return resource;
}
