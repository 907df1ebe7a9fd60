// Runs in Kernel's VM, beside the browser. It finds the tab that a command is for, and carries the command out.

import type { PageReport } from "../contracts.js";
import type { ProbeFacts } from "../generated/ProbeFacts.js";
import type { DriverPage } from "../probe/public-types.js";
import type { RemoteReader, RemoteTarget } from "../probe/remote-reader.js";

interface RemotePage extends DriverPage {
  context(): RemoteContext;
  screenshot(): Promise<{ toString(encoding: "base64"): string }>;
  bringToFront(): Promise<void>;
}

interface RemoteContext {
  pages(): RemotePage[];
  waitForEvent(event: "page", options: { timeout: number }): Promise<unknown>;
  newCDPSession(page: RemotePage): Promise<{ send(method: string): Promise<unknown>; detach(): Promise<void> }>;
}

/** With no `tab`, a command is for the tab in the foreground. */
export type Command = { tab?: string } & (
  | { type: "probe"; targets: readonly RemoteTarget[]; others: boolean }
  | { type: "screenshot" | "bringToFront" }
  | { type: "showCaptcha" | "restoreTarget"; id: number }
);

const MAX_OTHER_TABS = 20;
const OTHER_TAB_TIMEOUT_MS = 2_000;
const ATTACH_TIMEOUT_MS = 2_000;

/** A tab's id is the start of its CDP target id, as in browser-loop's `tab_id`. */
export const shortTabId = (targetId: string) => targetId.slice(0, 10).toUpperCase();

const ids = new WeakMap<RemotePage, string>();

async function send<T>(page: RemotePage, method: string): Promise<T> {
  const session = await page.context().newCDPSession(page);
  return (await session.send(method).finally(() => void session.detach().catch(() => {}))) as T;
}

async function idOf(page: RemotePage): Promise<string> {
  let id = ids.get(page);
  if (!id) {
    const { targetInfo } = await send<{ targetInfo: { targetId: string } }>(page, "Target.getTargetInfo");
    id = shortTabId(targetInfo.targetId);
    ids.set(page, id);
  }
  return id;
}

/** `undefined` if the tab is closed. */
async function findTab(foreground: RemotePage, tab: string): Promise<RemotePage | undefined> {
  const context = foreground.context();
  const id = shortTabId(tab);
  async function search() {
    for (const page of context.pages()) {
      if ((await idOf(page).catch(() => undefined)) === id) return page;
    }
    return undefined;
  }
  const found = await search();
  if (found) return found;
  // A tab that another connection has just opened reaches Playwright a moment later.
  const { targetInfos } = await send<{ targetInfos: { targetId: string }[] }>(foreground, "Target.getTargets");
  if (!targetInfos.some(({ targetId }) => shortTabId(targetId) === id)) return undefined;
  const attached = await search();
  if (attached) return attached;
  await context.waitForEvent("page", { timeout: ATTACH_TIMEOUT_MS });
  return findTab(foreground, tab);
}

/** `undefined` for a tab that fails or is late. */
function readOtherTab(reading: Promise<ProbeFacts>): Promise<ProbeFacts | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(undefined), OTHER_TAB_TIMEOUT_MS);
    void reading.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}

export default function createRunner(read: RemoteReader, plan: string) {
  async function probe(page: RemotePage, targets: readonly RemoteTarget[], withOthers: boolean) {
    const rest = withOthers
      ? page
          .context()
          .pages()
          .filter((other) => other !== page)
      : [];
    const [facts, ...answers] = await Promise.all([
      read(page, plan, targets),
      ...rest.slice(0, MAX_OTHER_TABS).map((other) => readOtherTab(read(other, plan, []))),
    ]);
    if (rest.length === 0) return facts;
    const others = answers.filter((answer) => answer !== undefined);
    return { ...facts, others, incomplete: facts.incomplete || others.length < rest.length };
  }

  return async (foreground: RemotePage, command: Command): Promise<PageReport | string> => {
    const page = command.tab === undefined ? foreground : await findTab(foreground, command.tab);
    if (command.type === "probe") {
      if (!page) return { widgets: [], tab: command.tab, closed: true };
      const tab = command.tab ?? (await idOf(page));
      return { ...(await probe(page, command.targets, command.others)), tab } as PageReport;
    }
    if (!page) throw new Error("the tab is closed");
    if (command.type === "screenshot") return (await page.screenshot()).toString("base64");
    await ("id" in command ? read[command.type](page, command.id) : page.bringToFront());
    return "done";
  };
}
