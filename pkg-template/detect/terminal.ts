// What a terminal shows around a response that curl prints.

export const STATUS_LINE = /^(?:< )?HTTP\/[\d.]+ (\d{3})\b/;

/** Splits after each line break, of any system. */
export const LINE_ENDS = /(?<=\n|\r(?!\n))/;

const AMOUNT = String.raw` +\d[\d.]*[kMG]?`;
const TIME = String.raw` +(?:--:--:--|[\d:]{2,6}:\d\d)`;
/** A row of the progress meter has no line break, so the response goes on right after it. */
const METER_ROW = String.raw` {0,2}\d{1,3}(?:${AMOUNT}){6}(?:${AMOUNT})?(?:${TIME}){0,3} +\d[\d.]*(?:[kMG](?![a-z]))?`;
const METER_TITLE = " {0,4}% Total +% Received.*| {0,40}Dload +Upload +Total.*";
const PROGRESS_BAR = String.raw`#[#=O -]{0,300} \d{1,3}[.,]\d%`;
const METER = new RegExp(String.raw`\r?^(?:${METER_TITLE}|${METER_ROW}|${PROGRESS_BAR})(?:\r?\n)?`, "gm");

/** A prompt with no command yet, such as `ada@host:~$`. A header or a tag may end in the same signs. */
const LAST_PROMPT = /\n(?![\w-]+: )[^\n<]{0,300}[$%#>❯] *\n?$/;

/** Takes out the progress meter, the command before the response and the prompt after it. Other text stays as it is. */
export function withoutTerminal(text: string): string {
  const lines = text.replace(METER, "").split(LINE_ENDS);
  const start = lines.findIndex((line) => STATUS_LINE.test(line.trimStart()) || /^\s*<[a-z!?]/i.test(line));
  const response = lines.slice(start).join("").trimStart();
  return start >= 0 && STATUS_LINE.test(response) ? response.replace(LAST_PROMPT, "\n") : text;
}
