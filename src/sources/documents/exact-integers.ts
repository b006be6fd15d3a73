import { parseJson, setBigInt } from "../../runtime/rest/json.js";
import { resolveScalar } from "./scalars.js";
import { parseYamlWith } from "./yaml.js";

/** A document that has been read, read again if it may hold an integer that a number cannot. */
export function withExactIntegers(value: unknown, text: string): unknown {
  if (!/\d{16}/.test(text)) return value;
  try {
    return parseJson(text);
  } catch {
    return recordDigits(parseYamlWith(text, exactScalar));
  }
}

function exactScalar(text: string): unknown {
  const value = resolveScalar(text);
  return /^[-+]?[1-9]\d{15,}$/.test(text) && !Number.isSafeInteger(value) ? BigInt(text) : value;
}

function recordDigits(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  for (const [key, child] of Object.entries(value)) {
    const step = Array.isArray(value) ? Number(key) : key;
    if (typeof child === "bigint") setBigInt(value as Record<string | number, unknown>, step, child);
    else recordDigits(child);
  }
  return value;
}
