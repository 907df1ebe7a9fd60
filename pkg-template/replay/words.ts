// Words for a replay, shared by the command line and the playground.

export const OPTION_MEANINGS = {
  taskTimeoutMs: "How long a solver's task holds a call when no result comes.",
  graceMs: "How long to wait for a solver's next round, or for a wall to clear by itself.",
  timeoutMs: "The longest wait for a captcha to be cleared.",
  pollMs: "How often the page is read during a wait.",
  maxHoldMs: 'When one call returns with "still waiting", while the wait goes on.',
  probeTimeoutMs: "How long one reading of the page may take.",
  maxRetriesNewSession: "How many times in a row a handler may ask for a new session.",
  maxHandoffsPerHour: "How many captchas in any hour may go to a handler.",
  policy: "What to do about a captcha that no solver clears.",
  look: "Whether the page is read before every action, or only after a sign of a captcha.",
};
