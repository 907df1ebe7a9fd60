// All that the desk knows of one handoff, as plain data.

import type { Description, Progress, Registration } from "../protocol.js";
import { fingerprint } from "../secrets.js";

export interface SessionState {
  /** The fingerprint of the agent's key. */
  readonly id: string;
  /** Its group's name. A tab that shares nothing is a group of one. */
  readonly group: string;
  readonly description: Description;
  readonly hasPicture: boolean;
  readonly since: number;
  vendorUrl?: string;
  deadline: number;
  progress: Progress;
  announced: boolean;
  /** The fingerprint of the browser that has taken over. From then on it is the only viewer. */
  owner?: string;
  watching: boolean;
  agentLostAt?: number;
  ended?: { end: string; at: number };
}

export function firstState(registration: Registration): SessionState {
  const { key, group, site, page, provider, run, hasPicture, progress, resumes } = registration;
  const id = fingerprint(key);
  return {
    id,
    group: group ?? id,
    description: { site, page, provider, run },
    hasPicture,
    since: Date.now() - registration.waitedMs,
    deadline: Date.now() + registration.timeLeftMs,
    progress,
    announced: resumes?.announced ?? false,
    owner: resumes?.owner,
    watching: false,
  };
}
