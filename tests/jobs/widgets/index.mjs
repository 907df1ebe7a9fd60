// Real widgets for test sites. Each function returns:
//   routes               an Express router with the widget's files and endpoints
//   html()               its markup
//   accepts(request)     the server's word on a posted form
//   solve(page, frame?)  plays the person, with a Playwright or Puppeteer page's mouse and keyboard, and gives
//                        "done" if the person must then say so
export { altcha } from "./altcha.mjs";
export { cap } from "./cap.mjs";
export { picture } from "./picture.mjs";
export { slider } from "./slider.mjs";
