import type { KindDescriptor } from "../../core/index.js";

/** Finds a clientset's descriptors by apiVersion and kind, whatever identifiers they were given. */
export class Scheme<Descriptors = unknown> {
  readonly #all: readonly KindDescriptor[];

  constructor(descriptors: readonly KindDescriptor[]) {
    this.#all = descriptors;
  }

  get<ApiVersion extends keyof Descriptors, Kind extends keyof Descriptors[ApiVersion]>(
    apiVersion: ApiVersion,
    kind: Kind,
  ): Descriptors[ApiVersion][Kind];
  /** For names known only at run time. */
  get(apiVersion: string, kind: string): KindDescriptor | undefined;
  get(apiVersion: unknown, kind: unknown): unknown {
    return this.#all.find((descriptor) => descriptor.apiVersion === apiVersion && descriptor.kind === kind);
  }

  /** Every descriptor, ordered by apiVersion and kind. */
  all(): readonly KindDescriptor[] {
    return this.#all;
  }
}
