import type { StoredObject } from "../meta.js";
import { parseJson } from "../rest/json.js";
import { FieldSetShelf } from "./field-set-shelf.js";

const KEY_START = ',"fields';
/** Searched for without its start, because `V` is rare and `,` is everywhere. */
const KEY_END = 'V1":{';
/** It parses as Infinity, which no API server can send. The space keeps a stray digit from joining it. */
const MARKER = "1e999 ";
const POOLED_ENTRIES = 8;

/** A field set that was cut out of the text, and the index of its entry in `managedFields`. */
interface Cut {
  readonly index: number;
  readonly fieldSet: object;
}

/**
 * Parses objects, but not the `managedFields[].fieldsV1` trees that it has parsed before: their many tiny objects
 * are the dearest part to parse and to compare. It saves about a tenth of the CPU on the benchmark's varied pods.
 */
export class FieldSetPool {
  /** One for each index, so that no object holds the same field set twice. */
  readonly #shelves = Array.from({ length: POOLED_ENTRIES }, () => new FieldSetShelf());

  /** Equal to `parseJson(text)`. `objectsOf` finds the Kubernetes objects in the result. */
  parse(text: string, objectsOf: (parsed: unknown) => readonly unknown[]): unknown {
    const cuts: Cut[] = [];
    const parsed = parseJson(this.#cutOut(text, cuts));
    if (cuts.length === 0 || putBack(objectsOf(parsed), cuts)) return parsed;
    // The next objects of this kind would be parsed twice too.
    for (const shelf of this.#shelves) shelf.rest();
    return parseJson(text);
  }

  #cutOut(text: string, cuts: Cut[]): string {
    let kept = "";
    let copied = 0;
    let index = -1;
    for (let key = text.indexOf(KEY_END); key >= 0; key = text.indexOf(KEY_END, Math.max(key + 1, copied))) {
      if (!text.startsWith(KEY_START, key - KEY_START.length)) continue;
      const opensArray = text[text.lastIndexOf("{", key) - 1] === "[";
      index = opensArray ? 0 : index + 1;
      const start = key + KEY_END.length - 1;
      const known = this.#shelves[index]?.take(text, start);
      if (known === undefined) continue;
      kept += text.slice(copied, start) + MARKER;
      cuts.push({ index, fieldSet: known.fieldSet });
      copied = start + known.text.length;
    }
    return kept + text.slice(copied);
  }
}

/** False unless the objects' own entries hold every marker, which they do not when a spec embeds an object. */
function putBack(objects: readonly unknown[], cuts: readonly Cut[]): boolean {
  let count = 0;
  for (const object of objects) {
    const entries: unknown = (object as Partial<StoredObject> | null | undefined)?.metadata?.managedFields;
    if (!Array.isArray(entries)) continue;
    for (let index = 0; index < entries.length; index++) {
      const entry = entries[index] as { fieldsV1?: unknown } | null;
      if (entry?.fieldsV1 !== Infinity) continue;
      const cut = cuts[count++];
      if (cut?.index !== index) return false;
      entry.fieldsV1 = cut.fieldSet;
    }
  }
  return count === cuts.length;
}
