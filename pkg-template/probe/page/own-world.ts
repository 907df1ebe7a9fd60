// What only the page's own scripts know. On Chromium this file alone is run among them, so it keeps no state.

import { type Heard, matches, select, windowOf } from "./dom.js";

interface Vendors {
  turnstile?: { getResponse?(container: Element): unknown };
  getConfiguration?(): { auto?: string };
  frcWidget?: { startMode: string; getResponse(): string };
}

/** The marked elements that are worth asking about. Asking costs a reading two more round trips. */
export const ASKED = "altcha-widget,.cf-turnstile:not(:has(input)),iframe.frc-i-widget";

/** Asks a widget's own script for what its markup doesn't show. Each call only reads. */
export default function askWidget(element: Element): Heard {
  try {
    if (matches(element, "altcha-widget")) {
      const auto = (element as Vendors).getConfiguration?.().auto;
      return { words: [`${auto}`] };
    }
    const friendly = matches(element, "iframe") && (element.parentElement as Vendors | null)?.frcWidget;
    if (friendly) return { words: [`start ${friendly.startMode}`, "has token getter"], token: friendly.getResponse() };
    const { turnstile } = windowOf(element) as Vendors;
    if (turnstile?.getResponse && matches(element, ".cf-turnstile") && !select(element, "input")[0]) {
      return { words: ["has token getter"], token: `${turnstile.getResponse(element) ?? ""}` };
    }
  } catch {
    // The widget is not ready.
  }
  return { words: [] };
}
