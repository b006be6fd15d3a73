/** A remote input as the config asks for it. It holds no credential and no path of this machine. */
export interface Wanted {
  /** The input without its ref or version. */
  source: string;
  /** The ref or version, if the input names one. */
  requested?: string | undefined;
}

/** What a remote input resolved to. */
export interface Pin extends Wanted {
  /** A tag, or a chart's version. */
  version?: string | undefined;
  commit?: string | undefined;
  digest: string;
}

/** Thrown by a `choose` to have an input left out without a word. */
export class LeftOut extends Error {}

/** Tells one target's fetches which versions to take, and records those that they took. */
export class Pins {
  /** The version to take. Undefined means the newest. */
  readonly choose: (wanted: Wanted) => Pin | undefined;
  /** Whether these pins are a lock's, so that a later run will want the same bytes from the cache. */
  readonly lasting: boolean;
  readonly #used = new Map<string, Pin>();

  constructor(choose?: (wanted: Wanted) => Pin | undefined) {
    this.choose = choose ?? ((): undefined => undefined);
    this.lasting = choose !== undefined;
  }

  get used(): Pin[] {
    return [...this.#used.values()];
  }

  record(pin: Pin): void {
    this.#used.set(keyOf(pin), pin);
  }
}

export function keyOf({ source, requested }: Wanted): string {
  return requested === undefined ? source : `${source} at ${requested}`;
}
