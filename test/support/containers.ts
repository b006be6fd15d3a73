/** Every object and array in the value, as often as it occurs. */
export const containers = (value: unknown): object[] =>
  typeof value === "object" && value !== null ? [value, ...Object.values(value).flatMap(containers)] : [];
