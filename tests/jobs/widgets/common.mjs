// What the widgets share. The person's part uses only calls that Playwright and Puppeteer both have.

export function cookieOf(request, name) {
  const pair = request.headers.cookie?.split("; ").find((entry) => entry.startsWith(`${name}=`));
  return pair && decodeURIComponent(pair.slice(name.length + 1));
}

/** Scrolls to an element once it is there, and gives its box in the page's viewport. */
export async function boxOf(frame, selector) {
  const element = await frame.waitForSelector(selector, { state: "attached" });
  await element.evaluate((node) => node.scrollIntoView({ block: "nearest" }));
  return element.boundingBox();
}

/** Clicks with the mouse, `inset` pixels from the element's left edge. */
export async function clickOn(page, frame, selector, inset = 10) {
  const { x, y, height } = await boxOf(frame, selector);
  await page.mouse.click(x + inset, y + height / 2);
}
