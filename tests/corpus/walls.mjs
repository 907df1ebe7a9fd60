// One small page for each kind of wall and refusal: `[name, expected, body, response]`.
import {
  ARTICLE,
  box,
  frame,
  HCAPTCHA,
  inModal,
  inPlainSite,
  inSite,
  picture,
  RECAPTCHA,
  SCRIPT_FILE,
  script,
  TURNSTILE,
} from "./parts.mjs";

const challenge = (provider) => ({ kind: "challenge", provider });
const blocked = (provider) => ({ kind: "blocked", provider });
const QUEUE = { kind: "challenge", reason: "queue" };
const RATE_LIMIT = { kind: "blocked", reason: "rate_limit" };
const RELOADS = script("location.reload()");
const JSON_TYPE = { "content-type": "application/json" };
const SMALL_PRINT = "<p>A record of each case is kept for thirty days, and is then deleted.".repeat(7);

// biome-ignore format: one case a line
export const WALLS = [
  ["a vendor's wall, by its code", challenge("cloudflare"), `<p>Wait</p>${script("window._cf_chl_opt = {}")}`, { status: 403 }],
  ["a vendor's wall, by its element", challenge("perimeterx"), box('id="px-captcha"')],
  ["a vendor's wall, by its frame", challenge("datadome"), frame("https://geo.captcha-delivery.com/captcha/?t=fe")],
  ["a vendor's wall, by its header alone", challenge("aws-waf"), "<p>Wait", { status: 202, headers: { "x-amzn-waf-action": "challenge" } }],
  ["a vendor's ban, in its wall's frame", blocked("datadome"), frame("https://geo.captcha-delivery.com/captcha/?cid=1&t=bv")],
  ["a vendor's error page with a 403", blocked("akamai"), "<p>No entry", { status: 403, headers: { server: "AkamaiGHost" } }],
  ["the document in a vendor's puzzle frame", challenge("recaptcha"), box('id="rc-imageselect"')],

  ["a widget alone, in a language with no phrases", challenge("recaptcha"), `<p>Ili kuendelea kwenye tovuti hii, tafadhali kamilisha hatua iliyo hapa chini.</p><form>${RECAPTCHA}</form>`],
  ["a widget alone, with a 403", challenge("hcaptcha"), `<form>${HCAPTCHA}<button>OK</button></form>`, { status: 403 }],
  ["a widget between a site's header and footer", challenge("turnstile"), inSite(`<h1>One last step</h1><p>Please solve the challenge below.</p>${TURNSTILE}`)],
  ["a widget under a site's unmarked menus", challenge("hcaptcha"), inPlainSite(`<p>Confirm that you are human to continue.</p><form>${HCAPTCHA}</form>`)],
  ["a widget with a form for appeals", challenge("recaptcha"), `<title>Pardon the interruption</title><p>Your browser made us think you were a bot. Reference ID: 4</p>${RECAPTCHA}<form><input name="who"><input type="email"></form>`],
  ["a picture with a named answer box", challenge("image"), `<p>Show that you are not a robot.</p><form>${picture('src="/captcha.png"')}<input type="text" name="captcha"><button>Go</button></form>`],
  ["a picture and an answer box with no telling names", challenge("image"), `<p>We saw unusual traffic. Type the characters you see.</p><form>${picture('src="/p.png"')}<input name="a"><button>Go</button></form>`],
  ["a sum with an answer box", challenge(), '<p>To continue, show that you are human: what is 4 + 7?</p><form><input name="a"><button>Go</button></form>'],
  ["a button that a person is asked to press", challenge(), '<p>Press the button to show that you are not a robot.</p><form method="post"><button>Enter</button></form>'],
  ["a plea with no script", challenge(), '<p>Подтвердите, что вы человек.</p><a href="/in">Дальше</a>'],

  ["a known slider in a modal over a full page", challenge("slider"), ARTICLE + inModal(box('class="captcha_verify_container"'))],
  ["an unknown puzzle in a modal over a full page", challenge(), ARTICLE + inModal('<p>Drag the puzzle piece into place</p><canvas></canvas>')],
  ["a widget in a modal over a full page", challenge("turnstile"), ARTICLE + inModal(TURNSTILE)],
  ["NetEase Yidun's open puzzle", challenge("yidun"), ARTICLE + inModal(box('class="yidun_modal"'))],

  ["a script that sets a cookie and reloads", challenge(), script("document.cookie = 'ok=1'; location.reload()")],
  ["proof of work, served with 200", challenge(), `<p>Hetkinen${script("let nonce = 0; while (!fits(nonce, difficulty)) nonce++; location.replace('/?n=' + nonce)")}`],
  ["a hidden form that a script sends", challenge(), `<title>Please wait for verification</title><form hidden><input type="hidden" name="js_challenge"></form>${script("document.forms[0].submit()")}`],
  ["a lone script that is named as a check", challenge(), '<script src="/antibot/run.js"></script>'],
  ["proof of work behind an app's mount point", challenge(), `<div id="root"><div class="spinner"></div></div>${script("for (n = 0; ; n++) if (crypto.subtle.digest(kind, seed + n).hex.startsWith(zeros)) break; location.reload()")}`],
  ["a script that answers a challenge and reloads", challenge(), script("post(solve(challenge)).then(() => location.reload())")],
  ["a check with a trap for programs", challenge(), `<p>Please wait while we verify your browser.</p><form><input name="site" style="position:absolute;left:-9999px"></form>${SCRIPT_FILE}`],
  ["a check with a link to the home page", challenge(), `<p>Please wait, we are verifying this visitor.</p><a href="/">Home</a>${SCRIPT_FILE}`],
  ["a check in words that no phrase has", challenge(), `<p>We controleren je browser voordat je verder gaat.</p>${RELOADS}`],
  ["a check that also shows its failure text", challenge(), `<h1>Checking your browser</h1><p>Access denied. Try again.</p>${SCRIPT_FILE}`],

  ["a ban", blocked(), "<h1>Your IP address has been banned</h1>"],
  ["a refusal with an incident's id", blocked(), "<h1>Access denied</h1><p>Incident ID: 42"],
  ["a refusal in words that no phrase has", blocked(), "<p>Your request looks automated, so we could not complete it."],
  ["a long refusal with no incident's id", blocked(), `<h1>Not allowed</h1><p>The firewall found something unsafe in your request.${SMALL_PRINT}`],
  ["a long refusal that blames automation", blocked(), `<p>You seem to use an automated program, which this site has prohibited.${SMALL_PRINT}`],
  ["a long refusal in German", blocked(), `<h1>Zugriff verweigert</h1><p>Ihre Anfrage wurde aus Sicherheitsgründen abgelehnt.${SMALL_PRINT}`],
  ["a refusal of somebody who has signed in", blocked(), inSite('<p>Your request was blocked.</p><a href="/logout">Sign out</a>'), { status: 403 }],
  ["a refusal for a region's abusive traffic", blocked(), "<h1>Access denied</h1><p>We see abusive traffic from your region. Ray ID: 5"],
  ["blame and advice in Italian, with no word for refusing", blocked(), "<p>Abbiamo rilevato attività sospetta. Se ritieni che sia uno sbaglio, scrivici."],
  ["a ban on a user agent", blocked(), "<h1>This user agent is banned here.</h1>"],
  ["blame on robots, with no word for refusing", blocked(), '<p>We think that you may be a bot. <a href="/">Home</a>'],
  ["a refusal that only names the incident", blocked(), "<p>La solicitud fue rechazada. ID de soporte: 77"],
  ["a refusal between a site's header and footer", blocked(), inSite("<p>We saw automated traffic, so access is denied. Reference ID: 4")],
  ["a block for a while, under a header with a sign-in form", RATE_LIMIT, inPlainSite('<form><input name="email"><input type="password"></form><h2>Vous êtes temporairement bloqué</h2>')],
  ["a refusal that only its status confirms", blocked(), "<p>No crawlers here.", { status: 403 }],
  ["a refusal under a site's unmarked menus", blocked(), `<title>Access Denied</title>${inPlainSite("<p>Your IP address has been blocked. Incident ID: 5")}`],
  ["a refusal in a block that a hidden paragraph does not hold", blocked(), '<p style="display:none"><div>Access denied. Incident ID: 42</div>'],
  ["a refusal that loads a captcha's script for appeals", blocked(), '<p>Your request has been blocked.</p><script src="https://www.google.com/recaptcha/api.js"></script>'],

  ["a rate limit that explains itself at length", RATE_LIMIT, `<p>We saw too many requests from you. Please change your user agent. ${"We limit each client, so that all get a turn. ".repeat(12)}`],
  ["a 429 with seconds to wait", { ...RATE_LIMIT, retryAfterMs: 30_000 }, "<p>Later", { status: 429, headers: { "retry-after": "30" } }],
  ["a 429 with a date", { ...RATE_LIMIT, retryAfterMs: 90_000 }, "<p>Later", { status: 429, headers: { date: "Mon, 05 Jan 2026 10:00:00 GMT", "retry-after": "Mon, 05 Jan 2026 10:01:30 GMT" } }],
  ["a rate limit in Chinese", RATE_LIMIT, "<h1>您的请求速率过快</h1>"],
  ["a rate limit in Ukrainian", RATE_LIMIT, "<p>Ви надіслали дуже багато запитів."],
  ["a rate limit in Indonesian", RATE_LIMIT, "<p>Maaf, ada terlalu banyak permintaan."],
  ["a rate limit in Spanish that names only attempts", RATE_LIMIT, "<p>Demasiados intentos. Vuelve a intentarlo mañana."],
  ["a rate limit in Chinese that asks the visitor back", RATE_LIMIT, "<p>操作太快，请过一会再试"],
  ["a rate limit in Chinese that has been reached", RATE_LIMIT, "<p>本小時已達到查詢的速率限制"],
  ["a rate limit that names no request", RATE_LIMIT, "<h1>Slow down</h1><p>Try again after a cup of tea."],
  ["a rate limit that only its title names", RATE_LIMIT, "<title>Fehler 429</title><p>Kommen Sie später wieder."],
  ["a ban on an address, in Korean", blocked(), "<p>귀하의 IP 접속을 차단했습니다."],
  ["a firewall that calls a request illegal", blocked(), "<title>防火墙</title><p>此请求含有非法内容"],
  ["a check of the connection, in Portuguese", challenge(), `<p>Aguarde: verificamos a conexão.</p>${SCRIPT_FILE}`],
  ["a check that its title names, with no plea", challenge(), `<title>Checking connection</title><p>Ferry Guard</p>${SCRIPT_FILE}`],
  ["a check in an app's mount point", challenge(), `<title>Just a moment</title><div id="app">We are verifying your browser.</div>${SCRIPT_FILE}`],
  ["a check in a mount point that no app fills", challenge(), `<div id="root">We are verifying your browser.</div>${script("wait()")}`],
  ["a proof of work that explains itself at length", challenge(), `<p>Crawlers wear this server out.${SMALL_PRINT}${script("while (!fits(nonce)) nonce++; location.reload()")}`],
  ["an answer box whose puzzle a script has yet to set", challenge(), '<title>Ferry captcha</title><div id="captcha-area"><input id="reply"></div>'],
  ["a rate limit, served with 200", RATE_LIMIT, "<h1>Too many requests</h1>"],
  ["a 429 with a captcha to clear it", challenge("recaptcha"), `<form>${RECAPTCHA}</form>`, { status: 429 }],
  ["a site's own waiting room", QUEUE, `<h1>You are now in line</h1><p>Your estimated wait is 4 minutes.</p>${RELOADS}`],
  ["a vendor's waiting room", { ...QUEUE, provider: "queue-it" }, '<span id="MainPart_lbUsersInLineAheadOfYou">12</span>'],
  ["a waiting room with a captcha at its door", challenge("recaptcha"), `<title>Waiting room</title><p>Confirm that you are not a robot.</p>${RECAPTCHA}`],

  ["JSON with a vendor's captcha", challenge("datadome"), '{"url":"https://geo.captcha-delivery.com/captcha/?t=fe"}', { status: 403, headers: JSON_TYPE }],
  ["JSON that demands a captcha", challenge(), '{"error":"captcha_required"}', { status: 403, headers: JSON_TYPE }],
];
