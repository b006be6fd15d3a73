/** From the least to the most. */
export const BUMPS = ["none", "patch", "minor", "major"] as const;

export type Bump = (typeof BUMPS)[number];

/** `code`: a program that compiled may stop compiling. `objects`: one that the server took may be refused or lose a field. */
export type Breakage = "code" | "objects";

export interface Verdict {
  message: string;
  bump: Exclude<Bump, "none">;
  breaks: Breakage[];
}

export interface Change extends Verdict {
  /** `farm.example.com/v1/Manor`. */
  kind: string;
  /** `spec.ports[].port`; empty for the kind as a whole. */
  path: string;
}

export interface ApiDiff {
  bump: Bump;
  changes: Change[];
}

/** What a change is about. The types and the schema may both notice one change, and this pairs them up. */
export type Aspect =
  "field" | "required" | "default" | "type" | "enum" | "nullable" | "open" | "alternatives";

/** A change within a kind. */
export interface Finding extends Verdict {
  path: string;
  aspect?: Aspect | undefined;
}

export const patch = (message: string): Verdict => ({ message, bump: "patch", breaks: [] });
export const minor = (message: string): Verdict => ({ message, bump: "minor", breaks: [] });
export const major = (message: string, ...breaks: Breakage[]): Verdict => ({
  message,
  bump: "major",
  breaks,
});

export function reaches(bump: Bump, threshold: Bump): boolean {
  return BUMPS.indexOf(bump) >= BUMPS.indexOf(threshold);
}

export function highestBump(items: readonly { bump: Bump }[]): Bump {
  return BUMPS.findLast((level) => items.some(({ bump }) => bump === level)) ?? "none";
}

/** The members of `list` that `other` lacks. */
export function without<T>(list: Iterable<T>, other: Iterable<T>): T[] {
  const others = new Set(other);
  return [...new Set(list)].filter((member) => !others.has(member));
}

/** Cuts what a message quotes to a length that a line can hold. */
export function excerpt(text: string, limit = 120): string {
  const characters = Array.from(text.replaceAll(/\s+/g, " ").trim());
  return characters.length <= limit ? characters.join("") : `${characters.slice(0, limit - 3).join("")}...`;
}

/** `from a to b`. Long texts are shown from just before the place where they part. */
export function fromTo(before: string, after: string): string {
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared++;
  const start = Math.max(before.length, after.length) > 80 && shared > 30 ? shared - 20 : 0;
  const show = (text: string): string =>
    excerpt(start === 0 ? text : `...${text.slice(start).replace(/^[\udc00-\udfff]/, "")}`, 80);
  return `from ${show(before)} to ${show(after)}`;
}
