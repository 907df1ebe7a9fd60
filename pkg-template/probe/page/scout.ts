// Stands in for the probe in a frame of another site, and only finds out whether the frame has anything that the
// probe should see. Each such frame is sent its own copy, and nearly all are adverts, so it shares little code.

import { patternsIn } from "../patterns.js";

/** A form may be answered with a captcha, and then the probe must have seen it sent. */
const FIELDS = "input:not([type=hidden]),textarea,select";
/** As in standing.ts. */
const ALLOWANCE_MS = 25;

/** `name` is that of the isolated world's binding, and of the document's slot for the probe. */
export default function scout(name: string, elements: string, frames: string[], intervalMs: number): void {
  const slots = document as unknown as Record<symbol, unknown>;
  const isVendors = (address: string) => patternsIn(address, frames).length > 0;
  if (slots[Symbol.for(name)] || isVendors(location.href)) return;
  const send = (word: object) =>
    (globalThis as unknown as Record<string, (text: string) => void>)[name]?.(JSON.stringify(word));
  const observer = new MutationObserver(review);
  let allowanceMs = 0;
  let hasLeft = false;
  let timer: AbortSignal | undefined;

  function isNotable(root: Document | ShadowRoot): boolean {
    observer.observe(root, { subtree: true, childList: true, attributes: true });
    if (root.querySelector(`${elements},${FIELDS}`)) return true;
    return [...root.querySelectorAll("*")].some(
      (one) =>
        (one instanceof HTMLIFrameElement && isVendors(one.src)) || (one.shadowRoot && isNotable(one.shadowRoot)),
    );
  }

  /** Whether the frame holds nothing. */
  function look(): boolean {
    try {
      if (!isNotable(document)) return true;
    } catch {
      // An element is named like a property of its document or form.
    }
    withdraw();
    send({ note: { type: "wantsProbe" } });
    return false;
  }

  function withdraw() {
    observer.disconnect();
    if (timer) send({ stands: null });
    timer = undefined;
  }

  /** A shadow root that is attached to an element in place gives no sign. */
  function setTimer() {
    const own = AbortSignal.timeout(intervalMs);
    timer = own;
    own.addEventListener("abort", () => timer === own && review() && setTimer());
  }

  function review(): boolean {
    const startedAt = performance.now();
    if (allowanceMs <= 0 || document.readyState === "loading") withdraw();
    else look();
    allowanceMs -= 1 + performance.now() - startedAt;
    return timer !== undefined;
  }

  /** Gives what `run` of install.ts does, or nothing if the probe must answer. */
  function read(): string | undefined {
    if (!look()) return undefined;
    const isLoading = document.readyState === "loading";
    allowanceMs = ALLOWANCE_MS;
    if (isLoading) withdraw();
    else {
      setTimer();
      send({ stands: 0, isScouted: true });
    }
    return JSON.stringify({ value: { isScouted: true, gist: isLoading ? undefined : 0 } });
  }

  document.addEventListener("DOMContentLoaded", () => hasLeft || read());
  slots[Symbol.for(name)] = {
    isScout: true,
    run: (method: string, request?: { listed: unknown[] }) =>
      method === "read" && !request?.listed[0] ? read() : undefined,
    scope: {
      leave() {
        hasLeft = true;
        withdraw();
      },
    },
  };
}
