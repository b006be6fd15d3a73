/** Calls a user's hook, if there is one. One that fails is reported, and never changes how a request ends. */
export function callSafely<Args extends unknown[]>(
  name: string,
  hook: ((...args: Args) => unknown) | undefined,
  ...args: Args
): void {
  const call = async (): Promise<unknown> => hook!(...args);
  if (hook) call().catch((error: unknown) => console.error(`kgen: the ${name} hook failed:`, error));
}
