/** Runs `fn` and then `end`, once: at once, or when the promise that `fn` returns has settled. */
export function andFinally<T>(fn: () => T, end: (succeeded: boolean, result?: unknown) => void): T {
  const succeed = <R>(result: R): R => {
    end(true, result);
    return result;
  };
  const fail = (error: unknown): never => {
    end(false);
    throw error;
  };
  let result: T;
  try {
    result = fn();
    const promised = typeof (result as Partial<PromiseLike<unknown>> | undefined)?.then === 'function';
    if (promised) return Promise.resolve(result).then(succeed, fail) as T;
  } catch (error) {
    return fail(error);
  }
  return succeed(result);
}
