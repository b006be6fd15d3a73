import { onAbort } from "../abort.js";
import {
  isExpired,
  isNetworkError,
  isTimeout,
  isTooManyRequests,
  isTransportClosed,
  isUnauthorized,
} from "../rest/errors.js";
import type { Query } from "../rest/transport.js";
import { Backoff } from "./backoff.js";
import { isResumable } from "./failures.js";
import type { Call, ListWatch } from "./list-watch.js";
import type { Mirror, PendingList } from "./mirror.js";
import type { Monitor } from "./monitor.js";
import {
  type BackingOff,
  type ListingPages,
  NEEDS_LIST,
  type NeedsWatch,
  type ReflectorState,
  type StreamingList,
  type Watching,
} from "./reflector-states.js";
import { RestoreCheck } from "./restore-check.js";
import type { Settings } from "./settings.js";
import { WatchTimeouts } from "./watch-timeouts.js";
import type { Watch } from "./watch.js";

const INITIAL_EVENTS_END = "k8s.io/initial-events-end";
/** A large list may take minutes to stream, so that watch cannot have the usual short life. */
const STREAMING_LIST_TIMEOUT_SECONDS = 600;
/** A server that ignores `sendInitialEvents` falls silent before the list's end, and pages are always safe. */
const STREAMING_LIST_SILENCE_MS = 3000;
const LONGEST_LIST_SILENCE_MS = 300_000;
/** As in client-go, a watch that ends sooner and has no events has failed, even if it ended in good order. */
const VERY_SHORT_WATCH_MS = 900;
/** After this many very short watches in a row, the resourceVersion is the suspect. */
const VERY_SHORT_WATCHES_BEFORE_RELIST = 3;
/** A watch that lasted this long shows that the trouble before it is over. */
const HEALTHY_WATCH_MS = 5000;
/** Watching for the CRD instead would need a role on all CRDs. */
const INSTALLATION_POLL_MS = 2000;

export interface ReflectorHost {
  readonly settings: Settings;
  readonly monitor: Monitor;
  onListed(): void;
  onWatching?(): void;
  onFailure(error: unknown, source: "list" | "watch"): void;
}

export type ReflectorTarget = Pick<Mirror, "resourceVersion" | "isMissing" | "beginList" | "put" | "remove">;

/** Keeps a mirror equal to the server: list, watch from there, and mend whatever goes wrong. */
export class Reflector {
  /** Ends a backoff that is under way. */
  retryNow: (() => void) | undefined;
  readonly #host: ReflectorHost;
  readonly #source: ListWatch;
  readonly #mirror: ReflectorTarget;
  readonly #signal: AbortSignal;
  readonly #timeouts: WatchTimeouts;
  readonly #restore: RestoreCheck;
  /** Grows while requests fail, until one is answered. */
  readonly #requestBackoff: Backoff;
  /** Grows while watches are very short or need a relist, until one goes well. */
  readonly #relistBackoff: Backoff;
  #state: ReflectorState = NEEDS_LIST;
  #veryShortWatches = 0;
  #hasGivenWay = false;
  #listSilenceMs: number;

  constructor(host: ReflectorHost, source: ListWatch, mirror: ReflectorTarget, signal: AbortSignal) {
    this.#host = host;
    this.#source = source;
    this.#mirror = mirror;
    this.#signal = signal;
    this.#timeouts = new WatchTimeouts(host.settings.silenceTimeoutMs, source.usuallyHasWatchCache);
    this.#restore = new RestoreCheck(host.settings.clock);
    this.#requestBackoff = new Backoff(host.settings);
    this.#relistBackoff = new Backoff(host.settings);
    this.#listSilenceMs = host.settings.silenceTimeoutMs;
  }

  /** Waiting for its next turn at a connection counts too. */
  get isWatching(): boolean {
    const { name } = this.#state;
    return name === "Watching" || (name === "NeedsWatch" && this.#hasGivenWay);
  }

  /** Never rejects, and resolves only once the signal has aborted. */
  async run(): Promise<void> {
    // An open watch takes one more step, in which it closes.
    while (!this.#signal.aborted || "watch" in this.#state) {
      try {
        this.#state = await this.#step(this.#state);
      } catch (error) {
        this.#state = await this.#awaitInstallation(error).catch((failure: unknown) => {
          this.#report(failure, "list");
          return backingOff(this.#requestBackoff, failure, NEEDS_LIST);
        });
      }
    }
  }

