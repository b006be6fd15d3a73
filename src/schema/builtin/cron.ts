// A CronJob's schedule and time zone.
import { parseGoDuration } from "../../core/index.js";
import type { NameRule } from "../names.js";

interface Field {
  title: string;
  least: number;
  most: number;
  /** From `least` upwards. */
  names?: string[];
}

const FIELDS: readonly Field[] = [
  { title: "minute", least: 0, most: 59 },
  { title: "hour", least: 0, most: 23 },
  { title: "day of the month", least: 1, most: 31 },
  { title: "month", least: 1, most: 12, names: "jan feb mar apr may jun jul aug sep oct nov dec".split(" ") },
  { title: "day of the week", least: 0, most: 6, names: "sun mon tue wed thu fri sat".split(" ") },
];
const SHORTHANDS = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

export const scheduleRule: NameRule = (schedule) => {
  if (schedule.includes("TZ")) return "cannot use TZ or CRON_TZ in schedule, use timeZone field instead";
  if (schedule.startsWith("@")) {
    const period = /^@every (.*)$/.exec(schedule)?.[1] ?? "";
    const isKnown = SHORTHANDS.includes(schedule) || parseGoDuration(period) !== undefined;
    return isKnown ? undefined : `must be ${SHORTHANDS.join(", ")}, or @every and a duration such as 1h30m`;
  }
  const parts = schedule.match(/\S+/g) ?? [];
  if (parts.length !== FIELDS.length) return `must have ${FIELDS.length} fields, and has ${parts.length}`;
  const wrong = FIELDS.find((field, index) =>
    parts[index]!.split(",").some((range) => range !== "" && !isRange(range, field)),
  );
  return (
    wrong &&
    `the ${wrong.title} must be *, or values or rising ranges from ${wrong.least} to ${wrong.most}, with any step above 0`
  );
};

/** Such as `5`, `mon-fri` or `0-30/10`. */
function isRange(text: string, { least, most, names = [] }: Field): boolean {
  const [span = "", step = "1", ...moreSteps] = text.split("/");
  if (moreSteps.length > 0 || !(wholeNumber(step) > 0)) return false;
  const ends = span.split("-");
  if (ends[0] === "*" || ends[0] === "?") return true;
  const [first = NaN, last = first] = ends.map((end) =>
    names.includes(end.toLowerCase()) ? least + names.indexOf(end.toLowerCase()) : wholeNumber(end),
  );
  return ends.length <= 2 && least <= first && first <= last && last <= most;
}

function wholeNumber(text: string): number {
  return /^\+?\d+$/.test(text) ? Number(text) : NaN;
}

/** Intl also takes offsets, names in any case, and abbreviations such as PST, which the database lacks. */
const ZONE_NAME =
  /^(?:[CEMW]ET|[EHM]ST|GMT|PRC|RO[CK]|UCT|UTC|(?![A-Z]{3}$)[A-Z][\w+-]*(?:\/[A-Z][\w+-]*)*)$/;

export const timeZoneRule: NameRule = (timeZone) => {
  const problem = "must be a zone of the IANA time zone database, such as Europe/Paris";
  try {
    const known = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
    const isMiscased = known !== timeZone && known.toLowerCase() === timeZone.toLowerCase();
    return ZONE_NAME.test(timeZone) && !isMiscased ? undefined : problem;
  } catch {
    return problem;
  }
};
