import { parseRfc3339 } from "../../core/index.js";

const SECONDS_IN = { s: 1, m: 60, h: 3600, d: 86_400, y: 31_536_000 };
/** Go's durations end here, after 292 years. */
const LONGEST = 9_223_372_036;
/** The start of the year 1, which to Go is no time at all. */
const ZERO_TIME = -62_135_596_800_000_000_000n;

type Unit = keyof typeof SECONDS_IN;

/** An age below a limit, such as 2 minutes, is given in one unit or two. */
const SPELLINGS: readonly [limit: number, limitUnit: Unit, unit: Unit, smaller?: Unit][] = [
  [2, "m", "s"],
  [10, "m", "m", "s"],
  [3, "h", "m"],
  [8, "h", "h", "m"],
  [2, "d", "h"],
  [8, "d", "d", "h"],
  [2, "y", "d"],
  [8, "y", "y", "d"],
];

/** The time since a timestamp, as kubectl shows it: `90s`, `5m3s`, `2d4h`. */
export function ageOf(timestamp: string, nowMs: number): string {
  const then = timestamp === "" || timestamp === "null" ? ZERO_TIME : parseRfc3339(timestamp)?.nanoseconds;
  if (then === undefined) return "<invalid>";
  if (then === ZERO_TIME) return "<unknown>";
  const seconds = Math.min(Number((BigInt(Math.floor(nowMs)) * 1_000_000n - then) / 1_000_000_000n), LONGEST);
  // Clocks may differ by less than two seconds.
  if (seconds < 0) return seconds < -1 ? "<invalid>" : "0s";
  const [, , unit = "y", smaller] = SPELLINGS.find(([limit, of]) => seconds < limit * SECONDS_IN[of]) ?? [];
  const rest = smaller && Math.floor((seconds % SECONDS_IN[unit]) / SECONDS_IN[smaller]);
  return `${Math.floor(seconds / SECONDS_IN[unit])}${unit}${rest ? `${rest}${smaller}` : ""}`;
}
