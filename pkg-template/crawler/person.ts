// The crawler's default handler. Crawlee is headless by default, so a person may need a desk to see the tab.

import { openDesk } from "../adapters/desk.js";
import { onAbort } from "../common/abort.js";
import type { Handler } from "../handlers/contract.js";
import type { LiveView } from "../handlers/live-view.js";
import { humanHandoff } from "../index.js";

/** For the viewer to hear how the wait ended. */
const LINGER_MS = 2000;
/** For the form to be filled in again, after an attempt that failed. */
const NEXT_ATTEMPT_MS = 15_000;

/** Nothing tells the adapter that a crawl has ended, so a desk that stayed open would keep its process alive. */
function deskWhileNeeded(): LiveView {
  let opening: ReturnType<typeof openDesk> | undefined;
  let waits = 0;
  let closing: ReturnType<typeof setTimeout> | undefined;

  function close() {
    opening?.then((desk) => desk.close()).catch(() => {});
    opening = undefined;
  }

  return {
    async open(context, ...rest) {
      waits++;
      clearTimeout(closing);
      onAbort(context.signal, async () => {
        const outcome = await context.outcome();
        const mayGoOn = outcome === "refused" || outcome === "unsent";
        if (--waits === 0) closing = setTimeout(close, mayGoOn ? NEXT_ATTEMPT_MS : LINGER_MS);
      });
      opening ??= openDesk();
      return (await opening).open(context, ...rest);
    },
  };
}

export function askPerson(hasWindow: () => boolean): Handler {
  const [atWindow, atDesk] = [humanHandoff(), humanHandoff({ view: deskWhileNeeded() })];
  return (context) => (hasWindow() ? atWindow : atDesk)(context);
}
