// The signed messages that `externalResolver` posts to a URL.

import { onAbort } from "../common/abort.js";
import { aBoolean, checkArgument, checkOptions } from "../common/options.js";
import type { EpisodeEnd, HandlerContext } from "./contract.js";
import { DELIVERY_RULES, type DeliveryOptions, Endpoint, type Message } from "./delivery.js";
import { HANDLER_RULES, type HandlerOptions } from "./options.js";
import { decodeSecret, signedHeaders, toBase64 } from "./signature.js";

export interface WebhookOptions extends HandlerOptions, DeliveryOptions {
  /** `whsec_` and a base64 key. Give several while you rotate: each one signs. */
  secret: string | readonly string[];
  /** Posts the page's whole address, with its query and any secret in its path. Default false. */
  fullUrl?: boolean;
  /** Adds a PNG of the viewport to the payload. Default false. */
  screenshot?: boolean;
  /** Also posts a `WebhookEndPayload` when the wait has ended. Default false. */
  reportEnd?: boolean;
}

type Identity = "episodeId" | "runId" | "stepIndex" | "stepId";

export interface WebhookPayload {
  type: "captcha.detected";
  /** ISO 8601; the same on every attempt. `data.timeLeftMs` counts from it. */
  timestamp: string;
  data: Pick<HandlerContext, Identity | "url" | "captcha" | "liveSessionUrl" | "meta" | "timeLeftMs"> & {
    message?: string;
    /** A base64 PNG. */
    screenshot?: string;
  };
}

export interface WebhookEndPayload {
  type: "captcha.ended";
  /** ISO 8601. */
  timestamp: string;
  data: Pick<HandlerContext, Identity> & { end: EpisodeEnd };
}

const SECRET = '"whsec_" followed by a base64 key, or a list of such';
/** The least that the Standard Webhooks specification allows. */
const MIN_KEY_BYTES = 24;
const MAX_REMEMBERED_EPISODES = 10_000;

const usedEpisodeIds = new Set<string>();

/** Receivers drop a repeated id. So an episode's first message has the episode's id, and each later one a new id. */
function messageId({ episodeId, restored }: HandlerContext): string {
  // A restored gate's first message may have been sent by another process.
  if (restored || usedEpisodeIds.has(episodeId)) {
    return `${episodeId}_${crypto.getRandomValues(new Uint32Array(2)).join("")}`;
  }
  usedEpisodeIds.add(episodeId);
  if (usedEpisodeIds.size > MAX_REMEMBERED_EPISODES) {
    const [oldest] = usedEpisodeIds;
    usedEpisodeIds.delete(oldest as string);
  }
  return episodeId;
}

function keysOf(secret: WebhookOptions["secret"] | undefined) {
  const keys = [secret].flat().flatMap((each) => decodeSecret(each) ?? []);
  checkArgument(keys.length > 0, "externalResolver", `a webhook needs the option "secret": ${SECRET}`);
  const tooShort = `a key in "secret" is shorter than ${MIN_KEY_BYTES} bytes. Make one with: openssl rand -base64 32`;
  checkArgument(
    keys.every((key) => key.length >= MIN_KEY_BYTES),
    "externalResolver",
    tooShort,
  );
  return keys;
}

export function webhook(address: URL, options: Partial<WebhookOptions>): (context: HandlerContext) => Promise<void> {
  checkOptions("externalResolver", options, {
    secret: [SECRET, (value) => [value].flat().every(decodeSecret)],
    fullUrl: aBoolean,
    screenshot: aBoolean,
    reportEnd: aBoolean,
    ...DELIVERY_RULES,
    ...HANDLER_RULES,
  });
  const endpoint = new Endpoint("externalResolver", address, options);
  const keys = keysOf(options.secret);

  function signed(context: HandlerContext, payload: WebhookPayload | WebhookEndPayload): Message {
    const id = messageId(context);
    const body = JSON.stringify(payload);
    const headers = async () => ({ "content-type": "application/json", ...(await signedHeaders(keys, id, body)) });
    return { body, headers };
  }

  async function reportEnd(context: HandlerContext): Promise<void> {
    const { episodeId, runId, stepIndex, stepId, signal } = context;
    const data = { episodeId, runId, stepIndex, stepId, end: signal.reason };
    const timestamp = new Date().toISOString();
    await endpoint.deliverEnd(signed(context, { type: "captcha.ended", timestamp, data }));
  }

  return async (context) => {
    const { episodeId, runId, stepIndex, stepId, captcha, liveSessionUrl, meta, signal } = context;
    const url = options.fullUrl ? context.url : context.address;
    const timeLeftMs = options.timeoutMs ?? context.timeLeftMs;
    const timestamp = new Date().toISOString();
    const png = options.screenshot ? await context.screenshot() : undefined;
    const extras = { timeLeftMs, message: options.message, screenshot: png && toBase64(png) };
    const data = { episodeId, runId, stepIndex, stepId, url, captcha, liveSessionUrl, meta, ...extras };
    const message = signed(context, { type: "captcha.detected", timestamp, data });
    try {
      await endpoint.deliver(message, Math.min(timeLeftMs, context.timeLeftMs), signal);
    } finally {
      // Also after a failure, since the receiver may have got a message whose answer was lost.
      if (options.reportEnd) onAbort(signal, () => reportEnd(context).catch(() => {}));
    }
  };
}
