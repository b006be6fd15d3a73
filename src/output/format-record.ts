// Prettier takes many times as long as generating does. So a file on disk is not formatted again if it is known
// to be what prettier made of the same text with the same settings.
import { hashOf, readNote, writeNote } from "../cache-note.js";

/** For one output folder, a hash for each file of its settings, its text before prettier and its text after. */
export class FormatRecord {
  readonly #subject: string;
  readonly #before: ReadonlySet<string>;
  readonly #now = new Set<string>();

  constructor(folder: string) {
    this.#subject = `formatted ${folder}`;
    this.#before = new Set(readNote(this.#subject) as string[] | undefined);
  }

  /** Whether an earlier run saw `formatted` come of what `job` is the hash of. */
  confirms(job: string, formatted: string): boolean {
    const entry = hashOf(job, formatted);
    if (this.#before.has(entry)) this.#now.add(entry);
    return this.#before.has(entry);
  }

  add(job: string, formatted: string): void {
    this.#now.add(hashOf(job, formatted));
  }

  save(): void {
    if ([...this.#now].some((entry) => !this.#before.has(entry))) writeNote(this.#subject, [...this.#now]);
  }
}
