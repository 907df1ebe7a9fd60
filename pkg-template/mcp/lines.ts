// MCP on standard input and output: one JSON-RPC message a line.

import { isRecord, parseJson } from "../common/values.js";

export type Id = string | number;
export type Fields = Record<string, unknown>;

export interface Message {
  id?: Id;
  method?: string;
  params?: Fields;
  result?: Fields;
  error?: { code: number; message: string; data?: unknown };
}

/** A message with the text that it came as. That is what is passed on, so that no number is rounded. */
export interface Line {
  message: Message;
  text: string;
}

export const lineOf = (message: Message): Line => ({ message, text: JSON.stringify({ jsonrpc: "2.0", ...message }) });

/** A batch, which one revision allowed, counts as its messages. `undefined` for text that is not JSON-RPC. */
export function parseLine(text: string): Line[] | undefined {
  const value = parseJson(text);
  if (isRecord(value)) return "jsonrpc" in value ? [{ message: value as Message, text }] : undefined;
  return Array.isArray(value) && value.length > 0 && value.every(isRecord) ? value.map(lineOf) : undefined;
}
