import { errorCode } from "../common/file-errors.js";

const TEMPORARY = /^\.kgen-(\d+)-\d+\.tmp$/;
/** Starts at random, so as not to meet the leftovers of a killed run that had the same process id. */
let count = Math.floor(Math.random() * 1e12);

/** Hidden, and of no extension that a compiler or kubectl would pick up. */
export function temporaryName(): string {
  return `.kgen-${process.pid}-${count++}.tmp`;
}

/** True for a temporary file whose run was killed. That of a run still going is left to it. */
export function isAbandoned(name: string): boolean {
  const pid = TEMPORARY.exec(name)?.[1];
  if (pid === undefined) return false;
  // In a container every run may get the same process id.
  if (Number(pid) === process.pid) return true;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return errorCode(error) !== "EPERM";
  }
}
