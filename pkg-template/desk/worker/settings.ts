// Reads the Worker's environment.

import { httpUrl } from "../../handlers/delivery.js";
import { asBase } from "../paths.js";
import { aSecret, MIN_SECRET_LENGTH } from "../secrets.js";
import type { Secrets } from "../server/door.js";
import type { DeskEnv } from "./platform.js";

export interface Settings extends Secrets {
  objects: NonNullable<DeskEnv["DESK"]>;
  publicUrl: URL | undefined;
}

/** Its message names what the operator must mend, and has no secret. */
export class SetupError extends Error {}

const [AGENTS, LIST] = ["CAPTCHA_GATE_DESK_SECRET", "CAPTCHA_GATE_DESK_LIST_SECRET"] as const;
const [SECRET_FORM, isSecret] = aSecret;

/** A file that a secret was read from may end in a line break. */
const textIn = (value: unknown) => String(value ?? "").trim();

function problemWith(name: string, secret: string): string[] {
  if (!secret) return [`the secret ${name} is not set`];
  if (!isSecret(secret)) return [`${name} must be ${SECRET_FORM}`];
  return secret.length < MIN_SECRET_LENGTH ? [`${name} must have at least ${MIN_SECRET_LENGTH} characters`] : [];
}

export function readSettings(env: DeskEnv): Settings {
  const [agentSecret, listSecret] = [textIn(env[AGENTS]), textIn(env[LIST])];
  const address = textIn(env.CAPTCHA_GATE_DESK_PUBLIC_URL);
  const publicUrl = httpUrl(address);
  const objects = typeof env.DESK?.getByName === "function" ? env.DESK : undefined;
  const problems = [...problemWith(AGENTS, agentSecret), ...problemWith(LIST, listSecret)];
  if (agentSecret && agentSecret === listSecret) problems.push(`${LIST} must differ from ${AGENTS}`);
  if (address && !publicUrl) problems.push("CAPTCHA_GATE_DESK_PUBLIC_URL must be an http or https URL");
  if (!objects) problems.push("the Durable Object binding DESK is missing");
  if (!objects || problems.length > 0) throw new SetupError(problems.join(", and "));
  return { agentSecret, listSecret, objects, publicUrl: publicUrl && asBase(publicUrl) };
}
