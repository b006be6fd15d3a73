import { CONNECTIONS_FOR_WATCHES } from "../rest/browser-wire.js";

/** What is used of Web Locks, which Node 20's declarations lack. */
interface Locks {
  request(name: string, options: { signal: AbortSignal }, hold: () => unknown): Promise<unknown>;
  query(): Promise<{ pending: { name: string }[] }>;
}

/**
 * An informer's turn at one of the connections that a browser has for watches over `fetch`. The transport counts
 * those of one page. Tabs and workers share the same connections, so a lock stands for each.
 */
export class Turn {
  /** Resolves once it has a lock, or needs none any more. */
  readonly begun: Promise<unknown>;
  /** Only a page on HTTPS or on loopback has them. */
  readonly #locks = (globalThis as { navigator?: { locks?: Locks } }).navigator?.locks;
  readonly #names: string[];
  readonly #waitingInPage: ReadonlySet<unknown>;

  constructor(origin: string, { waiting }: { waiting: ReadonlySet<unknown> }, ended: Promise<unknown>) {
    this.#names = Array.from({ length: CONNECTIONS_FOR_WATCHES }, (_, index) => `kgen ${origin} ${index}`);
    this.#waitingInPage = waiting;
    this.begun = this.#holdAnyLock(ended);
  }

  /** Whether another watch waits for a connection, in any tab. */
  async isWanted(): Promise<boolean> {
    if (this.#waitingInPage.size > 0) return true;
    const state = await this.#locks?.query().catch(() => {});
    return state?.pending.some(({ name }) => this.#names.includes(name)) ?? false;
  }

  #holdAnyLock(ended: Promise<unknown>): Promise<unknown> {
    const requests = new AbortController();
    const { signal } = requests;
    void ended.then(() => requests.abort());
    return new Promise<void>((begin) => {
      const hold = (): unknown => {
        // Several can be granted at once.
        if (signal.aborted) return undefined;
        requests.abort();
        begin();
        return ended;
      };
      if (this.#locks === undefined) begin();
      // A request fails once it is aborted, and in a sandboxed frame.
      else for (const name of this.#names) this.#locks.request(name, { signal }, hold).catch(() => begin());
    });
  }
}
