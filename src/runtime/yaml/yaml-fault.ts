/** Both count from 0. */
export interface Position {
  line: number;
  column: number;
}

/** Why text is not YAML, in words that hold none of the text. */
export interface YamlFault extends Position {
  reason: string;
}

/** Undefined unless js-yaml threw the error. Its message quotes the lines around the fault, and so is dropped. */
export function asYamlFault(error: unknown): YamlFault | undefined {
  const { name, reason, mark } = error as { name?: string; reason?: string; mark?: Position };
  if (name !== "YAMLException" || reason === undefined) return undefined;
  // A reason goes on to quote what looked like a tag or an alias, which may be a password.
  return {
    reason: reason.replace(/\s*(?:["!]|: ).*/s, ""),
    line: mark?.line ?? 0,
    column: mark?.column ?? 0,
  };
}
