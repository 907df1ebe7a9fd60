// Asks for a person in a Slack channel, through an incoming webhook.
import { type Handler, humanHandoff, type LiveView, urlNotifier } from "captcha-gate";

/** Use as `createGate({ page, handler: slackHandoff(webhookUrl, desk) })`. With a desk, the message links to the tab. */
export function slackHandoff(webhookUrl: string, desk?: LiveView): Handler {
  return humanHandoff({ view: desk, notify: urlNotifier(webhookUrl, { format: "slack" }) });
}
