/** Unread output past this holds the command back. */
const BUFFER_BYTES = 1024 * 1024;
/** What a chunk is counted as besides its bytes, so that a million tiny ones cannot pile up. */
const CHUNK_OVERHEAD_BYTES = 64;

/** The writing end of a command's standard output or error. */
export class Output {
  readonly stream: ReadableStream<Uint8Array>;
  #controller!: ReadableStreamDefaultController<Uint8Array>;
  #isOpen = true;
  #failure: { error: unknown } | undefined;
  #onRoom: (() => void) | undefined;

  constructor() {
    this.stream = new ReadableStream<Uint8Array>(
      {
        start: (controller) => void (this.#controller = controller),
        pull: () => this.#onRead(),
        cancel: () => this.#stop(),
      },
      { highWaterMark: BUFFER_BYTES, size: (chunk) => chunk.length + CHUNK_OVERHEAD_BYTES },
    );
  }

  /** Resolves once there is room for more. What is written to a cancelled stream is dropped. */
  async write(chunk: Uint8Array): Promise<void> {
    if (!this.#isOpen || chunk.length === 0) return;
    this.#controller.enqueue(chunk);
    if ((this.#controller.desiredSize ?? 0) > 0) return;
    await new Promise<void>((resolve) => (this.#onRoom = resolve));
  }

  end(): void {
    if (this.#isOpen) this.#controller.close();
    this.#stop();
  }

  /** The reader first gets what is unread, which a stream's own `error` would discard. */
  fail(error: unknown): void {
    if (this.#isOpen) this.#failure = { error };
    this.#stop();
    this.#onRead();
  }

  #onRead(): void {
    this.#onRoom?.();
    if (this.#failure && this.#controller.desiredSize === BUFFER_BYTES)
      this.#controller.error(this.#failure.error);
  }

  #stop(): void {
    this.#isOpen = false;
    this.#onRoom?.();
  }
}
