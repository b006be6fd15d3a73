/** How far a migration has come. */
export interface MigrationProgress {
  /** The version that the CRD stores, such as `v2`. */
  readonly storageVersion: string;
  /** The objects that are done, whether or not they needed a write. */
  readonly migrated: number;
  /** The objects that could not be migrated. */
  readonly failed: number;
  /** The server's estimate of the objects that are still to come. */
  readonly remaining: number;
}

export interface MigrationOptions {
  /** Stops the migration, which can be run again later. */
  signal?: AbortSignal | undefined;
  /** Called, and awaited, after each object. */
  onProgress?: ((progress: MigrationProgress) => unknown) | undefined;
  /** How many objects to list at once. Default: 500. */
  pageSize?: number | undefined;
  /** How long after a change of the CRD a server may still store the old version. Default: 10,000. */
  settleMs?: number | undefined;
  /** Gives up values, and the ownership of fields, that have no known place in the storage version. Default: false. */
  dropUnconverted?: boolean | undefined;
  /** Lets admission webhooks and defaults change an object that cannot be written otherwise. Default: false. */
  acceptMutations?: boolean | undefined;
}

export const MIGRATION_OPTIONS: readonly (keyof MigrationOptions)[] = [
  "signal",
  "onProgress",
  "pageSize",
  "settleMs",
  "dropUnconverted",
  "acceptMutations",
];
