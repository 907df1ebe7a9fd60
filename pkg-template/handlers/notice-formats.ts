// A notice as each chat service takes it. A preview would make the service open the live view, so all have them off.

import { checkArgument } from "../common/options.js";
import { field } from "../common/values.js";
import type { Message } from "./delivery.js";
import type { HandoffNotice } from "./notice.js";

export const NOTICE_FORMATS = ["text", "slack", "telegram", "discord"] as const;
export type NoticeFormat = (typeof NOTICE_FORMATS)[number];

/** Where to post, and what. */
interface Channel {
  url: URL;
  message(notice: HandoffNotice): Message;
}

const TELEGRAM_LENGTH = 4096;
const DISCORD_LENGTH = 2000;
const DISCORD_SUPPRESS_EMBEDS = 4;

const asJson = (body: object): Message => ({
  body: JSON.stringify(body),
  headers: () => ({ "content-type": "application/json" }),
});

/** Cuts the operator's message, and keeps the rows below it, which hold the link. */
function cutTo(length: number, text: string): string {
  if (text.length <= length) return text;
  const rows = text.slice(Math.max(text.lastIndexOf("\n  Page:"), 0));
  const head = text.slice(0, Math.max(length - rows.length - 1, 0)).replace(/\p{Surrogate}$/u, "");
  return `${head}…${rows}`.slice(0, length);
}

const text = (url: URL): Channel => ({
  url,
  message({ text, liveUrl }) {
    const headers: Record<string, string> = { "content-type": "text/plain; charset=utf-8" };
    // ntfy opens this when the notification is tapped.
    if (liveUrl) headers.click = liveUrl;
    return { body: text, headers: () => headers };
  },
});

const slack = (url: URL): Channel => ({
  url,
  message: ({ text }) =>
    asJson({
      // Slack reads these three as markup, and a live-view link may hold an ampersand.
      text: text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
    }),
});

function telegram(given: URL): Channel {
  const chat = given.searchParams.get("chat_id");
  checkArgument(chat, "urlNotifier", "a Telegram URL must end in /bot<token>/sendMessage?chat_id=<chat>");
  // Telegram has no switch for mentions. An invisible word joiner keeps a name from being one.
  const unmentioned = (text: string) => text.replace(/(?<!https?:\/\/\S*)@/g, "@\u2060");
  return {
    url: given,
    message: ({ text }) => ({
      ...asJson({
        chat_id: chat,
        text: cutTo(TELEGRAM_LENGTH, unmentioned(text)),
        link_preview_options: { is_disabled: true },
      }),
      retryAfterSeconds: (answer) => field(field(answer, "parameters"), "retry_after"),
    }),
  };
}

function discord(given: URL): Channel {
  const url = new URL(given);
  // Without this, Discord reports success even for a message that it has not saved.
  url.searchParams.set("wait", "true");
  return {
    url,
    message: ({ text }) => ({
      ...asJson({
        content: cutTo(DISCORD_LENGTH, text),
        flags: DISCORD_SUPPRESS_EMBEDS,
        allowed_mentions: { parse: [] },
      }),
      retryAfterSeconds: (answer) => field(answer, "retry_after"),
    }),
  };
}

function formatOf({ hostname }: URL): NoticeFormat {
  if (hostname === "hooks.slack.com") return "slack";
  if (hostname === "api.telegram.org") return "telegram";
  return /(^|\.)discord(app)?\.com$/.test(hostname) ? "discord" : "text";
}

export const channelAt = (url: URL, format = formatOf(url)): Channel =>
  ({ text, slack, telegram, discord })[format](url);
