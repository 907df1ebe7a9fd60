// The demo's output: a timeline with one lane for each party.
import { styleText } from "node:util";

const { stdout } = process;
const width = Math.max(60, Math.min(stdout.columns ?? 100, 100));
const paint = (style, text) => (stdout.isTTY && stdout.hasColors() ? styleText(style, text) : text);
const LANES = { model: "cyan", solver: "magenta", gate: "yellow", site: "blue", script: "cyan", phone: "magenta" };
const MARGIN = " ".repeat(18);
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

let zero = performance.now();
export const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;

const print = (text = "") => console.log(stdout.isTTY ? `\r\x1b[2K${text}` : text);
const wrap = (text, columns) => text.match(new RegExp(`\\S.{0,${columns - 1}}(?=\\s|$)|\\S+`, "g"));

export function title(name, text) {
  print(`\n  ${paint("bold", name)}`);
  for (const row of wrap(text, width - 4)) print(`  ${paint("dim", row)}`);
}

export function scene(name) {
  zero = performance.now();
  print(`\n  ${paint("bold", name)} ${paint("dim", "─".repeat(width - name.length - 5))}\n`);
}

export function say(lane, text, style) {
  const time = paint("dim", seconds(performance.now() - zero).padStart(8));
  print(`${time}  ${paint(LANES[lane], lane.padEnd(6))}  ${style ? paint(style, text) : text}`);
}

export function quote(label, text) {
  const bar = `${MARGIN}${paint("dim", "│")}`;
  print(`${bar} ${paint("dim", label)}`);
  for (const row of text ? wrap(text, width - MARGIN.length - 4) : []) print(`${bar} ${row}`);
}

/** Keeps its lines as they are, so that a link stays whole. */
export function showNotice(text) {
  for (const row of text.split("\n")) print(`${MARGIN}${paint("dim", "│")} ${row}`);
}

export function conclude(asExpected, text) {
  print(`\n  ${asExpected ? paint("green", "✓") : paint("red", "✗")} ${text}`);
  if (!asExpected) process.exitCode = 1;
}

/** Shows a running clock until `promise` settles. */
export async function spinWhile(promise) {
  if (!stdout.isTTY) return promise;
  const since = performance.now();
  let frame = 0;
  const timer = setInterval(() => {
    const spinner = paint("yellow", SPINNER[frame++ % SPINNER.length]);
    stdout.write(`\r${MARGIN}${spinner} ${paint("dim", `waiting ${seconds(performance.now() - since)}`)}`);
  }, 80);
  return promise.finally(() => clearInterval(timer));
}
