// Each method that a driver declares has a class: gatePage gates it, or this file says why it need not.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { build } from "esbuild";

const entryPoints = [new URL("../../pkg-template/gate-page/methods.ts", import.meta.url).pathname];
const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", write: false });
const tables = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

const words = (text) => text.trim().split(/\s+/);

/** Methods that do nothing to a page's content, whichever class has them. */
const HARMLESS = {
  "names an element, or leads to another object": `locator frameLocator getByAltText getByLabel getByPlaceholder getByRef
    getByRole getByTestId getByText getByTitle and or filter first last nth visible within describe normalize map clone
    asElement asLocator toElement contentFrame ownerFrame frameElement owner page pages frame frames mainFrame childFrames
    parentFrame opener context contexts browser browserContext browserContexts defaultBrowserContext browserType target
    targets workers serviceWorkers backgroundPages extension extensions extensionRealms element tools getProperty
    getProperties newPage newContext createBrowserContext`,
  "tells of the browser or the object, and not of what the page says": `url name id version userAgent wsEndpoint process
    description toString remoteObject jsonValue backendNodeId isClosed isDetached isConnected isMultiple viewport
    viewportSize video consoleMessages pageErrors requests cookies storageState metrics queryObjects captureHeapSnapshot
    getDefaultTimeout getDefaultNavigationTimeout isServiceWorkerBypassed isDragInterceptionEnabled isJavaScriptEnabled
    getWindowBounds windowId screens hasDevTools listenerCount clickablePoint boundingBox boxModel isIntersectingViewport`,
  "shows the page to a person, who may want to see its captcha": `screenshot screencast bringToFront highlight
    hideHighlight pickLocator cancelPickLocator pause openDevTools startTracing stopTracing`,
  "changes a setting": `setTimeout setVisibility setWaitForEnabled setEnsureElementIsInTheViewport
    setWaitForStableBoundingBox setDefaultTimeout setDefaultNavigationTimeout setExtraHTTPHeaders setHTTPCredentials
    setViewport setViewportSize setWindowBounds resize setGeolocation setOffline setOfflineMode setStorageState setUserAgent
    setCacheEnabled setBypassCSP setBypassServiceWorker setJavaScriptEnabled setRequestInterception setDragInterception
    setCookie addCookies clearCookies deleteCookie deleteMatchingCookies setPermission grantPermissions clearPermissions
    overridePermissions clearPermissionOverrides authenticate emulate emulateMedia emulateMediaType emulateMediaFeatures
    emulateCPUThrottling emulateTimezone emulateIdleState emulateVisionDeficiency emulateFocusedPage
    emulateNetworkConditions addInitScript evaluateOnNewDocument removeScriptToEvaluateOnNewDocument exposeFunction
    removeExposedFunction addStyleTag routeFromHAR routeWebSocket unrouteAll removeLocatorHandler removeAllListeners emit
    clearConsoleMessages clearPageErrors requestGC installExtension uninstallExtension addScreen removeScreen bind unbind`,
  "ends something, or only lets time pass": "close disconnect dispose cancel waitForTimeout",
  "opens a CDP session, which the docs say is not gated": "newCDPSession newBrowserCDPSession createCDPSession",
};

/** Classes that have no way to act on a page's content. What they lead to is gated. */
const HARMLESS_CLASSES = {
  "the network": `APIRequest APIRequestContext APIResponse Request Response Route WebSocket WebSocketRoute HTTPRequest
    HTTPResponse SecurityDetails`,
  "a record of what happened": `ConsoleMessage WebError Download Video Coverage CSSCoverage JSCoverage Tracing Screencast
    ScreenRecorder Logger Accessibility SerializedAXNode`,
  "the browser's settings and emulation": `Clock Credentials Selectors WebStorage BluetoothEmulation DeviceRequestPrompt
    CustomQuerySelector CustomQuerySelectorRegistry Debugger`,
  "a dialog, behind which the page can't be read, and whose action has been checked": "Dialog",
  "code that has no document": "Worker WebWorker",
  "starting, connecting and plumbing": `BrowserType BrowserServer BrowserLauncher Puppeteer PuppeteerNode Target CDPSession
    Connection ConnectionTransport ConnectOverCDPTransport ExtensionTransport EventEmitter CommonEventEmitter Disposable
    Moveable`,
  "not reached from a page": `Electron ElectronApplication Android AndroidDevice AndroidInput AndroidSocket AndroidWebView`,
};

/** The public methods of each class in a driver's declarations, with those of its base class. */
function declaredIn(path) {
  const source = readFileSync(new URL(`../../node_modules/${path}`, import.meta.url), "utf8");
  const declarations = source.replace(/\/\*\*.*?\*\//gs, "").split(/^(?=(?:export |declare )+(?:abstract )?\w+ \w+)/m);
  const classes = new Map();
  for (const text of declarations) {
    const name = /^(?:export |declare )+(?:abstract )?(?:interface|class) (\w+)/.exec(text)?.[1];
    const methods = Array.from(
      text.matchAll(/^ {2}(?:abstract )?(?!constructor)([\w$]+)\??[(<]/gm),
      (match) => match[1],
    );
    if (name && methods.length > 0) classes.set(name, new Set(methods));
  }
  for (const method of classes.get("JSHandle")) classes.get("ElementHandle").add(method);
  return classes;
}

const DRIVERS = {
  Playwright: [declaredIn("playwright-core/types/types.d.ts"), tables.PLAYWRIGHT_METHODS, "WebMCP.callTool"],
  Puppeteer: [declaredIn("puppeteer-core/lib/types.d.ts"), tables.PUPPETEER_METHODS, "WebMCPTool.execute"],
};

for (const [driver, [classes, table, lastToBeAdded]] of Object.entries(DRIVERS)) {
  test(`each of ${driver}'s methods has a class`, () => {
    const harmless = Object.values(HARMLESS).flatMap(words);
    const harmlessClasses = Object.values(HARMLESS_CLASSES).flatMap(words);
    const gated = [];
    const unclassed = [];
    for (const [name, methods] of classes) {
      if (harmlessClasses.includes(name)) continue;
      const kind = tables.kindOf(Object.fromEntries(Array.from(methods, (method) => [method, () => {}])));
      for (const method of methods) {
        if (Object.hasOwn(table[kind] ?? {}, method)) gated.push(`${name}.${method}`);
        else if (!harmless.includes(method)) unclassed.push(`${name}.${method}`);
      }
    }
    assert.deepEqual(unclassed, []);
    // The declarations were really read.
    for (const method of ["Page.goto", "Locator.click", "Mouse.down", lastToBeAdded]) assert.ok(gated.includes(method));
  });
}
