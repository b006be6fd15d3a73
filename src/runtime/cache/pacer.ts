const SLICE_MS = 8;

/** Keeps a long run of work from starving timers and sockets. It measures real time, whatever the clock. */
export class Pacer {
  /** How often any has given way, by which a fake clock knows that work is still going on. */
  static pauses = 0;
  #busyMs = 0;
  #since = performance.now();

  /** Call after waiting for something, so that the wait does not count as work. */
  resume(): void {
    this.#since = performance.now();
  }

  isDue(): boolean {
    const now = performance.now();
    this.#busyMs += now - this.#since;
    this.#since = now;
    return this.#busyMs >= SLICE_MS;
  }

  async giveWay(): Promise<void> {
    await new Promise((resolve) => {
      if (typeof setImmediate === "function") setImmediate(resolve);
      else setTimeout(resolve);
    });
    Pacer.pauses += 1;
    this.#busyMs = 0;
    this.resume();
  }
}
