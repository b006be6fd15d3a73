import { existsSync } from "node:fs";
import { corpus } from "../support/paths.js";

/** The warning comes beside the summary, where it will be read. */
export function teardown(): void {
  if (!existsSync(corpus)) console.error(`\nSKIPPED THE TESTS OF THE CORPUS: there is no ${corpus}\n`);
}
