import type { TargetResult } from "../generate/result.js";
import type { Run } from "../generate/run-jobs.js";
import { type Diagnostic, formatLocation } from "../common/diagnostics.js";
import { type Paint, painterFor, printable } from "./terminal.js";

export type Mode = "write" | "check" | "dry-run";

export interface ReportOptions {
  mode: Mode;
  quiet: boolean;
  json: boolean;
  /** The command line that would bring the output up to date. */
  remedy: string;
}

type Outcome = Omit<Run, "watchPaths">;

const STATES = ["stale", "missing", "extra"] as const;
const VERBS = { stale: "update", missing: "create", extra: "remove" } as const;

export function succeeded({ failed, upToDate }: Outcome, mode: Mode): boolean {
  return !failed && (upToDate || mode !== "check");
}

/** Summaries go to standard output. Problems, a failed check among them, go to standard error. */
export function printReport(run: Outcome, { mode, quiet, json, remedy }: ReportOptions): void {
  if (json) return printJson(run, mode);
  printDiagnostics(run.diagnostics.filter(({ severity }) => !quiet || severity === "error"));
  const outdated = mode === "check" ? run.targets.filter((target) => changeCount(target) > 0) : [];
  if (!quiet) {
    const paint = painterFor(process.stdout);
    const summaries = run.targets.filter((target) => !outdated.includes(target));
    print(
      process.stdout,
      summaries.flatMap((target) => summarize(target, mode, paint)),
    );
  }
  if (outdated.length > 0) {
    const paint = painterFor(process.stderr);
    print(
      process.stderr,
      outdated.flatMap((target) => listFiles(target, (state) => paint("yellow", state.padEnd(7)))),
    );
    const count = outdated.reduce((sum, target) => sum + changeCount(target), 0);
    const message = `${plural(count, "generated file")} ${count === 1 ? "is" : "are"} out of date`;
    printDiagnostics([{ severity: "error", message, fix: `run \`${remedy}\`` }]);
  }
}

/** One line, so that --watch gives a stream of them. */
export function printJson(run: Outcome, mode: Mode = "write"): void {
  const { upToDate, targets, diagnostics } = run;
  process.stdout.write(`${JSON.stringify({ ok: succeeded(run, mode), upToDate, targets, diagnostics })}\n`);
}

export function printDiagnostics(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.length === 0) return;
  const paint = painterFor(process.stderr);
  const lines = diagnostics.map(({ severity, location, message, fix }) => {
    const place = location === undefined ? "" : `${paint("bold", printable(formatLocation(location)))}: `;
    const advice = fix === undefined ? "" : `\n  ${paint("dim", "fix:")} ${printable(fix)}`;
    return `${place}${paint(severity === "error" ? "red" : "yellow", severity)}: ${printable(message)}${advice}`;
  });
  print(process.stderr, lines);
}

function summarize(target: TargetResult, mode: Mode, paint: Paint): string[] {
  const { missing, stale, extra, unchanged, kinds } = target;
  const dry = mode === "dry-run";
  const counts = [
    [missing.length + stale.length, dry ? "to write" : "written"],
    [extra.length, dry ? "to remove" : "removed"],
    [unchanged.length, "unchanged"],
  ] as const;
  const files = counts
    .filter(([count]) => count > 0)
    .map(([count, state], index) => `${index === 0 ? plural(count, "file") : count} ${state}`);
  const versions = new Set(kinds.map((kind) => kind.slice(0, kind.lastIndexOf("/"))));
  const parts = [
    ...(kinds.length === 0
      ? []
      : [`${plural(kinds.length, "kind")} in ${plural(versions.size, "API version")}`]),
    changeCount(target) === 0 ? `${plural(unchanged.length, "file")} up to date` : files.join(", "),
    ...skippedSummary(target),
  ];
  const details = dry ? listFiles(target, (state) => `would ${VERBS[state]}`) : [];
  return [...details, `${paint("green", printable(target.output))}: ${parts.join("; ")}`];
}

function skippedSummary({ skipped }: TargetResult): string[] {
  const entries = Object.entries(skipped).sort(([, a], [, b]) => b - a);
  if (entries.length === 0) return [];
  const total = entries.reduce((sum, [, count]) => sum + count, 0);
  const shown = entries.slice(0, 4).map(([kind, count]) => `${count} ${printable(kind)}`);
  return [
    `skipped ${plural(total, "other document")} (${shown.join(", ")}${entries.length > 4 ? ", ..." : ""})`,
  ];
}

function listFiles(target: TargetResult, label: (state: (typeof STATES)[number]) => string): string[] {
  const folder = target.output === "." ? "" : `${target.output}/`;
  return STATES.flatMap((state) =>
    target[state].map((path) => `${label(state)} ${printable(folder + path)}`),
  );
}

function changeCount({ missing, stale, extra }: TargetResult): number {
  return missing.length + stale.length + extra.length;
}

function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function print(stream: NodeJS.WriteStream, lines: readonly string[]): void {
  if (lines.length > 0) stream.write(`${lines.join("\n")}\n`);
}
