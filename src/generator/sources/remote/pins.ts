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

/** `prefer` tells apart the pins of URLs that differ only in their queries. Undefined means the newest. */
type Choose = (wanted: Wanted, prefer?: (pin: Pin) => boolean) => Pin | undefined;

/** Tells one target's fetches which versions to take, and records those that they took. */
export class Pins {
  readonly choose: Choose;
  /** Whether these pins are a lock's, so that a later run will want the same bytes from the cache. */
  readonly lasting: boolean;
  /** Whether they give what the inputs were before an update, whatever the config asks for today. */
  readonly isPast: boolean;
  readonly #used = new Map<string, Pin>();

  constructor(choose?: Choose, { isPast = false }: { isPast?: boolean } = {}) {
    this.choose = choose ?? ((): undefined => undefined);
    this.lasting = choose !== undefined;
    this.isPast = isPast;
  }

  get used(): Pin[] {
    return [...this.#used.values()];
  }

  has(wanted: Wanted): boolean {
    try {
      return this.choose(wanted) !== undefined;
    } catch {
      return false;
    }
  }

  record(pin: Pin): void {
    this.#used.set(contentKeyOf(pin), pin);
  }
}

/** Leaves out the mark of a URL's query. */
export function keyOf({ source, requested }: Wanted): string {
  return source.replace(/#query[-\w]*$/, "") + (requested === undefined ? "" : ` at ${requested}`);
}

export function contentKeyOf(pin: Pin): string {
  return `${keyOf(pin)} ${pin.digest}`;
}
