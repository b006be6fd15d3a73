/** Controls, line separators and bidirectional overrides: invisible, or able to disguise the code around them. */
export const INVISIBLE = /[^\t\n\x20-\x7e\xa0-\u2027\u202f-\u2065\u206a-\ufefe\uff00-\ufffd]/g;

const LINE_WIDTH = 100;

export function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function stringLiteral(text: string): string {
  return /^[\w./-]*$/.test(text) ? `"${text}"` : JSON.stringify(text).replace(INVISIBLE, escapeCharacter);
}

/** A property's name in a type. */
export function propertyKey(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : stringLiteral(name);
}

/** The type that has only this JSON value. */
export function literalType(value: unknown): string {
  if (typeof value === "string") return stringLiteral(value);
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return `[${value.map(literalType).join(", ")}]`;
  const fields = Object.entries(value).map(([name, field]) => `${propertyKey(name)}: ${literalType(field)}`);
  return `{ ${fields.join("; ") || "[key: string]: never"} }`;
}

/** JSON data as an expression, on one line where it fits. Undefined fields are left out. */
export function valueLiteral(value: unknown, indent = ""): string {
  if (typeof value !== "object" || value === null) return literalType(value);
  const inner = `${indent}  `;
  if (Array.isArray(value))
    return enclose(
      "[]",
      value.map((item) => valueLiteral(item, inner)),
      indent,
    );
  const fields = Object.entries(value)
    .filter(([, field]) => field !== undefined)
    // Unless it is computed, this key would set the prototype.
    .map(
      ([name, field]) =>
        `${name === "__proto__" ? '["__proto__"]' : propertyKey(name)}: ${valueLiteral(field, inner)}`,
    );
  return enclose("{}", fields, indent);
}

/** A comma-separated list in brackets, on one line where it fits. */
export function enclose(brackets: "[]" | "{}", items: readonly string[], indent = ""): string {
  if (items.length === 0) return brackets;
  const [open, close] = brackets;
  const line = items.join(", ");
  if (line.length + indent.length <= LINE_WIDTH - 30 && !line.includes("\n")) {
    return brackets === "{}" ? `{ ${line} }` : `[${line}]`;
  }
  return `${open}\n${items.map((item) => `${indent}  ${item},\n`).join("")}${indent}${close}`;
}

/** The right-hand side of a type alias, starting with its own space or line break. */
export function unionBody(members: readonly string[]): string {
  const line = members.join(" | ");
  return line.length <= LINE_WIDTH - 30 ? ` ${line}` : members.map((member) => `\n  | ${member}`).join("");
}
