import { work } from "../cost.js";
import { fail } from "../errors.js";
import { goQuote } from "../go-text.js";
import { forEachType, type Library } from "../overload.js";
import {
  formatDuration,
  formatTimestamp,
  nanosecondOf,
  parseDuration,
  parseTimestamp,
  unixSeconds,
} from "../time-text.js";
import { checkedInt, Duration, SECOND, Timestamp } from "../values.js";
import { inconvertible } from "./conversions.js";

/** The years 1 to 9999. */
function inRange(timestamp: Timestamp): Timestamp {
  const seconds = unixSeconds(timestamp);
  return seconds >= -62_135_596_800n && seconds <= 253_402_300_799n ? timestamp : fail("timestamp overflow");
}

function shifted({ nanoseconds, offset }: Timestamp, by: bigint): Timestamp {
  return inRange(new Timestamp(nanoseconds + by, offset));
}

const zones = new Map<string, Intl.DateTimeFormat>();

function zoneNamed(name: string): Intl.DateTimeFormat {
  let zone = zones.get(name);
  if (zone !== undefined) return zone;
  work(50_000);
  try {
    zone = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" });
  } catch {
    return fail(`unknown time zone ${name}`);
  }
  // Intl ignores case, and the server's file system does not.
  const canonical = zone.resolvedOptions().timeZone;
  if (/^[^A-Z]/.test(name) || (canonical !== name && canonical.toLowerCase() === name.toLowerCase()))
    fail(`unknown time zone ${name}`);
  zones.set(name, zone);
  return zone;
}

function wholeNumber(text: string): number {
  return /^[+-]?\d+$/.test(text)
    ? Number(text)
    : fail(`strconv.Atoi: parsing ${goQuote(text)}: invalid syntax`);
}

/** Seconds east of UTC, for a name such as `Europe/Paris` or an offset such as `-08:00`. */
function offsetOf(zone: string, time: number): number {
  if (zone === "" || zone === "UTC" || zone === "Local") return 0;
  const colon = zone.indexOf(":");
  if (colon >= 0) {
    const [hours, minutes] = [wholeNumber(zone.slice(0, colon)), wholeNumber(zone.slice(colon + 1))];
    return hours * 3600 + (zone.startsWith("-") ? -minutes : minutes) * 60;
  }
  work(500);
  const [, sign, hours = 0, minutes = 0, seconds = 0] =
    /GMT(\W)(\d+):(\d+)(?::(\d+))?/.exec(zoneNamed(zone).format(time)) ?? [];
  return (sign === "+" ? 1 : -1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

const DAY = 86_400_000;

/** Each reads a date whose UTC fields show the local time. */
const PARTS: Readonly<Record<string, (local: Date) => number>> = {
  getFullYear: (local) => local.getUTCFullYear(),
  getMonth: (local) => local.getUTCMonth(),
  getDayOfYear: (local) => (local.getTime() - new Date(local).setUTCMonth(0, 1)) / DAY,
  getDayOfMonth: (local) => local.getUTCDate() - 1,
  getDate: (local) => local.getUTCDate(),
  getDayOfWeek: (local) => local.getUTCDay(),
  getHours: (local) => local.getUTCHours(),
  getMinutes: (local) => local.getUTCMinutes(),
  getSeconds: (local) => local.getUTCSeconds(),
  getMilliseconds: (local) => local.getUTCMilliseconds(),
};

export const times: Library = {
  "duration(string): duration": {
    run: (text: string) => parseDuration(text) ?? inconvertible("duration"),
    steps: 100,
  },
  "timestamp(string): timestamp": {
    run: (text: string) => inRange(parseTimestamp(text) ?? inconvertible("timestamp")),
    steps: 200,
  },
  "duration(int): duration": {
    run: () => fail("type conversion error from 'int' to 'google.protobuf.Duration'"),
    until: "1.37",
  },
  "timestamp(int): timestamp": (seconds: bigint) => inRange(new Timestamp(seconds * SECOND)),
  "int(duration): int": ({ nanoseconds }: Duration) => nanoseconds,
  "int(timestamp): int": unixSeconds,
  "string(duration): string": { run: formatDuration, steps: 100 },
  "string(timestamp): string": { run: formatTimestamp, steps: 300 },
  "+(duration, duration): duration": (first: Duration, second: Duration) =>
    new Duration(first.nanoseconds + second.nanoseconds),
  "+(timestamp, duration): timestamp": (time: Timestamp, by: Duration) => shifted(time, by.nanoseconds),
  "+(duration, timestamp): timestamp": (by: Duration, time: Timestamp) => shifted(time, by.nanoseconds),
  "-(timestamp, duration): timestamp": (time: Timestamp, by: Duration) =>
    shifted(time, checkedInt(-by.nanoseconds)),
  ...forEachType(["duration", "timestamp"], (type) => ({
    [`-(${type}, ${type}): duration`]: (first: Duration, second: Duration) =>
      new Duration(first.nanoseconds - second.nanoseconds),
  })),
  "(duration).getHours(): int": ({ nanoseconds }: Duration) => nanoseconds / (3600n * SECOND),
  "(duration).getMinutes(): int": ({ nanoseconds }: Duration) => nanoseconds / (60n * SECOND),
  "(duration).getSeconds(): int": ({ nanoseconds }: Duration) => nanoseconds / SECOND,
  "(duration).getMilliseconds(): int": ({ nanoseconds }: Duration) => nanoseconds / 1_000_000n,
  ...forEachType(Object.keys(PARTS), (name) => {
    const run = (timestamp: Timestamp, zone = "UTC"): bigint => {
      const time = Number(unixSeconds(timestamp) * 1000n + nanosecondOf(timestamp) / 1_000_000n);
      return BigInt(PARTS[name]!(new Date(time + offsetOf(zone, time) * 1000)));
    };
    return {
      [`(timestamp).${name}(): int`]: { run, steps: 80 },
      [`(timestamp).${name}(string): int`]: { run, steps: 80 },
    };
  }),
};
