import { parseJsonObject } from "../rest/json.js";
import { protectFieldSet, shareEqualParts } from "./sharing.js";

/** What follows a field set in a managedFields entry, in either order that servers write the entry's keys. */
const FIELD_SET_END = /\}(?:,"(?:manager|subresource)"|\}(?:,\{|\]))/g;
const MOST_CHARACTERS = 512 * 1024;
/** A hit earns one. So a shelf gets 250 misses to fill itself, and then needs four hits for each. */
const FULL_CREDIT = 1000;
const COST_OF_A_MISS = 4;
const RESTING_TURNS = 20_000;

export interface KnownFieldSet {
  readonly text: string;
  readonly fieldSet: object;
}

/** Parsed field sets, by their text. Where few repeat, as the kubelet's do, looking costs more than it saves. */
export class FieldSetShelf {
  readonly #byText = new Map<string, KnownFieldSet>();
  #latest: KnownFieldSet | undefined;
  #characters = 0;
  #credit = FULL_CREDIT;
  #turnsToRest = 0;

  /** The field set whose text begins at `start`, or undefined to leave it where it is. */
  take(text: string, start: number): KnownFieldSet | undefined {
    if (this.#credit < 0) this.rest();
    if (this.#turnsToRest > 0) {
      this.#turnsToRest--;
      return undefined;
    }
    this.#credit = Math.min(this.#credit + 1, FULL_CREDIT);
    // One comparison is several times cheaper than finding the end and hashing.
    const latest = this.#latest;
    if (latest !== undefined && text.slice(start, start + latest.text.length) === latest.text) return latest;
    FIELD_SET_END.lastIndex = start;
    const piece = text.slice(start, (FIELD_SET_END.exec(text)?.index ?? -1) + 1);
    this.#latest = this.#byText.get(piece) ?? this.#add(piece);
    return this.#latest;
  }

  /** Forgets everything, and leaves the next field sets alone. */
  rest(): void {
    this.#clear();
    this.#credit = FULL_CREDIT;
    this.#turnsToRest = RESTING_TURNS;
  }

  #add(piece: string): KnownFieldSet | undefined {
    const fieldSet = parseJsonObject(piece);
    if (fieldSet === undefined) {
      // The guess at its end was wrong, and may have read far to no purpose.
      this.rest();
      return undefined;
    }
    this.#credit -= 1 + COST_OF_A_MISS;
    if (this.#latest !== undefined) shareEqualParts(fieldSet, this.#latest.fieldSet);
    protectFieldSet(fieldSet);
    if (this.#characters > MOST_CHARACTERS) this.#clear();
    this.#characters += piece.length;
    // The detour makes a copy. A slice would keep all the text around it alive.
    const known = { text: ` ${piece}`.slice(1), fieldSet };
    this.#byText.set(known.text, known);
    return known;
  }

  #clear(): void {
    this.#byText.clear();
    this.#latest = undefined;
    this.#characters = 0;
  }
}
