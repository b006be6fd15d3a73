import type { PendingList } from "./mirror.js";
import type { Watch } from "./watch.js";

/**
 * Where a reflector is. Each state holds only its own data.
 *
 *     NeedsList → StreamingList → Watching ⇄ NeedsWatch
 *              ↘       ↓                      ↑
 *                ListingPages ────────────────┘
 *
 * A failure leads through BackingOff: to NeedsWatch if the resourceVersion is still good, and else to NeedsList.
 */
export type ReflectorState = NeedsList | StreamingList | ListingPages | NeedsWatch | Watching | BackingOff;

export interface NeedsList {
  readonly name: "NeedsList";
}

/** A watch with `sendInitialEvents` is open, and its list has not ended yet. */
export interface StreamingList {
  readonly name: "StreamingList";
  readonly watch: Watch;
}

export interface ListingPages {
  readonly name: "ListingPages";
  readonly list: PendingList;
  /** 0 asks for all at once. */
  readonly limit: number;
  /** The token of the next page. */
  readonly continue?: string;
}

/** The cache equals the server at this version. It is empty if the server's lists have none. */
export interface NeedsWatch {
  readonly name: "NeedsWatch";
  readonly resourceVersion: string;
}

export interface Watching {
  readonly name: "Watching";
  readonly watch: Watch;
  /** Where the watch began. */
  readonly resourceVersion: string;
  readonly timeoutSeconds: number;
  /** It is the rest of a streaming list. */
  readonly followsList?: true;
}

export interface BackingOff {
  readonly name: "BackingOff";
  readonly delayMs: number;
  readonly next: NeedsList | NeedsWatch;
}

export const NEEDS_LIST: NeedsList = { name: "NeedsList" };
