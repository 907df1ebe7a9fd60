// Reads what an agent says of its handoff. The desk shows it to people and keeps it, so each part is bounded.

import { field, isRecord, numberOf, textOf } from "../../common/values.js";
import { httpUrl } from "../../handlers/delivery.js";
import { readBox, readBoxes } from "../boxes.js";
import { readPlace } from "../input.js";
import {
  type Choices,
  type Layout,
  MAX_CHOICES,
  type Progress,
  REFUSALS,
  type Registration,
  STAGES,
  type TabNews,
} from "../protocol.js";

const MAX_TEXT = 400;
const MAX_URL = 4000;

/** A slice alone would keep the whole of a long string in memory. */
export function shortText(value: unknown): string | undefined {
  const text = textOf(value);
  return text && [...text.slice(0, MAX_TEXT)].join("");
}

export function readRegistration(value: unknown): Registration | undefined {
  if (!isRecord(value)) return undefined;
  const key = shortText(value.key);
  const site = shortText(value.site);
  const waitedMs = numberOf(value.waitedMs);
  const timeLeftMs = numberOf(value.timeLeftMs);
  if (!key || !site || waitedMs === undefined || timeLeftMs === undefined) return undefined;
  const vendorUrl = httpUrl(value.vendorUrl)?.href;
  const { resumes } = value;
  return {
    key,
    site,
    waitedMs,
    timeLeftMs,
    page: shortText(value.page),
    provider: shortText(value.provider),
    run: shortText(value.run),
    group: shortText(value.group),
    progress: readProgress(value.progress),
    hasPicture: value.hasPicture === true,
    vendorUrl: vendorUrl && vendorUrl.length <= MAX_URL ? vendorUrl : undefined,
    resumes: isRecord(resumes) ? { announced: resumes.announced === true, owner: shortText(resumes.owner) } : undefined,
  };
}

export function readProgress(value: unknown): Progress {
  const previous = field(value, "previous");
  return {
    stage: STAGES.find((stage) => stage === field(value, "stage")) ?? "open",
    attempt: numberOf(field(value, "attempt")) ?? 1,
    maxAttempts: numberOf(field(value, "maxAttempts")) ?? 1,
    previous: previous === "refused" || previous === "unsent" ? previous : undefined,
  };
}

function readLayout(value: unknown): Layout | undefined {
  if (!isRecord(value)) return undefined;
  const width = numberOf(value.width);
  const height = numberOf(value.height);
  if (!width || !height) return undefined;
  return {
    width,
    height,
    captcha: readBox(value.captcha),
    captchaSerial: numberOf(value.captchaSerial) ?? 0,
    grips: readBoxes(value.grips),
    reach: Array.isArray(value.reach) ? readBoxes(value.reach) : undefined,
    fields: readBoxes(value.fields),
  };
}

function readChoices(value: unknown): Choices {
  const labelOf = (part: unknown) => shortText(field(part, "label")) ?? "";
  const given = field(value, "options");
  const options = Array.isArray(given) ? given.slice(0, MAX_CHOICES) : [];
  return {
    label: labelOf(value),
    options: options.map((option) => ({ label: labelOf(option), disabled: field(option, "disabled") === true })),
    selected: numberOf(field(value, "selected")) ?? -1,
  };
}

/** `undefined` for any other message. */
export function readTabNews({ type, ...parts }: Record<string, unknown>): TabNews | undefined {
  switch (type) {
    case "layout": {
      const layout = readLayout(parts.layout);
      return layout && { type, layout };
    }
    case "refused":
      return { type, why: REFUSALS.find((why) => why === parts.why) ?? "outside" };
    case "choices":
      return { type, choices: readChoices(parts.choices) };
    case "dialog": {
      const text = shortText(field(parts.dialog, "text")) ?? "";
      return { type, dialog: { text, asks: field(parts.dialog, "asks") === true } };
    }
    case "typed": {
      const place = readPlace(parts.place);
      return place && { type, place };
    }
    case "still-showing":
      return { type };
    default:
      return undefined;
  }
}
