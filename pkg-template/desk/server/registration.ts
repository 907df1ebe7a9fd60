// Reads what an agent says of its handoff. The desk shows it to people and keeps it, so each part is bounded.

import { isRecord, numberOf, textOf } from "../../common/values.js";
import { httpUrl } from "../../handlers/delivery.js";
import { readBox, readBoxes } from "../boxes.js";
import type { Layout, Registration } from "../protocol.js";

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
    hasPicture: value.hasPicture === true,
    vendorUrl: vendorUrl && vendorUrl.length <= MAX_URL ? vendorUrl : undefined,
    resumes: isRecord(resumes) ? { announced: resumes.announced === true, owner: shortText(resumes.owner) } : undefined,
  };
}

export function readLayout(value: unknown): Layout | undefined {
  if (!isRecord(value)) return undefined;
  const width = numberOf(value.width);
  const height = numberOf(value.height);
  if (!width || !height) return undefined;
  const captchaSerial = numberOf(value.captchaSerial) ?? 0;
  return { width, height, captchaSerial, captcha: readBox(value.captcha), fields: readBoxes(value.fields) };
}
