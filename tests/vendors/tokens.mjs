// What every stand-in's server knows: the tokens that it has issued, and which of them are spent.
import { randomBytes } from "node:crypto";

const unspent = new Map();
const counts = new Map();

export const tokens = {
  /** As with the vendors' own test keys, a key's start says what the widget does with a visitor. */
  newKey: (conduct) => `${conduct}-${randomBytes(16).toString("hex")}`,
  issue(key) {
    const token = randomBytes(180).toString("base64url");
    unspent.set(token, key);
    counts.set(key, tokens.issued(key) + 1);
    return token;
  },
  issued: (key) => counts.get(key) ?? 0,
  verify: (key, token) => unspent.get(token) === key && unspent.delete(token),
};
