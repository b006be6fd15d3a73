// A marker that kgen would have to pass over. That is an error, which the user of someone else's package can waive.
import type { Diagnostic, Diagnostics, Problem } from "../../common/diagnostics.js";

type IgnoredMarker = Diagnostic & { ignoredMarker: true };

export function reportIgnored(diagnostics: Diagnostics, problem: Problem & { fix: string }): void {
  const diagnostic: IgnoredMarker = { ...problem, severity: "error", ignoredMarker: true };
  diagnostics.add(diagnostic);
}

/** Hands on what reading packages has found, with ignored markers as warnings if they are allowed. */
export function forwardFindings(found: Diagnostics, to: Diagnostics, allowIgnoredMarkers = false): void {
  for (const diagnostic of found.all) {
    const { message, location, fix } = diagnostic;
    if (!("ignoredMarker" in diagnostic)) to.add(diagnostic);
    else if (allowIgnoredMarkers) to.warn({ message, location, fix });
    else to.error({ message, location, fix: `${fix} (or pass --allow-ignored-markers to go on as it is)` });
  }
}
