// Fixed ranges rather than \p{L}: Node and TypeScript releases disagree on what counts as a letter.
const LETTERS =
  "A-Za-z\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u017e\\u0391-\\u03a1\\u03a3-\\u03c9\\u0400-\\u0481" +
  "\\u3041-\\u3096\\u30a1-\\u30fa\\u4e00-\\u9fa5\\uac00-\\ud7a3";
const SEPARATORS = new RegExp(`[^0-9${LETTERS}]+`);
const IDENTIFIER = new RegExp(`^[_$${LETTERS}][_$0-9${LETTERS}]*$`);
const LETTER = new RegExp(`^[${LETTERS}]$`);

/** A declaration with one of these names would capture what the compiler's own output, or ours, refers to. */
const GLOBALS = new Set(
  `Array ArrayBuffer Atomics Awaited BigInt Boolean Buffer DataView Date Error Exclude Extract Function Infinity
  Intl Iterable Iterator JSON Map Math NaN Number Object Omit Partial Pick Promise Proxy Readonly Record Reflect
  RegExp Required Set String Symbol TypeError WeakMap WeakRef WeakSet`.split(/\s+/),
);

export function isGlobal(name: string): boolean {
  return GLOBALS.has(name);
}

export function isIdentifier(text: string): boolean {
  return IDENTIFIER.test(text);
}

function upperFirst(word: string): string {
  const upper = word.charAt(0).toUpperCase();
  return LETTER.test(upper) ? upper + word.slice(1) : word;
}

/** `max-depth` → `MaxDepth`. Empty if the text has no letter or digit. */
export function pascalCase(text: string): string {
  return text.split(SEPARATORS).map(upperFirst).join("");
}

/** `HTTPRoutes` → `httpRoutes`. */
export function camelCase(text: string): string {
  return pascalCase(text).replace(/^[A-Z]+?(?=[A-Z][a-z]{2})|^[A-Z]+/, (start) => start.toLowerCase());
}

/** Makes a name that is empty or starts with a digit legal. */
export function asIdentifier(name: string): string {
  return /^\d|^$/.test(name) ? `_${name}` : name;
}

/** Starts with a capital, so it is never a keyword or the name of an import. */
export function typeName(text: string): string {
  return asIdentifier(isIdentifier(text) ? upperFirst(text) : pascalCase(text));
}

/** Hands out each name once: the first to ask gets it, and later ones get `_2`, `_3` and so on. */
export class NameScope {
  readonly #taken: Set<string>;

  constructor(reserved: Iterable<string> = []) {
    this.#taken = new Set(reserved);
  }

  has(name: string): boolean {
    return this.#taken.has(name);
  }

  claim(wanted: string): string {
    let name = wanted;
    for (let suffix = 2; this.#taken.has(name); suffix++) name = `${wanted}_${suffix}`;
    this.#taken.add(name);
    return name;
  }
}
