/** What an expression gives in place of a value. `&&`, `||` and `all` may absorb it, so it takes no stack. */
export class CelError {
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }
}

export function fail(message: string): never {
  throw new CelError(message);
}

/** The result of `action`, or the error that it gave. */
export function attempt<T>(action: () => T): T | CelError {
  try {
    return action();
  } catch (error) {
    if (error instanceof CelError) return error;
    throw error;
  }
}

/** Where the server's own evaluation crashes. It reports that as the rule's error, which nothing absorbs. */
export class ServerPanic extends Error {}

/** kgen cannot tell the outcome of an expression. Mostly, the server would not have compiled it. */
export class Unevaluable extends Error {}

/** kgen cannot compile an expression that the server may well compile. */
export class Unsupported extends Unevaluable {}
