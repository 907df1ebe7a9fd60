import type { EpisodeEnd } from "./contract.js";

const ENDINGS: Record<EpisodeEnd, string> = {
  cleared: "the captcha is gone, and the agent resumes",
  answered: "an answer was given, and the site has yet to judge it",
  unsolved: "the puzzle closed unsolved",
  timeout: "time ran out",
  escalated: "the next handler has taken over",
  aborted: "the run was aborted",
  dismissed: "the operator let the agent past",
  new_session: "the agent is moving to a new browser session",
  closed: "the gate was closed",
  blocked: "the captcha was not passed, and the agent's action was blocked",
  failed: "the handler failed",
  declined: "the request was declined",
  loop: "the captcha keeps coming back, so the site may not admit an automated browser",
  tab_closed: "the tab was closed",
  left: "the tab has left the page",
};

/** Why a wait ended, as a clause for a person. */
export function describeEnd(end: string): string | undefined {
  return Object.hasOwn(ENDINGS, end) ? ENDINGS[end as EpisodeEnd] : undefined;
}
