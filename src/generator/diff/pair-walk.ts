/** Named types can refer to each other in so many ways that their paths could never all be listed. */
const MAX_PATHS_PER_TYPE = 1000;

/** Keeps a walk over two graphs side by side from repeating itself or running in circles. */
export class PairWalk<Node> {
  readonly #pairs = new Map<Node, Map<Node, Pair>>();
  /** Counts the events that make a pair worth another visit: findings, and places where the walk turned back. */
  #events = 0;
  #round = 0;

  /** Starts on another kind, which hears of its types' changes afresh. */
  restart(): void {
    this.#round++;
  }

  found(): void {
    this.#events++;
  }

  /** Runs `compare`, unless an earlier visit to the pair found nothing. */
  visit(before: Node, after: Node, compare: () => void): void {
    const pair = this.#pair(before, after);
    if (pair.same) return;
    const events = this.#events;
    compare();
    pair.same = this.#events === events;
  }

  /** Runs `descend` into a pair of named types, unless the walk is inside them already. */
  follow(before: Node, after: Node, descend: () => void): void {
    const pair = this.#pair(before, after);
    if (pair.round !== this.#round) Object.assign(pair, { round: this.#round, paths: 0 });
    if (pair.open || ++pair.paths > MAX_PATHS_PER_TYPE) return this.found();
    pair.open = true;
    descend();
    pair.open = false;
  }

  #pair(before: Node, after: Node): Pair {
    let partners = this.#pairs.get(before);
    if (partners === undefined) this.#pairs.set(before, (partners = new Map()));
    let pair = partners.get(after);
    if (pair === undefined) partners.set(after, (pair = { same: false, open: false, round: 0, paths: 0 }));
    return pair;
  }
}

interface Pair {
  same: boolean;
  open: boolean;
  round: number;
  paths: number;
}
