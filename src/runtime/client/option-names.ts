// The keys of the interfaces in options.ts, for refusing any other at run time.

export const REQUEST_OPTIONS = ["signal", "timeoutMs", "urgent"] as const;
export const SELECTORS = ["labelSelector", "fieldSelector"] as const;

/** These go to the server as they are given. */
export const WATCH_PARAMETERS = [
  "timeoutSeconds",
  "allowWatchBookmarks",
  "sendInitialEvents",
  "resourceVersion",
] as const;
export const PAGE_PARAMETERS = ["limit", "continue", "timeoutSeconds"] as const;
export const VERSION_PARAMETERS = ["resourceVersionMatch", "resourceVersion"] as const;

export const GET_OPTIONS = ["resourceVersion", ...REQUEST_OPTIONS] as const;
export const LIST_OPTIONS = [
  ...SELECTORS,
  ...PAGE_PARAMETERS,
  ...VERSION_PARAMETERS,
  ...REQUEST_OPTIONS,
] as const;
export const WATCH_OPTIONS = [...SELECTORS, ...WATCH_PARAMETERS, ...REQUEST_OPTIONS] as const;
export const WRITE_OPTIONS = ["dryRun", "fieldManager", "fieldValidation", ...REQUEST_OPTIONS] as const;
export const PATCH_OPTIONS = ["subresource", ...WRITE_OPTIONS] as const;
export const APPLY_OPTIONS = ["force", ...WRITE_OPTIONS] as const;
export const MODIFY_OPTIONS = ["attempts", ...WRITE_OPTIONS] as const;
export const DELETE_OPTIONS = [
  "dryRun",
  "gracePeriodSeconds",
  "preconditions",
  "propagationPolicy",
  ...REQUEST_OPTIONS,
] as const;

export function pick<Options, Name extends keyof Options>(
  options: Options,
  names: readonly Name[],
): Pick<Options, Name> {
  return Object.fromEntries(names.map((name) => [name, options[name]])) as Pick<Options, Name>;
}
