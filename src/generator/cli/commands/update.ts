import { renderMarkdown, renderText } from "../diff-report.js";
import type { Move } from "../../update/moves.js";
import type { NewerRelease } from "../../update/newer-releases.js";
import type { TargetUpdate, Update } from "../../update/update.js";
import type { Pin } from "../../sources/remote/pins.js";
import { defineCommand, EXIT, UsageError } from "../command.js";
import { runFlags } from "../flags.js";
import { withProgress } from "../progress.js";
import { printDiagnostics, printReport } from "../report.js";
import { painterFor, printable } from "../terminal.js";

const FORMATS: readonly string[] = ["text", "markdown"];

export const update = defineCommand({
  summary: "Move remote inputs to their newest versions, write kgen.lock and regenerate",
  flags: {
    config: runFlags.config,
    target: { ...runFlags.target, description: "Update only the config's targets of these names" },
    dryRun: { ...runFlags.dryRun, description: "Write nothing; report what would change" },
    format: {
      type: "string",
      group: runFlags.json.group,
      choices: FORMATS,
      description: "How to print the report (default: text)",
    },
    quiet: runFlags.quiet,
    json: runFlags.json,
  },
  examples: [
    ["kgen update", "Follow upstream, and raise the versions of SDKs"],
    ["kgen update --dry-run", "See what has changed upstream"],
    ["kgen update --target farm --format markdown", "One target, with text for a pull request"],
  ],
  async run(_, { config, target, dryRun = false, format = "text", quiet = false, json = false }) {
    if (!FORMATS.includes(format))
      throw new UsageError(`--format cannot be "${format}"`, `use one of ${FORMATS.join(", ")}`);
    if (json && format !== "text") throw new UsageError(`--json and --format ${format} exclude each other`);
    const options = { cwd: process.cwd(), config, targets: target, write: !dryRun };
    const { update: runUpdate } = await import("../../update/update.js");
    const result = await withProgress(!quiet && !json, (onProgress) => runUpdate({ ...options, onProgress }));

    if (json) {
      const { failed, ...report } = result;
      process.stdout.write(`${JSON.stringify({ ok: !failed, ...report })}\n`);
    } else if (result.failed || quiet || format === "markdown") {
      printDiagnostics(result.diagnostics.filter(({ severity }) => !quiet || severity === "error"));
      if (!result.failed && !quiet) printMarkdown(result);
    } else printText(result, dryRun);
    return result.failed ? EXIT.failed : EXIT.ok;
  },
});

function printText(result: Update, dryRun: boolean): void {
  const paint = painterFor(process.stdout);
  for (const { output, inputs, diff, version } of result.updates) {
    const lines = inputs.map((move) => `  ${printable(describeMove(move, (text) => text))}\n`);
    process.stdout.write(`${paint("cyan", `== ${printable(output)}`)}\n${lines.join("")}\n`);
    if (diff === undefined) continue;
    const verdict = isUnjudged(diff) ? `${paint("red", "major")}: ${UNJUDGED}\n` : renderText(diff, paint);
    const raised = version && `${version.package}: ${version.from} -> ${paint("bold", version.to)}\n`;
    process.stdout.write(`${verdict}${raised ?? ""}\n`);
  }
  printReport({ ...result, upToDate: true }, { mode: "write", quiet: false, json: false, remedy: "" });
  const { lockFile } = result;
  const state = dryRun ? "would be written" : "written";
  process.stdout.write(
    lockFile === undefined
      ? "No remote input has moved.\n"
      : `${paint("green", printable(lockFile))}: ${state}\n`,
  );
  for (const release of result.newer)
    process.stdout.write(`${paint("yellow", printable(describeNewer(release, (text) => text)))}\n`);
}

function printMarkdown({ updates, newer }: Update): void {
  const lines = newer.map((release) => `- ${describeNewer(release, code)}\n`);
  const sections = [
    ...updates.map(asMarkdown),
    ...(lines.length > 0 ? [`# Newer releases\n\n${lines.join("")}`] : []),
  ];
  process.stdout.write(sections.join("\n"));
}

function describeNewer({ source, requested, newest }: NewerRelease, quote: (text: string) => string): string {
  return `${quote(source)}: ${quote(newest)} is newer, but outside ${quote(requested)}. To move to it, change the config.`;
}

function code(text: string): string {
  return `\`${printable(text).replaceAll(/[`\n]/g, "'")}\``;
}

function asMarkdown({ output, inputs, diff, version }: TargetUpdate): string {
  const lines = inputs.map((move) => `- ${describeMove(move, code)}\n`);
  if (version !== undefined)
    lines.push(`- ${code(version.package)}: ${code(version.from)} -> ${code(version.to)}\n`);
  const changes = diff && (isUnjudged(diff) ? `**major**: ${UNJUDGED}.\n` : renderMarkdown(diff));
  return `# ${code(output)}\n\n${lines.join("")}${changes === undefined ? "" : `\n${changes}`}`;
}

const UNJUDGED = "the locked API could not be read to compare with";

function isUnjudged({ bump, changes }: NonNullable<TargetUpdate["diff"]>): boolean {
  return bump !== "none" && changes.length === 0;
}

function describeMove({ from, to }: Move, quote: (text: string) => string): string {
  if (to === undefined) return `${quote(from!.source)}: no longer an input`;
  if (from === undefined) return `${quote(to.source)}: locked at ${quote(versionOf(to, undefined))}`;
  const old = `${from.source === to.source ? "" : `${from.source} `}${versionOf(from, to)}`;
  if (old === versionOf(to, from)) return `${quote(to.source)}: stays at ${quote(old)}`;
  return `${quote(to.source)}: ${quote(old)} -> ${quote(versionOf(to, from))}`;
}

/** Enough to tell it from the other, even if a tag was moved. */
function versionOf({ version, commit, digest }: Pin, other: Pin | undefined): string {
  const id = commit?.slice(0, 12) ?? digest.slice(0, 19);
  if (version === undefined) return id;
  const isReused = version === other?.version && (commit !== other.commit || digest !== other.digest);
  return isReused ? `${version} (${id})` : version;
}
