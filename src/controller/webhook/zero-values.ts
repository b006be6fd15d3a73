// Server-side apply converts objects from which it has cut fields, required ones too, and a create is converted
// before its schema is checked. Go's converters see zero values there. Ours would throw, and kgen has no schema
// at run time, so it finds out by trial which absent fields a converter reaches through.
import { deepCopy, type JsonObject, setField } from "../../core/index.js";

type Path = readonly string[];
type Attempt = { error: TypeError; absent: Path[] } | undefined;

const ZERO_VALUES: readonly unknown[] = [{}, [], ""];
const MOST_ATTEMPTS = 300;

/** How JavaScript engines complain of a value that is not there. */
export function isAbsenceError(error: unknown): error is TypeError {
  const { name, message = "" } = (error ?? {}) as Partial<Error>;
  return name === "TypeError" && /undefined|not iterable|not a function/.test(message);
}

/** A copy with just the empty objects, lists and strings that `convert` needs, or undefined if none helps. */
export async function withZeroValues<T extends object>(
  object: T,
  convert: (object: T) => unknown,
): Promise<T | undefined> {
  let attempts = 0;
  const attempt = async (candidate: T): Promise<Attempt> => {
    const absent: Path[] = [];
    try {
      await convert(watched(candidate, [], absent));
      return undefined;
    } catch (error) {
      if (isAbsenceError(error)) return { error, absent };
      throw error;
    }
  };
  const search = async (candidate: T, failed: Attempt): Promise<T | undefined> => {
    if (failed === undefined) return candidate;
    // The field that was read last is the likeliest cause.
    for (const path of failed.absent.toReversed()) {
      for (const zero of ZERO_VALUES) {
        if (++attempts > MOST_ATTEMPTS) return undefined;
        const filled = withValue(candidate, path, zero);
        const next = await attempt(filled);
        const found = isProgress(failed, next) ? await search(filled, next) : undefined;
        if (found !== undefined) return found;
      }
    }
    return undefined;
  };
  return search(object, await attempt(object));
}

function isProgress(failed: NonNullable<Attempt>, next: Attempt): boolean {
  if (next === undefined) return true;
  // "Not a function" means a zero value of the wrong type.
  if (next.error.message.includes("not a function")) return false;
  return placeOf(next.error) !== placeOf(failed.error) || next.absent.length >= failed.absent.length;
}

/** The message and the innermost frame. */
function placeOf({ message, stack = "" }: Error): string {
  return `${message}${/^.*:\d+:\d+/m.exec(stack)?.[0]}`;
}

/** Notes each field that is read and absent. */
function watched<T>(value: T, path: Path, absent: Path[]): T {
  if (typeof value !== "object" || value === null) return value;
  return new Proxy(value, {
    get(target, key) {
      const field: unknown = Reflect.get(target, key);
      if (typeof key === "symbol" || Array.isArray(target) !== /^\d+$/.test(key)) return field;
      if (field === undefined && !Array.isArray(target)) absent.push([...path, key]);
      return watched(field, [...path, key], absent);
    },
  });
}

function withValue<T>(object: T, path: Path, value: unknown): T {
  const copy = deepCopy(object);
  const parent = path.slice(0, -1).reduce<unknown>((container, key) => (container as JsonObject)[key], copy);
  setField(parent as JsonObject, path.at(-1)!, deepCopy(value));
  return copy as T;
}
