// Names for a driver's tabs.

const ids = new WeakMap<object, string>();
let prefix: string | undefined;
let count = 0;

/** The id of a Playwright or Puppeteer page. No other page has it, here or in a process that restores a snapshot. */
export function tabId(page: object): string {
  prefix ??= Math.random().toString(36).slice(2, 8);
  const id = ids.get(page) ?? `${prefix}-${++count}`;
  ids.set(page, id);
  return id;
}
