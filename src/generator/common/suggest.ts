/** The candidate that `word` most likely misspells or abbreviates, if any is close. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = simplify(word);
  let best: { candidate: string; distance: number } | undefined;
  for (const candidate of candidates) {
    const known = simplify(candidate);
    const limit = Math.max(1, Math.floor(known.length / 3));
    const sharesStart = Math.min(typed.length, known.length) >= 3 && typed.slice(0, 3) === known.slice(0, 3);
    const related = sharesStart || (typed.length >= 4 && known.includes(typed));
    const distance = editDistance(typed, known);
    if ((distance <= limit || related) && distance < (best?.distance ?? Infinity))
      best = { candidate, distance };
  }
  return best?.candidate;
}

function simplify(word: string): string {
  return word.toLowerCase().replaceAll(/[-_.]/g, "").slice(0, 64);
}

/** Counts a swap of two neighbours as one edit. */
export function editDistance(a: string, b: string): number {
  let beforeLast: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap =
        i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? beforeLast[j - 2]! + 1 : Infinity;
      row[j] = Math.min(last[j]! + 1, row[j - 1]! + 1, last[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1), swap);
    }
    [beforeLast, last] = [last, row];
  }
  return last[b.length]!;
}
