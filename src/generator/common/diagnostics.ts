export interface Location {
  /** A path as the user would type it, a URL, or a word such as `<stdin>`. */
  file: string;
  /** From 1. */
  line?: number | undefined;
  column?: number | undefined;
}

export interface Problem {
  /** The cause. */
  message: string;
  location?: Location | undefined;
  /** What the user can do about it. */
  fix?: string | undefined;
  /** Set on a warning that a part of the API has no schema, and so takes any value. */
  untyped?: true | undefined;
}

export interface Diagnostic extends Problem {
  severity: "error" | "warning";
}

/** Collects problems instead of throwing, so that one run reports them all. */
export class Diagnostics {
  readonly #byText = new Map<string, Diagnostic>();

  error(problem: Problem): void {
    this.add({ ...problem, severity: "error" });
  }

  warn(problem: Problem): void {
    this.add({ ...problem, severity: "warning" });
  }

  add(diagnostic: Diagnostic): void {
    this.#byText.set(formatDiagnostic(diagnostic), diagnostic);
  }

  addErrorsOf(other: Diagnostics): void {
    for (const diagnostic of other.all) if (diagnostic.severity === "error") this.add(diagnostic);
  }

  get all(): Diagnostic[] {
    return [...this.#byText.values()];
  }

  get hasErrors(): boolean {
    return this.all.some(({ severity }) => severity === "error");
  }
}

export function formatLocation({ file, line, column }: Location): string {
  if (line === undefined) return file;
  return column === undefined ? `${file}:${line}` : `${file}:${line}:${column}`;
}

export function formatDiagnostic({ severity, location, message, fix }: Diagnostic): string {
  const place = location === undefined ? "" : `${formatLocation(location)}: `;
  return `${place}${severity}: ${message}${fix === undefined ? "" : `\n  fix: ${fix}`}`;
}
