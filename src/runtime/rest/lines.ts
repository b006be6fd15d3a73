import { describeOperation } from "./errors.js";
import { parseJsonObject } from "../../core/index.js";
import type { Operation } from "./transport.js";

const NEWLINE = 0x0a;
/** A server takes 3 MiB in a request, and escaping can make that six times as long. */
const LONGEST_LINE_MIB = 64;

/**
 * Yields the complete lines of each chunk, without their newlines. Empty lines are skipped. A last line
 * without a newline counts only if it is a whole JSON object: otherwise the connection cut it short.
 */
export async function* readLineBatches(
  body: AsyncIterable<Uint8Array>,
  operation?: Operation,
): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let unfinished: Uint8Array[] = [];
  let length = 0;
  const append = (piece: Uint8Array): void => {
    length += piece.length;
    unfinished.push(piece);
    if (length <= LONGEST_LINE_MIB * 2 ** 20) return;
    const subject = operation ? describeOperation(operation) : "watch";
    throw new RangeError(
      `${subject}: the server sent an event longer than the limit of ${LONGEST_LINE_MIB} MiB`,
    );
  };
  for await (const chunk of body) {
    const lines: string[] = [];
    let start = 0;
    // Splitting bytes keeps characters whole, and decoding line by line keeps ASCII lines one byte a character.
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      append(chunk.subarray(start, end));
      const line = unfinished.length === 1 ? unfinished[0]! : concatenate(unfinished);
      unfinished = [];
      length = 0;
      if (line.length > 0) lines.push(decoder.decode(line));
      start = end + 1;
    }
    if (lines.length > 0) yield lines;
    if (start < chunk.length) append(chunk.subarray(start));
  }
  const last = decoder.decode(concatenate(unfinished));
  if (last !== "" && parseJsonObject(last)) yield [last];
}

function concatenate(pieces: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}
