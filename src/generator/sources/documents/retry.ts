import { setTimeout as sleep } from "node:timers/promises";

const WAITS_MS = [250, 500, 1000];
const LONGEST_WAIT_MS = 30_000;
/** A busy server or a broken connection, as Node, git and helm word it. */
const PASSING =
  /(?:answered|error:|HTTP|status code|\s:) (?:408|429|500|502|503|504)\b|ECONNRESET|ECONNREFUSED|EPIPE|ETIMEDOUT|EAI_AGAIN|socket hang up|connection (?:ended|reset|refused|timed out)|couldn't connect|empty reply|transfer closed|(?:early|unexpected|":) EOF|(?:i\/o|handshake) timeout|temporary failure/i;

/** Tries a download again if its failure may pass. An error's `retryAfterMs` is the wait that the server asks for. */
export async function withRetries<T>(attempt: () => Promise<T>): Promise<T> {
  for (const wait of WAITS_MS) {
    try {
      return await attempt();
    } catch (error) {
      const { message, retryAfterMs = 0 } = error as Error & { retryAfterMs?: number };
      if (!PASSING.test(message) || retryAfterMs > LONGEST_WAIT_MS) throw error;
      await sleep(Math.max(wait, retryAfterMs));
    }
  }
  return attempt();
}
