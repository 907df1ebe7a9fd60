// What the desk is told of a handoff.

import type { HandlerContext } from "../../handlers/contract.js";
import { describeHandoff } from "../../handlers/notice.js";
import { newSecret } from "../secrets.js";
import { contextOf, type Page } from "./driver.js";

const cookieJars = new WeakMap<object, string>();

function groupOf(page: Page, site: string): string {
  const context = contextOf(page);
  if (!cookieJars.has(context)) cookieJars.set(context, newSecret());
  return `${cookieJars.get(context)} ${site}`;
}

export function descriptionOf(context: HandlerContext, page: Page | undefined, site: string) {
  const { url, provider, run } = describeHandoff(context);
  // Each form's widget needs its own answer, while a wall is passed by a cookie.
  const isWall = context.captcha.kind === "challenge";
  return {
    site,
    page: url,
    provider,
    run,
    group: isWall && page ? groupOf(page, site) : undefined,
    hasPicture: page !== undefined,
    vendorUrl: page ? undefined : context.liveSessionUrl,
  };
}
