/** One line of the report: kgen beside a peer, measured in the same run. Lower is better. */
export interface Comparison {
  measure: string;
  unit: string;
  kgen: number;
  /** What kgen is compared with: another tool, or kgen itself on a smaller input. Some figures have none. */
  peer?: string;
  peerValue?: number;
  /** The largest kgen/peer ratio that meets the target. Leave it out of a line that only informs. */
  atMost?: number | undefined;
}

export function isMissed({ kgen, peerValue = NaN, atMost }: Comparison): boolean {
  // Written so that NaN misses.
  return atMost !== undefined && !(kgen / peerValue <= atMost);
}

/** A Markdown table, aligned so that it also reads in a terminal. */
export function formatTable(comparisons: readonly Comparison[]): string {
  const header = ["Measure", "kgen", "Peer", "Peer's", "Ratio", "Target", "Result"];
  const rows = comparisons.map(cellsOf);
  const widths = header.map((title, column) =>
    Math.max(title.length, ...rows.map((row) => row[column]?.length ?? 0)),
  );
  return [header, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`)
    .join("\n");
}

function cellsOf(comparison: Comparison): string[] {
  const { measure, unit, kgen, peer, peerValue, atMost } = comparison;
  return [
    measure,
    `${figure(kgen)} ${unit}`,
    peer ?? "",
    peerValue === undefined ? "" : `${figure(peerValue)} ${unit}`,
    peerValue === undefined ? "" : figure(kgen / peerValue),
    atMost === undefined ? "" : `≤ ${figure(atMost)}`,
    atMost === undefined ? "" : isMissed(comparison) ? "MISSED" : "met",
  ];
}

function figure(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}
