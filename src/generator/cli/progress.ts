import type { Progress, RunOptions } from "../generate/run-jobs.js";
import { isInteractive, printable } from "./terminal.js";

const QUIET_START_MS = 500;
const FRAME_MS = 80;
const CLEAR_LINE = "\r\u001b[K";

interface Screen {
  columns: number;
  write(text: string): unknown;
}

/** One line that rewrites itself. It draws when told of progress, since busy code lets no timer fire. */
export class ProgressLine {
  readonly #screen: Screen;
  readonly #now: () => number;
  #nextFrame: number;
  #visible = false;

  constructor(screen: Screen, now: () => number = Date.now) {
    this.#screen = screen;
    this.#now = now;
    this.#nextFrame = now() + QUIET_START_MS;
  }

  readonly update = (progress: Progress): void => {
    if (this.#now() < this.#nextFrame) return;
    this.#nextFrame = this.#now() + FRAME_MS;
    this.#visible = true;
    const subject = progress.step === "fetching" ? `: ${progress.input}` : ` for ${progress.output}`;
    const text = printable(`${progress.step} ${progress.done}/${progress.total}${subject}`);
    this.#screen.write(CLEAR_LINE + text.slice(0, (this.#screen.columns || 80) - 1));
  };

  clear(): void {
    if (this.#visible) this.#screen.write(CLEAR_LINE);
    this.#visible = false;
  }
}

/** Shows the progress of some work, if that is `wanted` and there is a terminal to show it on. */
export async function withProgress<T>(
  wanted: boolean,
  work: (onProgress: RunOptions["onProgress"]) => Promise<T>,
): Promise<T> {
  const line = wanted && isInteractive(process.stderr) ? new ProgressLine(process.stderr) : undefined;
  try {
    return await work(line?.update);
  } finally {
    line?.clear();
  }
}
