import { checkArgument, checkOptions } from "../common/options.js";
import type { Handler, HandlerContext } from "./contract.js";
import { httpUrl } from "./delivery.js";
import { HANDLER_RULES, type HandlerOptions, waitUntilCleared } from "./options.js";
import { type WebhookOptions, webhook } from "./webhook.js";

type Resolver = (context: HandlerContext) => unknown;

function resolverFor(target: unknown, options: HandlerOptions): Resolver {
  if (typeof target === "function") {
    checkOptions("externalResolver", options, HANDLER_RULES);
    return target as Resolver;
  }
  const url = httpUrl(target);
  checkArgument(url, "externalResolver", "the first argument must be a function, or an http or https URL");
  return webhook(url, options);
}

/** Calls your own system, then waits until the page is clear. Whatever it answers is ignored; a throw is a failure. */
export function externalResolver(resolve: (context: HandlerContext) => unknown, options?: HandlerOptions): Handler;
/** Posts a signed `WebhookPayload` to `url`, then waits until the page is clear. */
export function externalResolver(url: string | URL, options: WebhookOptions): Handler;
export function externalResolver(target: Resolver | string | URL, options: HandlerOptions = {}): Handler {
  const resolve = resolverFor(target, options);
  const resolution = waitUntilCleared(options, { handledBy: "customer_system" });

  return async (context) => {
    await resolve(context);
    return { ...resolution };
  };
}
