// Durations and timestamps, to and from text, to the nanosecond.
import { parseGoDuration, parseRfc3339 } from "../../core/index.js";
import { Duration, SECOND, Timestamp } from "./values.js";

export function parseDuration(text: string): Duration | undefined {
  const nanoseconds = parseGoDuration(text);
  return nanoseconds === undefined ? undefined : new Duration(nanoseconds);
}

export function formatDuration({ nanoseconds }: Duration): string {
  const seconds = Number(nanoseconds / SECOND) + Number(nanoseconds % SECOND) / 1e9;
  const text = String(seconds);
  return `${text.includes("e") ? seconds.toFixed(9).replace(/0+$/, "") : text}s`;
}

export function parseTimestamp(text: string): Timestamp | undefined {
  const time = parseRfc3339(text);
  return time && new Timestamp(time.nanoseconds, time.offset);
}

/** Rounds down, also before 1970. */
export function unixSeconds({ nanoseconds }: Timestamp): bigint {
  return nanoseconds / SECOND - (nanoseconds % SECOND < 0n ? 1n : 0n);
}

export function nanosecondOf(timestamp: Timestamp): bigint {
  return timestamp.nanoseconds - unixSeconds(timestamp) * SECOND;
}

export function formatTimestamp(timestamp: Timestamp): string {
  const { offset } = timestamp;
  const local = new Date((Number(unixSeconds(timestamp)) + offset * 60) * 1000).toISOString().slice(0, -5);
  const fraction = `.${String(nanosecondOf(timestamp)).padStart(9, "0")}`.replace(/\.?0*$/, "");
  const [hours, minutes] = [Math.abs(offset) / 60, Math.abs(offset) % 60].map((part) =>
    String(Math.trunc(part)).padStart(2, "0"),
  );
  return `${local}${fraction}${offset === 0 ? "Z" : `${offset < 0 ? "-" : "+"}${hours}:${minutes}`}`;
}
