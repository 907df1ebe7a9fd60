import { aBoolean, checkArgument, checkOptions } from "../common/options.js";
import type { Handler, HandlerContext } from "./contract.js";
import { DELIVERY_RULES, type DeliveryOptions, Endpoint, httpUrl } from "./delivery.js";
import { HANDLER_RULES, type HandlerOptions, waitUntilCleared } from "./options.js";
import { decodeSecret, signedHeaders, toBase64 } from "./signature.js";

export interface WebhookOptions extends HandlerOptions, DeliveryOptions {
  /** `whsec_` and a base64 key. Give several while you rotate: each one signs. */
  secret: string | readonly string[];
  /** Adds a PNG of the viewport to the payload. Default false. */
  screenshot?: boolean;
}

export interface WebhookPayload {
  type: "captcha.detected";
  /** ISO 8601; the same on every attempt. `data.timeLeftMs` counts from it. */
  timestamp: string;
  data: Omit<HandlerContext, "signal" | "screenshot" | "bringToFront"> & {
    message?: string;
    /** A base64 PNG. */
    screenshot?: string;
  };
}

type Resolver = (context: HandlerContext) => unknown;

const SECRET = '"whsec_" followed by a base64 key, or a list of such';

function webhook(target: unknown, options: Partial<WebhookOptions>): Resolver {
  const address = httpUrl(target);
  checkArgument(address, "externalResolver", "the first argument must be a function, or an http or https URL");
  checkOptions("externalResolver", options, {
    secret: [SECRET, (value) => [value].flat().every(decodeSecret)],
    screenshot: aBoolean,
    ...DELIVERY_RULES,
    ...HANDLER_RULES,
  });
  const endpoint = new Endpoint("externalResolver", address, options);
  const keys = [options.secret].flat().flatMap((secret) => decodeSecret(secret) ?? []);
  checkArgument(keys.length > 0, "externalResolver", `a webhook needs the option "secret": ${SECRET}`);

  return async (context) => {
    const { episodeId, runId, stepIndex, stepId, url, captcha, liveSessionUrl, meta } = context;
    const timeLeftMs = options.timeoutMs ?? context.timeLeftMs;
    const timestamp = new Date().toISOString();
    const png = options.screenshot ? await context.screenshot() : undefined;
    const extras = { timeLeftMs, message: options.message, screenshot: png && toBase64(png) };
    const data = { episodeId, runId, stepIndex, stepId, url, captcha, liveSessionUrl, meta, ...extras };
    const payload: WebhookPayload = { type: "captcha.detected", timestamp, data };
    const budgetMs = Math.min(timeLeftMs, context.timeLeftMs);
    const body = JSON.stringify(payload);
    const headers = async () => ({
      "content-type": "application/json",
      ...(await signedHeaders(keys, episodeId, body)),
    });
    await endpoint.deliver({ body, headers }, budgetMs, context.signal);
  };
}

/** Calls your own system, then waits until the page is clear. Whatever it answers is ignored; a throw is a failure. */
export function externalResolver(resolve: (context: HandlerContext) => unknown, options?: HandlerOptions): Handler;
/** Posts a signed `WebhookPayload` to `url`, then waits until the page is clear. */
export function externalResolver(url: string | URL, options: WebhookOptions): Handler;
export function externalResolver(target: Resolver | string | URL, options: HandlerOptions = {}): Handler {
  if (typeof target === "function") checkOptions("externalResolver", options, HANDLER_RULES);
  const resolve = typeof target === "function" ? target : webhook(target, options);
  const resolution = waitUntilCleared(options, { handledBy: "customer_system" });

  return async (context) => {
    await resolve(context);
    return { ...resolution };
  };
}
