/** Choices that depend only on a seed. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  }

  /** From 0 up to, but not including, `limit`. */
  below(limit: number): number {
    // Marsaglia's xorshift.
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return Math.floor(((this.#state >>> 0) / 2 ** 32) * limit);
  }

  chance(probability: number): boolean {
    return this.below(1_000_000) < probability * 1_000_000;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!;
  }

  /** Some of the choices, in any order. */
  some<T>(choices: readonly T[], probability = 0.5): T[] {
    const left = choices.filter(() => this.chance(probability));
    return Array.from({ length: left.length }, () => left.splice(this.below(left.length), 1)[0]!);
  }
}
