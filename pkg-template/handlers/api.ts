export type { EpisodeEnd, HandledBy, Handler, HandlerAction, HandlerContext, Resolution, Sight } from "./contract.js";
export { externalResolver } from "./external-resolver.js";
export { type HumanHandoffOptions, humanHandoff } from "./human-handoff.js";
export type { LinkControl, LiveLink, LiveView } from "./live-view.js";
export type { HandoffNotice } from "./notice.js";
export type { HandlerOptions } from "./options.js";
export { type NotifierOptions, urlNotifier } from "./url-notifier.js";
export { type VisionJudge, visionCheck } from "./vision-check.js";
export type { WebhookEndPayload, WebhookOptions, WebhookPayload } from "./webhook.js";
