import { createHash, randomBytes } from "node:crypto";
import type { OptionRule } from "../common/options.js";

/** 128 random bits. */
export const newSecret = () => randomBytes(16).toString("base64url");

/** 132 bits of SHA-256. Secrets are compared by this, so that the time of a comparison tells nothing about them. */
export const fingerprint = (secret: string) => createHash("sha256").update(secret).digest("base64url").slice(0, 22);

export const aSecret: OptionRule = [
  "a string of printable ASCII characters, without spaces",
  (value) => typeof value === "string" && /^[!-~]+$/.test(value),
];
