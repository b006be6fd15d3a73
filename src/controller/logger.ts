import { type Clock, systemClock } from "../runtime/index.js";
import type { JsonObject } from "../core/index.js";
import { isSecret, Redactor, withoutValues } from "./redaction.js";

export type LogFields = Readonly<Record<string, unknown>>;
export type LogLevel = "debug" | "info" | "warn" | "error";

/** `console` and a winston logger fit as they are. */
export type Logger = Record<LogLevel, (message: string, fields?: LogFields) => unknown>;

export interface JsonLoggerOptions {
  /** The least level that is written. Default: `info`. */
  level?: LogLevel | "silent" | undefined;
  /** Gets each line, with its line break. Default: standard error. */
  write?: ((line: string) => unknown) | undefined;
  /** Default: the system's. */
  clock?: Clock | undefined;
}

const LEVELS: readonly string[] = ["debug", "info", "warn", "error", "silent"];

/** One line of JSON for each entry, with `ts`, `level` and `msg` as controller-runtime writes them. */
export function jsonLogger(options: JsonLoggerOptions = {}): Logger {
  const {
    level: least = "info",
    write = (line) => process.stderr.write(line),
    clock = systemClock,
  } = options;
  if (!LEVELS.includes(least))
    throw new RangeError(`the log level is one of ${LEVELS.join(", ")}, not "${least}"`);
  return loggerOf((level, msg, fields) => {
    if (LEVELS.indexOf(level) < LEVELS.indexOf(least)) return;
    const head = { ts: new Date(clock.now()).toISOString(), level, msg };
    write(`${serialize(head, fields)}\n`);
  });
}

/** A logger that adds the same fields to every entry. */
export function withFields(logger: Logger, common: LogFields): Logger {
  return loggerOf((level, message, fields) => void logger[level](message, { ...common, ...fields }));
}

/** A logger that passes on no Secret's data, and none of the values that the redactor has noted. */
export function redacting(logger: Logger, redactor: Redactor = new Redactor()): Logger {
  return loggerOf((level, message, fields) => {
    const text = redactor.value(message);
    if (fields === undefined) logger[level](text);
    else logger[level](text, redactor.value(fields));
  });
}

function loggerOf(log: (level: LogLevel, message: string, fields: LogFields | undefined) => void): Logger {
  return {
    debug: (message, fields) => log("debug", message, fields),
    info: (message, fields) => log("info", message, fields),
    warn: (message, fields) => log("warn", message, fields),
    error: (message, fields) => log("error", message, fields),
  };
}

function serialize(head: LogFields, fields: LogFields = {}): string {
  const { error } = fields;
  const stacktrace = head["level"] === "error" && error instanceof Error ? error.stack : undefined;
  try {
    // Twice: first for the order of the keys, last so that no field replaces them.
    return JSON.stringify({ ...head, ...fields, ...head, stacktrace }, plain);
  } catch (cause) {
    return JSON.stringify({ ...head, unloggable: String(cause) });
  }
}

function plain(_: string, value: unknown): unknown {
  if (isSecret(value)) return withoutValues(value as JsonObject);
  return value instanceof Error ? value.message : typeof value === "bigint" ? String(value) : value;
}
