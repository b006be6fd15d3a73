import { closest } from "../../common/suggest.js";
import { MarkerSyntaxError, parseArguments, type ValueType, type ValueTypes } from "../markers/grammar.js";

export type ArgumentTypes = Readonly<Record<string, ValueType>>;

export type Arguments<Types extends ArgumentTypes> = { [Name in keyof Types]?: ValueTypes[Types[Name]] };

/** The arguments of `+kubebuilder:name:a=1,b=2`. Throws `MarkerSyntaxError`. */
export function argumentsOf<Types extends ArgumentTypes>(text: string, types: Types): Arguments<Types> {
  const rest = text.replace(/^\+kubebuilder:\w*/, "");
  if (!rest.startsWith(":")) throw new MarkerSyntaxError("expected a colon and the arguments");
  const seen = new Set<string>();
  const values = parseArguments(rest.slice(1), (name) => {
    if (seen.has(name)) throw new MarkerSyntaxError(`${name} is given twice`);
    seen.add(name);
    const type = Object.hasOwn(types, name) ? types[name] : undefined;
    if (type !== undefined) return type;
    const guess = closest(name, Object.keys(types));
    throw new MarkerSyntaxError(`there is no argument ${name}${guess ? `; did you mean ${guess}?` : ""}`);
  });
  return Object.fromEntries(values) as Arguments<Types>;
}

/** The core group is `core`, `""`, or `groups=` with nothing after it. */
export function apiGroupsOf(groups: readonly string[] | undefined): string[] {
  if (groups === undefined) return [];
  return groups.length === 0 ? [""] : groups.map((group) => (group === "core" ? "" : group));
}
