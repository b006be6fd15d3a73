/** Calls a user's hook, if there is one. One that fails is reported, and never changes how a request ends. */
export function callSafely<Args extends unknown[]>(
  name: string,
  hook: ((...args: Args) => unknown) | undefined,
  ...args: Args
): void {
  const report = (error: unknown): void => console.error(`kgen: the ${name} hook failed:`, error);
  try {
    const result = hook?.(...args);
    if (result !== undefined) Promise.resolve(result).catch(report);
  } catch (error) {
    report(error);
  }
}
