import type { Clock } from "../../../runtime/index.js";

/** The output of a container, as a test writes it. */
export interface ContainerLog {
  /** Adds lines, stamped with the server's time. The last need not end in a newline. */
  write(text: string): void;
  /** Ends the streams that follow the log, as the container's exit does. */
  end(): void;
  /** Ends this run and begins another. What was written so far becomes the `previous` log. */
  restart(): void;
}

export interface LogLine {
  /** Milliseconds since the epoch. */
  time: number;
  /** With its newline. */
  text: string;
}

export interface Follower {
  read(line: LogLine): void;
  end(): void;
}

export class LogFile implements ContainerLog {
  lines: LogLine[] = [];
  previous: LogLine[] | undefined;
  isRunning = true;
  readonly followers = new Set<Follower>();
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  write(text: string): void {
    if (!this.isRunning) throw new Error("this log has ended; call restart() before writing more");
    for (const each of text.replace(/\n$/, "").split("\n")) {
      const line = { time: this.#clock.now(), text: `${each}\n` };
      this.lines.push(line);
      for (const follower of this.followers) follower.read(line);
    }
  }

  end(): void {
    this.isRunning = false;
    for (const follower of this.followers) follower.end();
  }

  restart(): void {
    this.end();
    this.previous = this.lines;
    this.lines = [];
    this.isRunning = true;
  }
}
