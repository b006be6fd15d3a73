import { errorCode } from "./file-errors.js";

const BUSY = ["EPERM", "EACCES", "EBUSY"];
/** About two and a half seconds in all. */
const PAUSES_MS = [10, 20, 40, 80, 160, 320, 640, 1280];

/**
 * Windows refuses to replace or remove a file that another program has open, as editors, compilers in watch mode
 * and virus scanners do for a moment. Elsewhere these errors are final.
 */
export function retryWhileBusy(change: () => void): void {
  for (const pause of process.platform === "win32" ? PAUSES_MS : []) {
    try {
      return change();
    } catch (error) {
      if (!BUSY.includes(errorCode(error) ?? "")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  change();
}
