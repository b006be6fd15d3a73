/** What keys and indexes lead to in a document. Undefined if they lead nowhere. */
export function valueAt(root: unknown, path: readonly (string | number)[]): unknown {
  return path.reduce((value, step) => (Object(value) as Record<string | number, unknown>)[step], root);
}
