import { openPage, startDetector } from "./detector.js";
import { onDroppedFiles } from "./files.js";
import { startScenarios } from "./scenarios.js";
import { startTheme } from "./theme.js";
import { openTraces, startTraceViewer } from "./trace-viewer.js";
import { startTryIt } from "./try-it.js";

function showView(): void {
  const views = [...document.querySelectorAll<HTMLElement>("[data-view]")];
  const current = views.find(({ dataset }) => `#${dataset.view}` === location.hash) ?? views[0];
  for (const view of views) view.hidden = view !== current;
  for (const link of document.querySelectorAll<HTMLAnchorElement>("nav a")) {
    link.ariaCurrent = link.hash === `#${current?.dataset.view}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · captcha-gate`;
  }
}

addEventListener("hashchange", showView);
showView();
startTheme();
startTryIt();
startScenarios();
startDetector();
startTraceViewer();

onDroppedFiles((files) => {
  const isPage = ({ name }: File) =>
    /\.(html?|har)$/i.test(name) || (location.hash === "#detector" && !/\.jsonl/i.test(name));
  const arePages = files.every(isPage);
  location.hash = arePages ? "detector" : "trace";
  return arePages ? openPage(files[0]) : openTraces(files);
});
