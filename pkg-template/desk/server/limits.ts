// The desk's limits. docs/desk.md lists them.

export const DEFAULT_MAX_SESSIONS = 2000;
/** Open viewers and lists, together. */
export const MAX_BROWSERS = 200;
/** Viewers of one link, before one of them takes over. */
export const MAX_VIEWERS_PER_LINK = 5;
/** Connections that have shown no valid secret. Past this, the oldest of them is closed. */
export const MAX_STRANGERS = 500;
export const MAX_ENDED_SESSIONS = 50;
export const KEEP_ENDED_MS = 24 * 60 * 60 * 1000;

export const MAX_BROWSER_MESSAGE_BYTES = 2048;
export const MAX_AGENT_MESSAGE_BYTES = 2 * 1024 * 1024;
export const MAX_MESSAGES_PER_SECOND = 500;
/** A peer that leaves this much unread is disconnected. */
export const MAX_UNREAD_BYTES = 8 * 1024 * 1024;
