// A script behind `gatePage`, and a person on a phone who has only the link of its first notice.
import { gatePage, playwrightPage } from "captcha-gate/playwright";
import { closing, gateAt } from "./desk.mjs";
import { outline } from "./outlines.mjs";
import { openPhone } from "./phone.mjs";

/**
 * Starts `script(page)`, and resolves once the person has taken over. `sees` has a selector for each thing that the
 * person looks for, and comes back as their outlines. `finished` is the script's own promise.
 */
export async function takeOverFrom(t, { browser, desk }, sees, script) {
  const [raw, phone] = await Promise.all([closing(t, browser.newPage()), closing(t, openPhone(browser))]);
  const outlines = await outline(raw, sees);
  const { gate, link, notices } = gateAt(t, desk, { page: playwrightPage(raw) });
  const finished = script(gatePage(raw, gate));
  const tooSoon = finished.then(() => Promise.reject(new Error("the script asked for nobody")));
  await phone.takeOver(await Promise.race([link(), tooSoon]));
  const asks = () => notices.filter(({ type }) => type === "needed").length;
  return { ...outlines, phone, raw, finished, asks };
}
