// A detection, with what its kind, score and evidence mean.
import type { Detection, DetectionKind, Evidence } from "captcha-gate";
import { el, notice, pill, type Tone } from "./dom.js";

const KINDS: Record<DetectionKind, [Tone, string]> = {
  challenge: ["held", "A wall in place of the content. It can be cleared."],
  blocked: ["bad", "The site refuses, and there is nothing to clear."],
  widget: ["info", "An ordinary page, with a captcha in a form."],
  passive: ["plain", "Only invisible or background checks. The gate holds nothing for these."],
  none: ["good", "No captcha."],
};

const EVIDENCE: Record<keyof Evidence, [title: string, meaning: string]> = {
  textHits: ["Wording", "Phrases that such pages use"],
  selectorHits: ["Markup", "Elements, inline scripts and the page's shape"],
  iframeSrcHits: ["Addresses", "Where its frames, scripts and forms point"],
  urlHits: ["Response", "Its status, headers and URL"],
};

function evidenceRows(evidence: Evidence): Node[] {
  return Object.entries(EVIDENCE).flatMap(([key, [title, meaning]]) => {
    const hits = evidence[key as keyof Evidence].map((hit) => el("code", {}, hit));
    return hits.length > 0 ? [el("dt", {}, title), el("dd", {}, el("small", {}, meaning), ...hits)] : [];
  });
}

function scoreText({ detected, confidence }: Detection, threshold: number): string {
  if (confidence === 0) return "No rule added to the score.";
  const sum = `Each rule that hits adds to the score, up to 1. This page has ${confidence.toFixed(2)}`;
  if (confidence < threshold) return `${sum}, which is under the threshold of ${threshold.toFixed(2)}.`;
  return `${sum}, which reaches the threshold of ${threshold.toFixed(2)}${detected ? "" : ", but nothing is in the way"}.`;
}

export function detectionView(detection: Detection, threshold: number): Node[] {
  const { kind, detected, provider, confidence, evidence, partial } = detection;
  const [tone, meaning] = KINDS[kind];
  const rows = evidenceRows(evidence);
  const naming = "Each is a rule that hit, named as owner:sign. The owner is a provider, or the rules for any vendor.";
  return [
    el(
      "div",
      { className: "card-head" },
      el("h2", { className: `kind ${tone}` }, kind),
      pill(detected ? tone : "plain", detected ? "detected" : "not detected"),
    ),
    el("p", {}, meaning),
    ...(partial ? [notice("held", "The page is past a limit, and was not read whole.")] : []),
    el(
      "dl",
      { className: "facts" },
      el("dt", {}, "Provider"),
      el("dd", {}, provider ?? "None"),
      el("dt", {}, "Confidence"),
      el("dd", {}, el("meter", { value: confidence, ariaLabel: "Confidence" }), confidence.toFixed(2)),
    ),
    el("p", { className: "muted" }, scoreText(detection, threshold)),
    el("h2", {}, "Evidence"),
    el("p", { className: "muted" }, rows.length > 0 ? naming : "No rule hit."),
    ...(rows.length > 0 ? [el("dl", { className: "facts" }, ...rows)] : []),
  ];
}
