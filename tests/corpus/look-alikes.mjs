// One small page for each kind that is easy to take for a wall: `[name, expected, body, response]`.
import {
  ARTICLE,
  box,
  frame,
  inForm,
  inModal,
  inSite,
  picture,
  RECAPTCHA,
  SCRIPT_FILE,
  script,
  TURNSTILE,
} from "./parts.mjs";

const NONE = { kind: "none" };
const widget = (provider) => ({ kind: "widget", provider });
const passive = (provider) => ({ kind: "passive", provider });
const RELOADS = script("location.reload()");
const JSON_TYPE = { "content-type": "application/json" };

// biome-ignore format: one case a line
export const LOOK_ALIKES = [
  ["a small form with a widget", widget("recaptcha"), inForm(`<p>Please confirm that you are not a robot.</p>${RECAPTCHA}`)],
  ["a form between a site's header and footer", widget("turnstile"), inSite(inForm(TURNSTILE))],
  ["a widget in a site's footer", widget("turnstile"), `<main><h1>Opening hours</h1><p>Nine to five.</main><footer>${inForm(TURNSTILE)}</footer>`],
  ["a comment form under an article", widget("recaptcha"), `${ARTICLE}<form><textarea></textarea>${RECAPTCHA}</form>`],
  ["a sign-in with a picture", widget("image"), `<form><input name="user"><input type="password">${picture('src="/captcha.png"')}<input type="text" name="captcha"><button>Sign in</button></form>`],
  ["a form in a modal", widget("recaptcha"), ARTICLE + inModal(inForm(RECAPTCHA))],
  ["a form that answers too many attempts with a widget", widget("recaptcha"), inForm(RECAPTCHA), { status: 429 }],
  ["Friendly Captcha 2, mounted from script", widget("friendly"), inForm(`<div>${frame("https://global.frcapi.com/api/v2/captcha/widget?k=1")}</div>`)],
  ["NetEase Yidun in a form", widget("yidun"), inForm(box('class="yidun_intellisense"'))],

  ["invisible scoring on a bare page", passive("recaptcha"), '<p>Hello</p><script src="https://www.google.com/recaptcha/api.js?render=6Lk"></script>'],
  ["a vendor's background script", passive("cloudflare"), '<p>Hello</p><script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>'],
  ["a vendor's everyday header", NONE, "<p>Hello", { headers: { server: "AkamaiGHost" } }],
  ["a vendor's page for an origin that is down", NONE, '<div id="cf-error-details"><h1>Web server is down</h1></div>', { status: 521 }],

  ["an app's shell", NONE, `<div id="root"></div><noscript>Enable JavaScript to run this app.</noscript>${SCRIPT_FILE}`],
  ["an app that is waking up", NONE, `<p>Please wait while the app starts.</p>${RELOADS}`],
  ["a bounce to a sign-in", NONE, `<meta name="robots" content="noindex">${script("document.cookie = 'from=/a'; location.replace('/sso')")}`],
  ["an advert's countdown", NONE, `<meta name="robots" content="noindex"><p>Wait 5 seconds</p>${'<a href="/a">Earn money</a>'.repeat(4)}${script("document.cookie = 'seen=1'; location.href = String.fromCharCode(47)")}`],
  ["an age gate", NONE, `<p>Please verify your age.</p><button>I am 18</button>${script("document.cookie = 'age=1'; location.reload()")}`],
  ["a second factor", NONE, '<title>Security check</title><form><p>Enter the code that we sent.</p><input name="code"></form>'],
  ["a payment that is being verified", NONE, `<p>Verifying your payment. Do not close your browser.</p>${RELOADS}`],
  ["a check that is over", NONE, `<p>Verification complete: you are human.</p>${SCRIPT_FILE}`],
  ["a cookie notice in a modal", NONE, ARTICLE + inModal("<p>Accept cookies to continue.</p><button>Accept</button>")],
  ["a price slider in a modal", NONE, ARTICLE + inModal('<p>Drag the slider to set a price.</p><input type="range">')],

  ["a server's plain 403", NONE, "<title>403 Forbidden</title><h1>403 Forbidden</h1><hr>nginx", { status: 403 }],
  ["a page that wants a sign-in", NONE, "<h1>Access denied</h1><p>Sign in to see this page.", { status: 403 }],
  ["a private page that names the request", NONE, "<h1>Forbidden</h1><p>You have no permission to view this. Request ID: 7", { status: 403 }],
  ["a page that is closed to a country", NONE, "<h1>Access denied</h1><p>This shop is not available in your country.", { status: 403 }],
  ["a 404 with a request's id", NONE, "<h1>Not found</h1><p>Request ID: 7", { status: 404 }],
  ["maintenance, with a time to come back", NONE, "<h1>Down for maintenance</h1>", { status: 503, headers: { "retry-after": "600" } }],
  ["a blocked pop-up", NONE, "<p>Your browser blocked a pop-up from this site for security reasons."],
  ["a clinic's waiting room", NONE, "<title>Waiting room</title><p>It has twelve chairs and a fish tank."],

  ["an article about walls", NONE, `<title>Are you a robot?</title>${ARTICLE}<p>Sites ask you to verify you are human, or say that you have been blocked.</p>${picture('src="/captcha.png"')}`],
  ["a help page with a search box", NONE, '<title>Help: captcha</title><p>We may ask you to confirm that you are human. Type the words from the picture.<form><input name="search"><button>Search</button></form>'],
  ["a help page about blocks", NONE, "<title>Help | Club</title><p>If your IP address has been blocked for automated requests, please write to us."],
  ["a search for the word", NONE, '<title>Search results</title><form method="post" action="/index.php?search=captcha"><input name="search" value="captcha"><button>Search</button></form><p>Nothing matched.'],
  ["a search for a refusal's words", NONE, "<p>No results for too many requests"],
  ["a form of a project that is named captcha", NONE, `<h1>History of Captcha</h1>${'<a href="/a">Bills</a>'.repeat(12)}<form action="/captcha/erase"><button>Erase</button></form>`],
  ["the same, with its links in a menu", NONE, `<nav>${'<a href="/a">Bills</a>'.repeat(12)}</nav><h1>History of Captcha</h1><form action="/captcha/erase"><button>Erase</button></form>`],
  ["a preview of a block message", NONE, inSite("<h1>Block message</h1><p>Preview: Your IP address has been blocked.</p><button>Save</button>")],
  ["a wiki's page with a block message", NONE, inSite('<a href="/?action=edit">Edit</a><p>Your IP address has been blocked. Block ID: $1')],
  ["a block message that an administrator reads", NONE, inSite('<p>Your request was blocked.</p><a href="/logout">Sign out</a>')],
  ["a firewall's dashboard", NONE, '<title>Dashboard</title><p>Human verification today: <span>0</span></p><div id="captcha-count">0</div>'],
  ["a notice that a video was taken down", NONE, "<title>Blocked</title><p>Access to this video has been blocked after a DMCA request."],
  ["a note on keeping an address off a list", NONE, "<p>We closed this service, so that your links to this site don't land on a blacklist."],
  ["a server that explains a status", NONE, `<p>The request was rejected for an excessive range. ${"A range names a part of a file. ".repeat(8)}`],
  ["a link shortener's warning", NONE, `<p>We have detected that the website you asked for may be malicious.${"<p>A short link hides where it leads.".repeat(14)}`],
  ["a crawler's own page", NONE, "<p>Our crawler has the user agent FerryBot."],
  ["a gateway's error with the visitor's address", NONE, "<h1>Bad gateway</h1><p>Connection refused. Your IP: 192.0.2.1. Request ID: 5", { status: 502 }],
  ["a short note about captchas", NONE, "<title>How a captcha works</title><p>A site asks you to prove that you are not a robot."],
  ["JSON that says no captcha is needed", NONE, '{"error":"wrong password","captcha_required":false}', { status: 403, headers: JSON_TYPE }],
  ["JSON that only has the word", NONE, '{"title":"How a captcha works"}', { headers: JSON_TYPE }],
];
