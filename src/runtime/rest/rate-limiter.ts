import type { Clock } from "../clock.js";
import type { Cancellation } from "./cancellation.js";
import { ConfigError } from "./errors.js";
import { tokenBucket } from "./token-bucket.js";

/** Resolves when the call may go ahead. */
type RateLimiter = (call: Cancellation) => Promise<void>;

/** Paces requests, and serves callers in the order they came. */
export function rateLimiter(clock: Clock, qps: number, burst = Math.ceil(2 * qps)): RateLimiter {
  if (!(qps > 0 && Number.isFinite(qps) && burst >= 1)) {
    throw new ConfigError(`rateLimit needs a qps above 0 and a burst of at least 1, not ${qps} and ${burst}`);
  }
  const bucket = tokenBucket(clock, 1000 / qps, burst);
  return (call) =>
    call.sleep(clock, bucket.reserve()).catch((error: unknown) => {
      bucket.refund();
      throw error;
    });
}
