import type { Socket } from "node:net";
import { systemClock } from "../clock.js";
import { NetworkError } from "../rest/errors.js";
import { subjectOf } from "../rest/failures.js";
import type { ApiRequest, Transport } from "../rest/transport.js";
import { Channels, V4 } from "./channels.js";
import { Lifetime } from "./lifetime.js";

const CHANNEL = { data: 0, error: 1 } as const;
/** Each channel starts with the port's number. */
const PORT_BYTES = 2;
/**
 * The protocol cannot close one direction. Once the local side has finished sending, the pod may be silent for
 * this long before the connection is closed. Through kubectl, containerd allows one second.
 */
const HALF_CLOSED_SILENCE_MS = 2000;

/** Joins one local connection to the pod, over a WebSocket of its own. Rejects only for a fault of the far side. */
export async function forwardConnection(
  local: Socket,
  transport: Transport,
  request: ApiRequest,
): Promise<void> {
  const lifetime = new Lifetime(request.signal);
  const closed = new Promise<void>((resolve) => local.once("close", () => resolve()));
  local.on("error", () => undefined).once("close", () => lifetime.end());
  lifetime.onEnd(() => local.destroy());
  let channels: Channels | undefined;
  try {
    channels = await Channels.open(transport, { ...request, signal: lifetime.signal }, [V4], lifetime);
    await new Relay(local, channels, request).run();
    local.destroySoon();
  } catch (error) {
    if (lifetime.signal.aborted) return;
    // A plain close would pass for the end of the pod's answer.
    local.resetAndDestroy();
    throw error;
  } finally {
    await closed;
    await channels?.socket.close();
  }
}

class Relay {
  readonly #local: Socket;
  readonly #channels: Channels;
  readonly #request: ApiRequest;
  #isUploading = true;
  #isWaitingForPod = false;
  #stopTimer: (() => void) | undefined;

  constructor(local: Socket, channels: Channels, request: ApiRequest) {
    this.#local = local;
    this.#channels = channels;
    this.#request = request;
  }

  async run(): Promise<void> {
    // Whatever stops the upload ends the download too, after what the pod had already sent.
    this.#upload().catch(() => undefined);
    try {
      await this.#download();
    } finally {
      this.#waitForPod(false);
    }
    // Before the local side closes, which would drop what is still on its way to the pod.
    await this.#channels.socket.close();
  }

  async #upload(): Promise<void> {
    for await (const chunk of this.#local.iterator({ destroyOnReturn: false })) {
      await this.#channels.send(CHANNEL.data, chunk as Buffer);
    }
    await this.#channels.delivered();
    this.#isUploading = false;
    this.#waitForPod(this.#isWaitingForPod);
  }

  async #download(): Promise<void> {
    const unskipped = [PORT_BYTES, PORT_BYTES];
    const decoder = new TextDecoder();
    let fault = "";
    this.#waitForPod(true);
    for await (const message of this.#channels.socket.messages) {
      this.#waitForPod(false);
      const channel = message[0] ?? CHANNEL.data;
      const skipped = unskipped[channel] ?? 0;
      unskipped[channel] = Math.max(0, skipped - (message.length - 1));
      const payload = message.subarray(1 + skipped);
      if (channel === CHANNEL.error) fault += decoder.decode(payload, { stream: true });
      else if (channel === CHANNEL.data && payload.length > 0) await this.#writeLocally(payload);
      this.#waitForPod(true);
    }
    if (fault === "") return;
    const { operation } = this.#request;
    throw new NetworkError(`${subjectOf(this.#request)}: ${fault}`, { code: "ERR_PORT_FORWARD", operation });
  }

  #writeLocally(bytes: Uint8Array): Promise<void> {
    return new Promise((resolve) => {
      if (this.#local.write(bytes, () => resolve())) resolve();
    });
  }

  #waitForPod(isWaiting: boolean): void {
    this.#isWaitingForPod = isWaiting;
    this.#stopTimer?.();
    if (!isWaiting || this.#isUploading) return;
    const close = (): void => void this.#channels.socket.close().catch(() => undefined);
    this.#stopTimer = systemClock.after(HALF_CLOSED_SILENCE_MS, close);
  }
}
