import { hasGo } from "./go.js";

/** Without Go there is no stand-in kubelet. The warning comes beside the summary, where it will be read. */
export default function setup(): (() => void) | undefined {
  if (hasGo) return undefined;
  const cause = "Go is not on PATH, and the stand-in kubelet needs it. See https://go.dev/doc/install";
  if (process.env["CI"] === "true") throw new Error(cause);
  return () => console.error(`\nSKIPPED THE TESTS OF STREAMS ON A REAL API SERVER\n${cause}\n`);
}
