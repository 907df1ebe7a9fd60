// The tabs of a browser that Playwright or Puppeteer drives.

import { type Emitter, onNewTab } from "../common/tabs.js";
import { tabOfPage } from "./driver-link.js";
import { quietly, unwrap } from "./driver-session.js";
import { liveAdapter, type TabSource } from "./live-adapter.js";
import type { LivePageAdapter, LocalPage } from "./public-types.js";
import type { Tab } from "./tab.js";
import { type Arrival, TabTracker } from "./tab-tracker.js";

/** Where a frame, a locator or a handle keeps what it belongs to. Playwright's handles say so only in private. */
interface Owned {
  page?(): unknown;
  frame?: Owned;
  _frame?: Owned;
  owner?(): Owned;
}

/** Playwright's page has the first, and Puppeteer's the second. */
interface Opened {
  opener?(): Promise<unknown>;
  target?(): { opener(): unknown };
}

interface DriverContext extends Emitter {
  pages(): LocalPage[] | Promise<LocalPage[]>;
}

type CurrentPage = () => LocalPage | Promise<LocalPage>;

export function isPage(value: unknown): value is LocalPage {
  return typeof (value as LocalPage | undefined)?.mainFrame === "function";
}

/** A framework's page may be a proxy for whichever tab is current. Its frame knows the real one. */
function realPage<Page extends LocalPage>(given: Page): Page {
  const page = unwrap(given);
  try {
    return ((page.mainFrame() as Owned).page?.() as Page | undefined) ?? page;
  } catch {
    // Puppeteer's page has no frame once its browser has gone.
    return page;
  }
}

function pageOf(owner: Owned): LocalPage | undefined {
  if (isPage(owner)) return owner;
  const page = [owner, owner.frame, owner._frame, owner.owner?.()].find((one) => one?.page)?.page?.();
  return isPage(page) ? page : undefined;
}

async function hasOpener(page: Opened): Promise<boolean> {
  try {
    return Boolean(await quietly(page, async () => page.opener?.() ?? page.target?.().opener()));
  } catch {
    return false;
  }
}

/** A gate that is restored may name a tab before its own adapter has met it. */
const byId = new Map<string, WeakRef<Tab>>();

function meet(tracker: TabTracker, page: LocalPage, arrival: Arrival): Tab {
  const tab = tabOfPage(realPage(page));
  if (!byId.has(tab.id)) {
    for (const [id, other] of byId) if (other.deref()?.isClosed() !== false) byId.delete(id);
    byId.set(tab.id, new WeakRef(tab));
  }
  return tab.isClosed() ? tab : tracker.add(tab, arrival);
}

const common: Pick<TabSource, "withId" | "idOf"> = {
  async withId(tracker, id) {
    const tab = byId.get(id)?.deref();
    return tab?.isClosed() === false ? tracker.add(tab, "old") : undefined;
  },
  idOf(tracker, owner) {
    const page = pageOf(unwrap(owner));
    return page && meet(tracker, page, "named").id;
  },
};

/** Follows the agent from `given` to the other tabs of its context. */
export function contextAdapter<Page extends LocalPage>(
  given: Page,
  contextOf: (page: Page) => DriverContext,
): LivePageAdapter {
  const first = realPage(given);
  if (first !== unwrap(given)) return functionAdapter(() => given);
  const context = contextOf(first);
  const current = (tracker: TabTracker) => tracker.current() ?? tabOfPage(first);
  return liveAdapter({
    ...common,
    begin() {
      const tracker = new TabTracker();
      const meetAll = (pages: LocalPage[]) => pages.map((page) => meet(tracker, page, "old"));
      const present = context.pages();
      if (Array.isArray(present)) meetAll(present);
      else present.then(meetAll, () => {});
      meet(tracker, first, "first");
      onNewTab(context, tracker.signal, async (page: LocalPage & Opened) => {
        meet(tracker, page, "old");
        meet(tracker, page, (await hasOpener(page)) ? "popup" : "new");
      });
      return tracker;
    },
    current: async (tracker) => current(tracker),
    currentId: (tracker) => current(tracker).id,
    idOf: (tracker, owner) => common.idOf(tracker, owner) ?? tracker.describedBy(owner)?.id,
  });
}

/** Reads whichever page the function returns. */
export function functionAdapter(current: CurrentPage): LivePageAdapter {
  return liveAdapter({
    ...common,
    begin: () => new TabTracker(),
    current: async (tracker) => meet(tracker, await current(), "named"),
    currentId(tracker) {
      try {
        const page = current();
        if (isPage(page)) return meet(tracker, page, "named").id;
        // The probe calls the function again, and reports its failure.
        Promise.resolve(page).catch(() => {});
      } catch {}
      return undefined;
    },
  });
}
