// The page adapter for a browser that Playwright or Puppeteer drives.

import { builtInPlan } from "../generated/builtInPlan.js";
import { unwrap } from "./driver.js";
import type { LivePageAdapter, LocalPage } from "./public-types.js";
import { emptyFacts } from "./report.js";
import { type FollowedTabs, Tab } from "./tab.js";

/** Where a frame, a locator or a handle keeps what it belongs to. Playwright's handles say so only in private. */
interface Owned {
  page?(): unknown;
  frame?: Owned;
  _frame?: Owned;
  owner?(): Owned;
}

export function isPage(value: unknown): value is LocalPage {
  return typeof (value as LocalPage | undefined)?.mainFrame === "function";
}

function pageOf(owner: Owned): LocalPage | undefined {
  if (isPage(owner)) return owner;
  const page = [owner, owner.frame, owner._frame, owner.owner?.()].find((one) => one?.page)?.page?.();
  return isPage(page) ? page : undefined;
}

/** A tab as a tool in another process tells it: the `nth` with this address, or the one that the agent started on. */
interface Described {
  url?: unknown;
  nth?: number;
  opener?: boolean;
}

/** A description is matched once, so that it still holds after its tab has navigated. */
const described = new WeakMap<Described, LocalPage>();

function describedPage(tab: Described, tabs: FollowedTabs): LocalPage | undefined {
  const atAddress = () => tabs.list().filter((page) => page.mainFrame().url() === tab.url)[tab.nth ?? 0];
  const page = tab.opener ? tabs.first : (described.get(tab) ?? atAddress());
  if (!page || page.isClosed()) return undefined;
  described.set(tab, page);
  return page;
}

export function localAdapter(tabs: FollowedTabs | (() => LocalPage | Promise<LocalPage>)): LivePageAdapter {
  const current = typeof tabs === "function" ? tabs : tabs.current;
  const find = async (id?: string) => (id === undefined ? Tab.of(unwrap(await current())) : Tab.withId(id));
  async function open(id?: string): Promise<Tab> {
    const tab = await find(id);
    if (!tab || tab.isClosed) throw new Error("The page is closed");
    return tab;
  }
  let lastPlan = builtInPlan;

  return {
    async probe(signal, plan = builtInPlan, request = undefined) {
      signal?.throwIfAborted();
      lastPlan = plan;
      const tab = request ? await find(request.tab) : await open();
      if (!tab) return { ...emptyFacts(), tab: request?.tab, closed: true };
      return { ...(await tab.reader(plan).read(request?.targets ?? [])), tab: tab.id };
    },
    watch: async (changed, signal, plan = builtInPlan, id = undefined) =>
      (await find(id))?.reader(plan).watch(changed, signal),
    screenshot: async (_signal, id) => (await open(id)).page.screenshot(),
    bringToFront: async (id) => (await open(id)).show(),
    showCaptcha: async (plan = builtInPlan, id = undefined, widget = undefined) =>
      (await open(id)).reader(plan).showCaptcha(widget),
    restoreTarget: async (target, id) => (await find(id))?.reader(lastPlan).restoreTarget(target),
    page: async (id) => (await find(id))?.page,

    tabOf(owner) {
      if (owner !== undefined) {
        const page = pageOf(unwrap(owner)) ?? (typeof tabs === "function" ? undefined : describedPage(owner, tabs));
        return page && Tab.of(page).id;
      }
      try {
        const page = current();
        if (isPage(page)) return Tab.of(unwrap(page)).id;
        // The probe calls the function again, and reports its failure.
        Promise.resolve(page).catch(() => {});
      } catch {}
      return undefined;
    },
  };
}
