import type { Diagnostics } from "../common/diagnostics.js";
import { causeOf } from "../common/file-errors.js";
import { replaceFile } from "../output/write.js";

/** Replaces a config or a lock in one step. `file` is its name in messages. False if it failed. */
export function save(
  path: string,
  content: string | Buffer,
  file: string,
  diagnostics: Diagnostics,
): boolean {
  try {
    replaceFile(path, content);
    return true;
  } catch (error) {
    const fix = "put that right, and run the command again";
    diagnostics.error({ location: { file }, message: `cannot be written: ${causeOf(error)}`, fix });
    return false;
  }
}
