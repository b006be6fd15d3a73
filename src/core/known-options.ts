/** An object with fields: not an array, a `Map`, a promise or a signal. It may come from another realm. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** Throws unless the options are an object with only known keys: a misspelt one would silently mean its default. */
export function checkOptions(subject: string, options: unknown, known: readonly string[]): void {
  if (!isRecord(options)) throw new TypeError(`${subject}: the options must be a plain object`);
  for (const key of Object.keys(options)) {
    if (known.includes(key)) continue;
    throw new TypeError(
      `${subject}: there is no option ${JSON.stringify(key)}; it takes ${known.join(", ")}`,
    );
  }
}
