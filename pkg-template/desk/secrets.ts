import { sha256 } from "@noble/hashes/sha2.js";
import type { OptionRule } from "../common/options.js";

const base64 = (bytes: Uint8Array) => btoa(String.fromCharCode(...bytes));
const forUrl = (text: string) => text.slice(0, 22).replaceAll("+", "-").replaceAll("/", "_");

/** In base64. Web Crypto's is asynchronous, which would let a socket's messages overtake each other. */
export const digestOf = (text: string) => base64(sha256(new TextEncoder().encode(text)));

/** 128 random bits. */
export const newSecret = () => forUrl(base64(crypto.getRandomValues(new Uint8Array(16))));

/** 132 bits of SHA-256. Secrets are compared by this, so that the time of a comparison tells nothing about them. */
export const fingerprint = (secret: string) => forUrl(digestOf(secret));

export const MIN_SECRET_LENGTH = 16;

export const aSecret: OptionRule = [
  "a string of printable ASCII characters, without spaces",
  (value) => typeof value === "string" && /^[!-~]+$/.test(value),
];
