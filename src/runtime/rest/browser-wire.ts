import { type Clock, systemClock } from "../clock.js";
import { Slots } from "./slots.js";
import { openWatchSocket, protocolsFor } from "./watch-socket.js";
import { isWatch, type Wire, type WireResponse } from "./wire.js";

/** Over HTTP/1.1 a browser opens six connections to an origin, and further requests wait for one of them. */
export const CONNECTIONS_FOR_WATCHES = 4;
/** How long watches use `fetch` after a WebSocket did not open. */
const PAUSE_MS = 30_000;

/**
 * Sends a page's watches over WebSockets, which do not count among its connections. A watch that cannot have one
 * goes to `plain`, whose answer also tells what a failed handshake hides.
 */
export function browserWire(
  plain: Wire,
  origin: string,
  pageOrigin: string,
  { clock = systemClock, fetch: ownFetch }: { clock?: Clock | undefined; fetch?: unknown },
): Wire {
  // Shared with the page's other transports, also those of another copy of the runtime.
  const connections = ((globalThis as Record<symbol, Slots>)[Symbol.for(`kgen.watches ${origin}`)] ??=
    new Slots(CONNECTIONS_FOR_WATCHES));
  // Browsers shake hands one at a time anyway, and Chromium delays each by seconds when many are waiting.
  const handshakes = new Slots(1);
  let pausedUntil = 0;
  const pause = (): void => void (pausedUntil = clock.now() + PAUSE_MS);

  return {
    ...plain,
    async send(request, call) {
      if (!request.streaming || !isWatch(request)) return plain.send(request, call);
      // A user's own `fetch` may add credentials.
      const protocols = !ownFetch && protocolsFor(request.headers, origin === pageOrigin);
      let hasFailed = false;
      if (protocols) {
        await handshakes.take(call);
        try {
          if (clock.now() >= pausedUntil)
            return await openWatchSocket(origin + request.target, protocols, call, clock, pause);
        } catch {
          hasFailed = true;
        } finally {
          handshakes.give();
        }
      }

      let release!: () => void;
      const released = new Promise<void>((resolve) => (release = resolve));
      call.onCancel(release);
      if (!isMultiplexed(origin)) {
        request.awaits = "a connection: without WebSockets, watches get four";
        await request["~awaitTurn"]?.(origin, connections, released);
        await connections.take(call);
        request.awaits = origin;
        void released.then(() => connections.give());
      }
      // This is how a page declines gzip. Chromium reads only the first member, and from 1.37 a watch may have many.
      request.headers.range = "bytes=0-";
      let response: WireResponse | undefined;
      try {
        response = await plain.send(request, call);
      } finally {
        if (response?.status !== 200) release();
        // Only now is it plain that the fault was with WebSockets, and not a refusal or an outage.
        else if (hasFailed) pause();
      }
      return { ...response, onEnd: release };
    },
  };
}

/** Whether the page has been seen to reach the origin over HTTP/2 or HTTP/3. */
function isMultiplexed(origin: string): boolean {
  const entries: { name: string; nextHopProtocol?: string }[] = performance.getEntries();
  return entries.some(
    (entry) => entry.name.startsWith(`${origin}/`) && /^h[23]/.test(entry.nextHopProtocol!),
  );
}
