// A desk may spread its sessions over 256 rooms, each named by two hexadecimal digits. The agent picks the room, so
// that tabs which share a wall meet in one. A desk on Node has a single room, and ignores the choice.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

export const roomFor = (text: string) => bytesToHex(sha256(utf8ToBytes(text))).slice(0, 2);

/** The room that a link's token, or an agent's choice, starts with. */
export const roomIn = (text: string) => text.match(/^[\da-f]{2}/)?.[0];