  /** Rejects when a list fails. */
  #step(state: ReflectorState): Promise<ReflectorState> {
    switch (state.name) {
      case "NeedsList":
        return this.#startList();
      case "StreamingList":
        return this.#readStreamingList(state);
      case "ListingPages":
        return this.#readPage(state);
      case "NeedsWatch":
        return this.#startWatch(state);
      case "Watching":
        return this.#readWatch(state);
      case "BackingOff":
        return this.#backOff(state);
    }
  }

  #backOff({ delayMs, next }: BackingOff): Promise<ReflectorState> {
    return new Promise((resolve) => {
      const end = (): void => {
        cancel();
        unfollow();
        resolve(next);
      };
      const cancel = this.#host.settings.clock.after(delayMs, end);
      const unfollow = onAbort(this.#signal, end);
      this.retryNow = end;
    });
  }

  /** Throws the list's error again, unless it means that an optional kind is not installed. */
  async #awaitInstallation(error: unknown): Promise<ReflectorState> {
    if (!this.#source.mayBeMissing(error)) throw error;
    if (!this.#mirror.isMissing) {
      if (!(await this.#source.isMissing(this.#signal, this.#host.settings.silenceTimeoutMs))) throw error;
      this.#commit(this.#beginList(), undefined, true);
    }
    return { name: "BackingOff", delayMs: INSTALLATION_POLL_MS, next: NEEDS_LIST };
  }

  // No list names a resourceVersion: each is a consistent read, so the cache never goes back in time.
  async #startList(): Promise<ReflectorState> {
    if (!this.#host.settings.streamingLists || this.#mirror.isMissing) return this.#firstPage();
    const query = {
      sendInitialEvents: true,
      resourceVersionMatch: "NotOlderThan",
      timeoutSeconds: STREAMING_LIST_TIMEOUT_SECONDS,
    };
    try {
      return { name: "StreamingList", watch: await this.#source.watch(this.#call(query)) };
    } catch (error) {
      return this.#fallBackToPages(error);
    }
  }

  async #readStreamingList({ watch }: StreamingList): Promise<ReflectorState> {
    const { silenceTimeoutMs } = this.#host.settings;
    const list = this.#beginList();
    watch.connection.limitSilence(Math.min(STREAMING_LIST_SILENCE_MS, silenceTimeoutMs));
    try {
      const end = await watch.readUntil(({ type, object }) => {
        if (type === "ADDED") return list.add(object);
        if (type !== "BOOKMARK") throw new Error("the server ignores sendInitialEvents");
        return object.metadata.annotations?.[INITIAL_EVENTS_END] === "true";
      });
      if (end === undefined) return this.#firstPage();
      watch.connection.limitSilence(silenceTimeoutMs);
      const watching = this.#watching(
        watch,
        end.object.metadata.resourceVersion,
        STREAMING_LIST_TIMEOUT_SECONDS,
      );
      // Whoever waits for the list must find the watch open.
      this.#state = watching;
      this.#commit(list, watching.resourceVersion);
      return { ...watching, followsList: true };
    } catch (error) {
      return this.#fallBackToPages(error);
    }
  }

  #fallBackToPages(error: unknown): ListingPages {
    if (isTooManyRequests(error) || isTransportClosed(error)) throw error;
    return this.#firstPage();
  }

  #firstPage(limit = this.#host.settings.pageSize): ListingPages {
    return { name: "ListingPages", list: this.#beginList(), limit };
  }

  #beginList(): PendingList {
    return this.#mirror.beginList(() => this.#restore.mayHaveHappened);
  }

  async #readPage(state: ListingPages): Promise<ReflectorState> {
    const query = { limit: state.limit || undefined, continue: state.continue };
    try {
      const call = { ...this.#call(query), silenceTimeoutMs: this.#listSilenceMs };
      const page = await this.#source.list(call, (object) => state.list.add(object));
      if (page.continue) return { ...state, continue: page.continue };
      this.#listSilenceMs = this.#host.settings.silenceTimeoutMs;
      this.#commit(state.list, page.resourceVersion);
      return { name: "NeedsWatch", resourceVersion: page.resourceVersion ?? "" };
    } catch (error) {
      // A server that is merely slow to begin a large list must get the time it needs in the end.
      if (isTimeout(error) && this.#listSilenceMs < LONGEST_LIST_SILENCE_MS) this.#listSilenceMs *= 2;
      // The pages took longer than their token lasts, and would again.
      if (isExpired(error) && state.limit > 0) return this.#firstPage(0);
      throw error;
    }
  }

  #commit(list: PendingList, resourceVersion: string | undefined, isMissing = false): void {
    const { monitor, settings } = this.#host;
    this.#mirror.isMissing = isMissing;
    list.commit(resourceVersion);
    this.#restore.noteListed();
    this.#requestBackoff.reset();
    monitor.counters.lists += 1;
    monitor.counters.lastSyncTime = settings.clock.now();
    this.#host.onListed();
  }

  async #startWatch({ resourceVersion }: NeedsWatch): Promise<ReflectorState> {
    const timeoutSeconds = Math.min(this.#timeouts.nextSeconds(), this.#restore.longestWatchSeconds);
    try {
      if (resourceVersion && this.#restore.isDue) {
        const page = await this.#source.list(this.#call({ limit: 1 }), () => {});
        this.#restore.compare(resourceVersion, page.resourceVersion);
      }
      const call = this.#call({ resourceVersion: resourceVersion || undefined, timeoutSeconds });
      const watch = await this.#source.watch(call);
      this.#restore.noteWatching();
      return this.#watching(watch, resourceVersion, timeoutSeconds);
    } catch (error) {
      this.#hasGivenWay = false;
      // A server that refuses is not away, and an overloaded one should be spared a list.
      if (isTooManyRequests(error) || isUnauthorized(error)) this.#restore.noteRefused();
      else this.#restore.noteLost();
      return this.#afterWatch(error, resourceVersion);
    }
  }

  #watching(watch: Watch, resourceVersion: string, timeoutSeconds: number): Watching {
    this.#host.monitor.counters.watches += 1;
    this.#requestBackoff.reset();
    this.#host.onWatching?.();
    return { name: "Watching", watch, resourceVersion, timeoutSeconds };
  }

  async #readWatch(state: Watching): Promise<ReflectorState> {
    const { watch, timeoutSeconds } = state;
    const { settings, monitor } = this.#host;
    const startedAt = settings.clock.now();
    let { resourceVersion } = state;
    let hadBookmark = false;
    let error: unknown;
    if (!this.#timeouts.expectsBookmarks) watch.connection.probeFor(timeoutSeconds * 1000);
    watch.connection.takeTurns();
    try {
      await watch.readUntil(({ type, object }) => {
        if (type === "BOOKMARK") this.#restore.compare(resourceVersion, object.metadata.resourceVersion);
        else this.#restore.noteConfirmed();
        // Read first: a transform may change the object. With no version to start from, events come unordered.
        resourceVersion &&= object.metadata.resourceVersion || resourceVersion;
        this.#mirror.resourceVersion = resourceVersion || undefined;
        if (type === "BOOKMARK") {
          hadBookmark = true;
          this.#timeouts.noteBookmark();
          watch.connection.stopProbing();
          return;
        }
        monitor.counters.events += 1;
        if (type === "DELETED") this.#mirror.remove(object);
        else this.#mirror.put(object);
        // After a streaming list, the server goes on to gzip each event by itself, which costs both sides.
        if (state.followsList && watch.connection.isCompressed) watch.connection.giveWay();
      });
      // The server's clock starts before its answer arrives.
      const endedEarly = settings.clock.now() - startedAt < (timeoutSeconds - 1) * 1000;
      if (endedEarly) this.#restore.noteLost();
      else if (!hadBookmark) this.#timeouts.noteEndWithoutBookmark();
    } catch (failure) {
      // On a long watch that no probe vouches for, silence is only the time to renew it.
      const endsBySilence = this.#timeouts.expectsBookmarks && !this.#timeouts.isShort(timeoutSeconds);
      if (!(endsBySilence && isNetworkError(failure) && isTimeout(failure))) error = failure;
    }
    this.#hasGivenWay = watch.connection.hasGivenWay;
    if (this.#hasGivenWay) error = undefined;
    if (error !== undefined) this.#restore.noteLost();
    const lastedMs = settings.clock.now() - startedAt;
    const isVeryShort =
      !this.#hasGivenWay && lastedMs < VERY_SHORT_WATCH_MS && resourceVersion === state.resourceVersion;
    this.#veryShortWatches = isVeryShort ? this.#veryShortWatches + 1 : 0;
    if (lastedMs >= HEALTHY_WATCH_MS || !(isVeryShort || this.#needsList(error, resourceVersion))) {
      this.#relistBackoff.reset();
    }
    return this.#afterWatch(error, resourceVersion, isVeryShort);
  }

  #afterWatch(error: unknown, resourceVersion: string, isVeryShort = false): ReflectorState {
    // An expired version is routine, as is the removal of an optional kind, and the relist deals with both.
    if (error !== undefined && !isExpired(error) && !this.#source.mayBeMissing(error))
      this.#report(error, "watch");
    if (this.#needsList(error, resourceVersion)) {
      this.#veryShortWatches = 0;
      return backingOff(this.#relistBackoff, error, NEEDS_LIST);
    }
    const next: NeedsWatch = { name: "NeedsWatch", resourceVersion };
    if (isVeryShort) return backingOff(this.#relistBackoff, error, next);
    return error === undefined ? next : backingOff(this.#requestBackoff, error, next);
  }

  #needsList(error: unknown, resourceVersion: string): boolean {
    return (
      !resourceVersion ||
      this.#restore.needsList ||
      (error !== undefined && !isResumable(error)) ||
      this.#veryShortWatches >= VERY_SHORT_WATCHES_BEFORE_RELIST
    );
  }

  #report(error: unknown, source: "list" | "watch"): void {
    if (!this.#signal.aborted) this.#host.onFailure(error, source);
  }

  #call(query: Query): Call {
    const { settings, monitor } = this.#host;
    const onContact = (): void => {
      monitor.counters.lastContactTime = settings.clock.now();
    };
    return { query, signal: this.#signal, silenceTimeoutMs: settings.silenceTimeoutMs, onContact };
  }
}

function backingOff(backoff: Backoff, error: unknown, next: BackingOff["next"]): BackingOff {
  return { name: "BackingOff", delayMs: backoff.nextDelayMs(error), next };
}
