import { checkArgument, checkOptions } from "../common/options.js";
import { DELIVERY_RULES, type DeliveryOptions, Endpoint, httpUrl } from "./delivery.js";
import type { HandoffNotice } from "./notice.js";
import { channelAt, NOTICE_FORMATS } from "./notice-formats.js";

export interface NotifierOptions extends DeliveryOptions {
  /** `text` is a plain body, as ntfy takes it, and each other is that service's JSON. Default: by the URL's host. */
  format?: "text" | "slack" | "telegram" | "discord";
}

/** A value for the `notify` option of `humanHandoff`, which posts each notice to `url` and retries. */
export function urlNotifier(
  url: string | URL,
  options: NotifierOptions = {},
): (notice: HandoffNotice) => Promise<void> {
  const address = httpUrl(url);
  checkArgument(address, "urlNotifier", "the first argument must be an http or https URL");
  checkOptions("urlNotifier", options, {
    format: ['"text", "slack", "telegram" or "discord"', (value) => NOTICE_FORMATS.some((name) => name === value)],
    ...DELIVERY_RULES,
  });
  const channel = channelAt(address, options.format);
  const endpoint = new Endpoint("urlNotifier", channel.url, options);

  return (notice) => {
    const message = channel.message(notice);
    if (notice.type === "ended") return endpoint.deliverEnd(message);
    return endpoint.deliver(message, Math.min(notice.timeLeftMs, notice.context.timeLeftMs), notice.context.signal);
  };
}
