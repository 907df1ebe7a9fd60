// The crawler's default handler. Crawlee is headless by default, so a person may need a desk to see the tab.

import { openDesk } from "../adapters/desk.js";
import { onAbort } from "../common/abort.js";
import type { Handler } from "../handlers/contract.js";
import type { LiveView } from "../handlers/live-view.js";
import { humanHandoff } from "../index.js";

/** For the viewer to hear how the wait ended. */
const LINGER_MS = 2000;

/** Nothing tells the adapter that a crawl has ended, so a desk that stayed open would keep its process alive. */
const deskForEachWait: LiveView = {
  async open(context, ...rest) {
    const desk = await openDesk();
    onAbort(context.signal, () => setTimeout(() => void desk.close(), LINGER_MS));
    return desk.open(context, ...rest);
  },
};

export function askPerson(hasWindow: () => boolean): Handler {
  const [atWindow, atDesk] = [humanHandoff(), humanHandoff({ view: deskForEachWait })];
  return (context) => (hasWindow() ? atWindow : atDesk)(context);
}
