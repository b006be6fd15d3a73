import { isObject } from "../core/index.js";

type Segments = (string | number)[];

/**
 * The keys and indexes of the longest part of a fault's path that exists in a value. A path alone is ambiguous,
 * because keys may hold dots and brackets.
 */
export function segmentsOf(path: string, value: unknown): Segments {
  return locate(path, value).segments;
}

/** Those segments, and how many characters of the path are left after them. */
export function locate(path: string, value: unknown): { segments: Segments; unmatched: number } {
  return follow(path.startsWith("[") ? path : `.${path}`, value);
}

function follow(path: string, value: unknown): { segments: Segments; unmatched: number } {
  let best = { segments: [] as Segments, unmatched: path.length };
  const attempt = (segment: string | number, rest: string, inner: unknown): void => {
    const { segments, unmatched } = follow(rest, inner);
    if (unmatched < best.unmatched) best = { segments: [segment, ...segments], unmatched };
  };
  if (Array.isArray(value)) {
    const [step, index] = /^\[(\d+)\]/.exec(path) ?? [];
    if (step && Number(index) < value.length)
      attempt(Number(index), path.slice(step.length), value[Number(index)]);
  } else if (isObject(value)) {
    // A rule's `fieldPath` into a map gives `.[key]`.
    for (const [open, close] of [
      [".", ""],
      ["[", "]"],
      [".[", "]"],
    ] as const) {
      if (!path.startsWith(open)) continue;
      for (const { index } of path.matchAll(/[.[]|$/g)) {
        if (index < open.length + close.length || !path.endsWith(close, index)) continue;
        const key = path.slice(open.length, index - close.length);
        if (Object.hasOwn(value, key)) attempt(key, path.slice(index), value[key]);
      }
    }
  }
  return best;
}
