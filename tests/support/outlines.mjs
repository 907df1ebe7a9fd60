// Eyes for the person at the desk. The agent's browser outlines some elements, each in a colour of its own, and the
// person finds those colours in the viewer's picture. So they learn nothing from the agent's tab.

const COLORS = [
  [255, 0, 255],
  [0, 255, 0],
  [0, 255, 255],
  [255, 128, 0],
  [255, 255, 0],
];

/** Outlines each of `selectors` in every document that `page` loads from now on. Resolves to the outlines, by name. */
export async function outline(page, selectors) {
  const outlines = Object.keys(selectors).map((name, index) => ({ name, rgb: COLORS[index] }));
  const rules = outlines.map(
    ({ name, rgb }) =>
      `${selectors[name]} { outline: 6px solid rgb(${rgb}) !important; outline-offset: -6px !important }`,
  );
  await page.addInitScript((css) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    document.adoptedStyleSheets.push(sheet);
  }, rules.join("\n"));
  return Object.fromEntries(outlines.map((each) => [each.name, each]));
}

/** Runs in the viewer. For each outline in the picture: its middle on the screen, its scale, and whether all of it shows. */
export function findOutlines(outlines) {
  // Of an element that is as wide as its page, a person needs only the start.
  const [WIDE_PX, START_PX] = [500, 280];
  const picture = document.querySelector("[aria-label='Live page']");
  if (!picture.width || !picture.checkVisibility()) return outlines.map(() => undefined);
  const { data, width, height } = picture.getContext("2d").getImageData(0, 0, picture.width, picture.height);
  const shown = picture.getBoundingClientRect();
  const onScreen = (x, y) => ({ x: shown.x + (x * shown.width) / width, y: shown.y + (y * shown.height) / height });

  return outlines.map(({ rgb: [red, green, blue] }) => {
    const has = (at) => Math.abs(data[at] - red) + Math.abs(data[at + 1] - green) + Math.abs(data[at + 2] - blue) < 90;
    let [left, top, right, bottom] = [width, height, -1, -1];
    for (let y = 0; y < height; y += 2) {
      for (let x = 0; x < width; x += 2) {
        if (!has(4 * (y * width + x))) continue;
        [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
      }
    }
    if (right < 0) return undefined;
    if (right - left > WIDE_PX) right = left + START_PX;
    const isOnScreen = ({ x, y }) => document.elementFromPoint(x, y) === picture;
    // An outline that the agent's viewport cuts off has no top or no bottom.
    const middle = 2 * Math.round((left + right) / 4);
    const hasEdge = (y) => [-2, 0, 2].some((by) => has(4 * ((y + by) * width + middle)));
    const isWhole = [onScreen(left, top), onScreen(right, bottom)].every(isOnScreen) && [top, bottom].every(hasEdge);
    return { ...onScreen((left + right) / 2, (top + bottom) / 2), scale: shown.width / picture.offsetWidth, isWhole };
  });
}
