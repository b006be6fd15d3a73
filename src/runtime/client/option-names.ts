// The keys of the interfaces in options.ts, for refusing any other at run time.

export const REQUEST_OPTIONS = ["signal", "timeoutMs", "urgent"] as const;
export const SELECTORS = ["labelSelector", "fieldSelector"] as const;

export const GET_OPTIONS = ["resourceVersion", ...REQUEST_OPTIONS] as const;
export const LIST_OPTIONS = [
  ...SELECTORS,
  "limit",
  "continue",
  "timeoutSeconds",
  "resourceVersionMatch",
  ...GET_OPTIONS,
] as const;
export const WATCH_OPTIONS = [
  ...SELECTORS,
  "timeoutSeconds",
  "allowWatchBookmarks",
  "sendInitialEvents",
  ...GET_OPTIONS,
] as const;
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
