// Waiting that an AbortSignal can end. Nothing here leaves a timer or a listener behind.

/** A longer delay overflows, and the timer fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Runs `callback` when `signal` aborts, or now if it has. */
export function onAbort(signal: AbortSignal, callback: () => void): void {
  if (signal.aborted) callback();
  else signal.addEventListener("abort", callback, { once: true });
}

/** Resolves after `ms`, or as soon as `signal` aborts. It never rejects. With `unref`, the process may exit meanwhile. */
export function sleep(ms: number, signal?: AbortSignal, { unref = false } = {}): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, Math.min(ms, MAX_TIMER_MS));
    if (unref) timer.unref?.();
    function wake() {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    }
    if (signal) onAbort(signal, wake);
  });
}

/**
 * Gives `work` a signal that aborts with `parent`, or when `work` settles. Whatever listens to it can then be
 * collected, which matters because some SDKs never remove their listeners.
 */
export async function withChildSignal<T>(parent: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = () => controller.abort();
  onAbort(parent, abort);
  try {
    return await work(controller.signal);
  } finally {
    parent.removeEventListener("abort", abort);
    abort();
  }
}

/** What `work` gives, or `undefined` if `ms` pass or `parent` aborts first. Its signal aborts in every case. */
export function withTimeout<T>(
  ms: number,
  parent: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  return withChildSignal(parent, (signal) => Promise.race([work(signal), sleep(ms, signal).then(() => undefined)]));
}
