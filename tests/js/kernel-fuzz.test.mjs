// Seeded fuzzing of the event stream. FUZZ_CASES and FUZZ_SEED make a longer or another run.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createGate } from "captcha-gate";
import { kernelTelemetry } from "captcha-gate/kernel";
import { dice, pick } from "../support/dice.mjs";

const CASES = Number(process.env.FUZZ_CASES ?? 300);
const FIRST_SEED = Number(process.env.FUZZ_SEED ?? 1);

const TYPES = ["captcha_solve_started", "captcha_solve_result", "captcha_challenge_result", "captcha_new"];
const ODD = [null, -1, 0, 1e308, "", "é🙂\ud800", [], {}, true, "success", "turnstile"];
const JUNK = [
  "data",
  "data:",
  "data: null",
  "data: [",
  "id: 0",
  "id: \0",
  "id: é",
  "retry: x",
  "event: e",
  ":",
  "\ufeff",
];

function damaged(roll, text) {
  const bytes = Buffer.from(text).subarray(0, roll(4) ? undefined : roll(text.length));
  for (let flips = roll(4); flips > 0; flips--) bytes[roll(bytes.length)] = roll(256);
  return bytes;
}

/** Sound frames among junk, cut into chunks anywhere, even inside a character. */
function streamOf(roll) {
  const eol = pick(roll, ["\n", "\r\n", "\r"]);
  const [parts, sound] = [[], []];
  for (let seq = 1, last = 1 + roll(20); seq <= last; seq++) {
    const odd = () => pick(roll, ODD);
    const data = { task_id: odd(), challenge_id: odd(), status: odd(), captcha_provider: odd(), duration_ms: odd() };
    const event = { category: "captcha", type: pick(roll, TYPES), ts: odd(), data: roll(8) ? data : odd() };
    const json = JSON.stringify({ seq, event });
    const frame = `id: ${seq}${eol}data: ${json}${eol}${eol}`;
    const kind = roll(3);
    if (kind === 0) parts.push(damaged(roll, frame), eol, eol, eol);
    else if (kind === 1) parts.push(pick(roll, JUNK), eol, eol);
    else parts.push(frame) && sound.push(json);
  }
  const bytes = Buffer.concat([...parts, ":\n"].map((part) => Buffer.from(part)));
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1).length) {
    chunks.push(bytes.subarray(at, at + 1 + roll(pick(roll, [4, 64, 4096]))));
  }
  return { chunks, sound };
}

/** Plays `chunks` into a real gate, and returns what the source emitted until the stream's end. */
async function play(chunks) {
  const body = new ReadableStream({ pull: (out) => (chunks.length > 0 ? out.enqueue(chunks.shift()) : out.close()) });
  const stream = () => ({ asResponse: async () => new Response(body) });
  const source = kernelTelemetry({ browsers: { telemetry: { stream } } }, "id");
  const emitted = [];
  let gate;
  const ending = await new Promise((resolve) => {
    const tap = (sink) => ({
      emit(event, ageMs) {
        emitted.push(JSON.stringify(event));
        sink.emit(event, ageMs);
      },
      health: (state, detail) => (state === "deaf" || state === "ended") && resolve(detail),
    });
    gate = createGate({ sources: [{ name: "fuzz", start: (sink, signal) => source.start(tap(sink), signal) }] });
  });
  const { decision } = await gate.check({ action: "observe" });
  gate.close();
  return { emitted, ending, decision };
}

test("no damage to the stream stops it, or costs a sound frame", async () => {
  let soundFrames = 0;
  for (let seed = FIRST_SEED; seed < FIRST_SEED + CASES; seed++) {
    const { chunks, sound } = streamOf(dice(seed));
    const { emitted, ending, decision } = await play(chunks);
    const delivered = emitted.filter((json) => sound.includes(json));
    const expected = { seed, ending: "the server closed the connection", decision: "allow", delivered: sound };
    assert.deepEqual({ seed, ending, decision, delivered }, expected);
    soundFrames += sound.length;
  }
  assert.ok(soundFrames > CASES);
});
