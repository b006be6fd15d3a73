interface Lane<Key> {
  readonly priority: number;
  readonly keys: Set<Key>;
  /** Kept, because a new iterator would step over every deleted key again. */
  readonly cursor: Iterator<Key, undefined>;
  heapIndex: number;
}

/** The keys that are ready, in one first-in first-out lane for each priority. */
export class Lanes<Key> {
  readonly #lanes = new Map<number, Lane<Key>>();
  /** A binary heap of the same lanes, with the highest priority first. None is empty. */
  readonly #heap: Lane<Key>[] = [];
  #size = 0;

  get size(): number {
    return this.#size;
  }

  /** How many keys each priority has. */
  sizes(): Map<number, number> {
    return new Map(Array.from(this.#lanes, ([priority, { keys }]) => [priority, keys.size]));
  }

  push(key: Key, priority: number): void {
    const { keys } = this.#lanes.get(priority) ?? this.#open(priority);
    if (!keys.has(key)) this.#size += 1;
    keys.add(key);
  }

  remove(key: Key, priority: number): void {
    const lane = this.#lanes.get(priority);
    if (!lane?.keys.delete(key)) return;
    this.#size -= 1;
    if (lane.keys.size > 0) return;
    this.#lanes.delete(priority);
    const last = this.#heap.pop()!;
    if (last !== lane) this.#sift(last, lane.heapIndex);
  }

  /** Removes the oldest key of the highest priority. */
  shift(): { key: Key; priority: number } | undefined {
    const [lane] = this.#heap;
    if (lane === undefined) return undefined;
    const key = lane.cursor.next().value as Key;
    this.remove(key, lane.priority);
    return { key, priority: lane.priority };
  }

  #open(priority: number): Lane<Key> {
    const keys = new Set<Key>();
    const lane = { priority, keys, cursor: keys.values(), heapIndex: this.#heap.length };
    this.#lanes.set(priority, lane);
    this.#heap.push(lane);
    this.#sift(lane, lane.heapIndex);
    return lane;
  }

  /** Puts the lane at this index of the heap, and moves it up or down to where it belongs. */
  #sift(lane: Lane<Key>, index: number): void {
    const heap = this.#heap;
    for (;;) {
      const [parent, left, right] = [heap[(index - 1) >> 1], heap[2 * index + 1], heap[2 * index + 2]];
      const child = right !== undefined && right.priority > left!.priority ? right : left;
      const other = parent !== undefined && parent.priority < lane.priority ? parent : child;
      if (other === undefined || (other === child && child.priority < lane.priority)) break;
      heap[index] = other;
      [index, other.heapIndex] = [other.heapIndex, index];
    }
    heap[index] = lane;
    lane.heapIndex = index;
  }
}
