import {
  type Cached,
  ignoreNotFound,
  isConflict,
  isForbidden,
  type ResourceClient,
} from "../../runtime/index.js";
import { type Applier, isApplied } from "../objects/applied.js";

const ATTEMPTS = 20;
/** An apply with a version that no object has conflicts with any that exists, and creates one that does not. */
const NO_SUCH_VERSION = "9223372036854775807";

export interface GuardedApply extends Applier {
  readonly client: ResourceClient;
  readonly desired: {
    readonly metadata: { readonly name: string; readonly resourceVersion?: string | undefined };
  };
  /** What a cache says of the object, which saves a read if it is right. Undefined if no cache would know. */
  readonly expected: { readonly live: Cached | undefined } | undefined;
  /** Whether the object in this state, or its absence, may be written over. */
  readonly mayWrite: (live: Cached | undefined) => boolean;
  readonly signal: AbortSignal;
}

/**
 * Forces an apply, but only onto a state that `mayWrite` has seen: the request names that state's resourceVersion.
 * Sends nothing if nothing would change. Returns the object as it then is, also if the write was not allowed.
 */
export async function guardedApply(
  apply: GuardedApply,
): Promise<{ isRefused: boolean; live: Cached | undefined }> {
  const { client, desired, mayWrite, fieldManager, subresource, signal } = apply;
  const { resourceVersion: given } = desired.metadata;
  const expected = !given && apply.expected && mayWrite(apply.expected.live) ? apply.expected : undefined;
  for (let attempt = 1; ; attempt++) {
    const live = attempt === 1 && expected ? expected.live : await read(apply);
    if (!mayWrite(live)) return { isRefused: true, live };
    if (live !== undefined && isApplied(desired, live, apply)) return { isRefused: false, live };
    const resourceVersion = given || (live === undefined ? NO_SUCH_VERSION : live.metadata.resourceVersion);
    const body = { ...desired, metadata: { ...desired.metadata, resourceVersion } };
    const options = { fieldManager, force: true, signal };
    try {
      const applied = await (subresource ? client.applyStatus(body, options) : client.apply(body, options));
      return { isRefused: false, live: applied };
    } catch (error) {
      if (!isConflict(error) || given || attempt === ATTEMPTS) throw error;
    }
  }
}

/** A role that may apply need not be allowed to get. The dry run of an empty patch returns the object too. */
function read({ client, desired, subresource, signal }: GuardedApply): Promise<Cached | undefined> {
  const { name } = desired.metadata;
  return client
    .get(name, { signal })
    .catch((error: unknown) => {
      if (!isForbidden(error)) throw error;
      return client.patch(name, { merge: {} }, { dryRun: true, subresource: subresource as never, signal });
    })
    .catch(ignoreNotFound);
}
