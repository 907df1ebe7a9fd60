// Draws lanes of bars on a time axis. It knows nothing about gates.
import { el, type Tone } from "./dom.js";
import { duration } from "./format.js";

export interface Bar {
  from: number;
  /** The same as `from` for a moment. */
  to: number;
  tone: Tone;
  label: string;
  /** Shown on hover, and read out. */
  detail: string;
  /** Drawn as a wait, with only its end in its own tone. */
  held?: boolean;
  /** Drawn hatched: the recording can't vouch for it. */
  uncertain?: boolean;
  select?: () => void;
}

export interface Lane {
  title: string;
  bars: Bar[];
  /** Its bars follow one another in one row, and a label that doesn't fit is cut. */
  continuous?: boolean;
}

const ROW_PX = 30;
const MAX_ROWS = 5;
const MIN_BAR_PX = 10;
const CHARACTER_PX = 6.8;
const LABEL_PADDING_PX = 16;
const TICK_PX = 90;
const MAX_ZOOM = 256;
const TICK_STEPS_MS = [10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 2e4, 3e4, 6e4, 12e4, 3e5, 6e5, 18e5, 36e5];

type Scale = (ms: number) => number;

function barView(bar: Bar, left: number, width: number, side: string): HTMLElement {
  const properties = {
    className: `bar ${bar.held ? "held" : bar.tone} ${side} ${bar.uncertain ? "uncertain" : ""}`,
    title: bar.detail,
    ariaLabel: bar.detail,
  };
  const view: HTMLElement = bar.select
    ? el("button", { ...properties, type: "button", onclick: bar.select })
    : el("div", { ...properties, role: "img" });
  if (bar.held) view.append(el("i", { className: bar.tone }));
  if (side !== "unlabelled") view.append(el("span", {}, bar.label));
  Object.assign(view.style, { left: `${left}px`, width: `${width}px` });
  return view;
}

/** Each bar goes in the first row that has room for it and its label. In a crowd, labels give way, and then bars. */
function trackView({ title, bars, continuous }: Lane, x: Scale, trackWidth: number): HTMLElement {
  const track = el("div", { className: "track", role: "group", ariaLabel: title });
  const rowEnds: number[] = [];
  for (const bar of bars) {
    const left = x(bar.from);
    const width = Math.max(x(bar.to) - left, continuous ? 2 : MIN_BAR_PX);
    const text = bar.label.length * CHARACTER_PX + LABEL_PADDING_PX;
    let side = continuous || text <= width ? "inside" : left + width + text <= trackWidth ? "after" : "before";
    if (!bar.label || (side === "before" && text > left)) side = width > 3 * MIN_BAR_PX ? "inside" : "unlabelled";

    if (continuous && width < 4 * MIN_BAR_PX) side = "unlabelled";

    const rowFor = (start: number) => [...rowEnds, Number.NEGATIVE_INFINITY].findIndex((end) => end <= start);
    let row = continuous ? 0 : rowFor(side === "before" ? left - text : left);
    if (row >= MAX_ROWS - 1 && side !== "inside") [side, row] = ["unlabelled", rowFor(left)];
    if (row >= MAX_ROWS && width === MIN_BAR_PX && !bar.select) continue;
    row = Math.min(row, MAX_ROWS - 1);
    rowEnds[row] = Math.max(rowEnds[row] ?? 0, left + width + (side === "after" ? text : 0));
    track.appendChild(barView(bar, left, width, side)).style.marginTop = `${row * ROW_PX}px`;
  }
  if (bars.length === 0) track.append(el("span", { className: "empty" }, "none"));
  track.style.height = `${Math.max(rowEnds.length, 1) * ROW_PX}px`;
  return track;
}

function axisView(span: number, x: Scale, width: number): HTMLElement {
  // A phone still gets a few ticks.
  const least = span * Math.min(TICK_PX / width, 1 / 4);
  const step = TICK_STEPS_MS.find((ms) => ms >= least) ?? Math.ceil(least / 36e5) * 36e5;
  const axis = el("div", { className: "axis", ariaHidden: "true" });
  for (let ms = 0; x(ms) < width - TICK_PX / 2; ms += step) {
    axis.appendChild(el("span", {}, ms === 0 ? "0" : duration(ms))).style.left = `${x(ms)}px`;
  }
  return axis;
}

interface LanesView {
  chart: HTMLElement;
  controls: HTMLElement;
  /** Brings a stretch of time into view, with some room around it. */
  zoomTo(from: number, to: number): void;
}

/** `span` is the time that the lanes' width stands for. */
export function lanesView(lanes: Lane[], span: number): LanesView {
  const titles = el("div", { className: "titles", ariaHidden: "true" });
  const plot = el("div", { className: "plot" });
  const scroller = el("div", { className: "scroller", tabIndex: 0, role: "group", ariaLabel: "Lanes" }, plot);
  let zoom = 1;

  function draw(): void {
    const width = scroller.clientWidth * zoom;
    if (width === 0) return;
    const x = (ms: number) => (ms / span) * (width - MIN_BAR_PX);
    const tracks = lanes.map((lane) => ({ title: lane.title, track: trackView(lane, x, width) }));
    plot.style.width = `${width}px`;
    plot.replaceChildren(axisView(span, x, width), ...tracks.map(({ track }) => track));
    titles.replaceChildren();
    for (const { title, track } of tracks) titles.appendChild(el("div", {}, title)).style.height = track.style.height;
  }

  /** `middle` is a fraction of the span. */
  function setZoom(wanted: number, middle: number): void {
    zoom = Math.min(Math.max(wanted, 1), MAX_ZOOM);
    draw();
    scroller.scrollLeft = middle * scroller.scrollWidth - scroller.clientWidth / 2;
  }

  function zoomButton(text: string, ariaLabel: string, factor: number): HTMLElement {
    const onclick = () =>
      setZoom(zoom * factor, (scroller.scrollLeft + scroller.clientWidth / 2) / scroller.scrollWidth);
    return el("button", { type: "button", title: ariaLabel, ariaLabel, onclick }, text);
  }

  let drawnAt = 0;
  new ResizeObserver(() => {
    if (scroller.clientWidth === drawnAt) return;
    drawnAt = scroller.clientWidth;
    // Drawing changes the height, which an observer may not do to what it observes.
    requestAnimationFrame(draw);
  }).observe(scroller);
  // By then the caller has put the chart in the page.
  queueMicrotask(() => {
    drawnAt = scroller.clientWidth;
    draw();
  });

  return {
    chart: el("div", { className: "lanes" }, titles, scroller),
    controls: el("div", { className: "actions zoom" }, zoomButton("−", "Zoom out", 0.5), zoomButton("+", "Zoom in", 2)),
    zoomTo(from, to) {
      setZoom(span / (2 * (to - from)), (from + to) / 2 / span);
      scroller.focus();
    },
  };
}
