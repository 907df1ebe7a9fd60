// Forms with a site's own captcha, and forms that resemble them: `[name, expected, body]`. Those that are named after
// an application have the structure and the names of its template. `data-answer` tells the test which boxes to type in.
import { ARTICLE, picture, RECAPTCHA } from "./parts.mjs";

const TYPED = { kind: "widget", provider: "image" };
const SLIDER = { kind: "widget", provider: "slider" };
const HOLD = { kind: "widget", provider: "hold" };
const NONE = { kind: "none" };

const form = (inside) =>
  `<title>Club</title><h1>Join</h1><form method="post"><p><label>Name <input name="who"></label></p>${inside}<p><button>Send</button></p></form>`;
const answer = (attributes = 'name="f3a9"') => `<input ${attributes} data-answer>`;
const field = (label, attributes) => `<p><label>${label} <input ${attributes}></label></p>`;
const PLAIN = picture('src="/image/1"');
const SVG = '<svg width="150" height="50"><path d="M5 40L30 8L55 40" stroke="black"/></svg>';
const ART = "<pre> _  _   __\n| || | / /\n|__  |/ _ \\\n   |_|\\___/</pre>";
const TRACK = 'style="width:250px;height:40px"';
const trap = (style) =>
  `<div style="${style}"><label>Anti-spam check. Leave this empty: <input name="captcha"></label></div>`;

// biome-ignore format: one case a line
export const HOME_MADE = [
  ["a sum in a wrapper that is named", TYPED, form(`<div class="plugin-captcha"><label>14 + 9 = ${answer()}</label></div>`)],
  ["a sum that says what it is for", TYPED, form(`<p><label>Please solve this to show that you are human: 14 + 9 = ${answer()}</label>`)],
  ["a sum in words", TYPED, form(`<p>Spam check: what is seven plus two? ${answer()}`)],
  ["a sum with the box in its middle", TYPED, form(`<p class="math-captcha-form"><span>7 + ${answer('name="mc-value"')} = ten</span></p>`)],
  ["a sum under a word that other fields have too", TYPED, form(`<p><label for="s">Sicherheitsfrage: 8 - 3 =</label>${answer('id="s" type="number"')}`)],
  ["a sum in a placeholder", TYPED, form(answer('name="x" placeholder="Anti-spam: 2 + 5"'))],
  ["a sum in Russian", TYPED, form(`<p>Докажите, что вы не робот: 3 × 4 = ${answer()}`)],
  ["a sum on a long page, with no form", TYPED, `${ARTICLE}<div><input type="email"><div>Are you human? 1 + 6 = ${answer()}</div><button>Send</button></div>`],
  ["a sum with a list of answers", TYPED, form('<p><label>Anti-spam: 2 + 2 = <select name="a"><option><option>3<option>4</select></label>')],
  ["a question with radio buttons", TYPED, form('<fieldset><legend>To show that you are human: which is a fruit?</legend><label><input type="radio" name="a">Pear</label><label><input type="radio" name="a">Brick</label></fieldset>')],
  ["an inline SVG that only the label explains", TYPED, form(`<div>${SVG}<label>Enter the CAPTCHA ${answer()}</label></div>`)],
  ["a picture and a box with the sentence between them", TYPED, form(`<p>${PLAIN}<p>Copy the CAPTCHA: ${answer('name="phrase"')}`)],
  ["a picture after its box", TYPED, form(`<p><label>Captcha ${answer()}</label></p><p>${PLAIN}</p>`)],
  ["a picture in a row of its own", TYPED, `<form><table><tr><td>Email<td><input name="email"><tr><td>Security code<td>${PLAIN}<tr><td>Repeat it<td>${answer()}</table></form>`],
  ["a picture that the visitor is told to read", TYPED, form(`<p>${PLAIN} Saisissez le texte de l'image ${answer()}`)],
  ["a picture in Chinese, beside a code by text message", TYPED, form(`<div>${answer('name="a" placeholder="验证码"')}${PLAIN}</div><div><input name="b" placeholder="短信验证码"><button type="button">获取验证码</button></div>`)],
  ["a canvas", TYPED, form(`<div><canvas width="160" height="50"></canvas>${answer('name="t" aria-label="Type the characters you see"')}</div>`)],
  ["ASCII art", TYPED, form(`<div>${ART}<label>Bitte zeigen Sie, dass Sie kein Roboter sind ${answer()}</label></div>`)],
  ["letters to copy", TYPED, form(`<div id="captcha_area"><b>K 7 W Q P</b> ${answer()}</div>`)],
  ["a word to type", TYPED, form(`<p>To prove that you are not a robot, type the word blue. ${answer()}`)],
  ["a word to type, against spam", TYPED, form(`<p>Anti-spam: type the word blue ${answer()}`)],
  ["a sentence to finish", TYPED, form(`<div class="captcha-row">The capital of France is ${answer()}</div>`)],
  ["a question", TYPED, form(`<p><label>Anti-spam question: which planet do we live on? ${answer()}</label>`)],
  ["a question for anybody, under a bank's heading", TYPED, form(`<p><label>Security question: what colour is snow? ${answer()}</label>`)],
  ["two questions under one legend", TYPED, form(`<fieldset><legend>Show that you are human</legend><p>Which river is this? ${answer('name="a1b"')}<p>Where does it end? ${answer('name="zq"')}</fieldset>`)],
  ["two questions in a row", TYPED, form(`Captcha: which river is this? ${answer('name="q1"')}<br>Where does it end? ${answer('name="q2"')}<br>How did you hear of us? <input name="source">`)],
  ["a question before a trap", TYPED, form(`<div id="plugin__captcha_wrapper"><label>Answer to prove you're human.</label> What has four legs? ${answer()}<label style="display:none">Please keep this field empty: <input name="c1"></label></div>`)],
  ["a sum after a wrong answer", TYPED, form(`<div class="captcha"><p>The captcha failed. You have 2 attempts left.</p>5 + 5 = ${answer()}</div>`)],
  ["a sum in a field that a form builder has named", TYPED, form(`<p><label>Sicherheitsabfrage: Wieviel ist zwei mal zwei? ${answer('name="powermail[field][7]"')}</label>`)],
  ["a sum whose sign is a word that no list has", TYPED, form(`<p>Weryfikacja antyspamowa: 17 odjąć 2 = ${answer()}`)],
  ["a sum in a wrapper that speaks of spam", TYPED, form(`<div class="spam-protection">3 + 4 = ${answer()}</div>`)],
  ["a picture that only its label names", TYPED, form(`<div><canvas width="150" height="50" aria-label="Captcha"></canvas>${answer()}</div>`)],
  ["a picture in a wrapper with an attribute", TYPED, form(`<div data-captcha>${SVG}${answer()}</div>`)],
  ["the year, against programs", TYPED, form(`<p>Bot protection: enter the current year ${answer()}`)],
  ["Drupal's sum", TYPED, form(`<fieldset><legend>CAPTCHA</legend><label>Math question</label> 3 + 9 = ${answer('name="captcha_response"')}</fieldset>`)],
  ["Jetpack's sum", TYPED, form(`<div><label>Prove your humanity</label><label>7 &nbsp; + &nbsp; 2 = </label>${answer('type="number" name="jetpack_protect_num"')}</div>`)],
  ["django-simple-captcha", TYPED, form(`<p><label for="id_captcha_1">Captcha:</label>${picture('src="/captcha/image/5f/" alt="captcha"')}<input type="hidden" name="captcha_0" value="5f">${answer('type="text" name="captcha_1" id="id_captcha_1"')}</p>`)],
  ["MediaWiki's sum on its edit form", TYPED, `<form><div class="captcha"><label for="wpCaptchaWord">58−4 = </label>${answer('type="number" name="wpCaptchaWord" id="wpCaptchaWord"')}</div><textarea></textarea><label>Summary: <input name="wpSummary"></label></form>`],
  ["phpBB's question", TYPED, form(`<dl><dt><label>Name this forum's mascot:</label><span>This question stops spambots.</span><dd>${answer('name="qa_answer"')}</dl>`)],
  ["phpBB's picture", TYPED, form(`<dl><dt>Confirmation code:<dd class="captcha">${picture('src="/ucp.php?mode=confirm" alt="Confirmation code"')}<dd>${answer('name="confirm_code"')}</dl>`)],
  ["SMF's questions", TYPED, form(`<div>Who wrote Hamlet?<br>${answer('name="register_vv[q][1]"')}</div><div>What is frozen water?<br>${answer('name="register_vv[q][2]"')}</div>`)],
  ["Contact Form 7's quiz", TYPED, form(`<label><span class="wpcf7-quiz-label">Which is larger, 2 or 8?</span>${answer('name="quiz-1" class="wpcf7-quiz"')}</label>`)],
  ["Magento's picture", TYPED, form(`<div><label>Please type the letters below</label>${answer('name="captcha[user_create]"')}<div>${picture('src="/media/captcha/base/1.png"')}<button type="button">Reload captcha</button></div></div>`)],
  ["DokuWiki's ASCII art", TYPED, form(`<div class="plugin__captcha_wrapper"><span>Copy the letters to prove you're human.</span>${ART}${answer()}<label style="display:none">Keep this empty: <input name="c1"></label></div>`)],
  ["Contao's sum, after its box", TYPED, form(`<div><label for="c">Sicherheitsfrage</label>${answer('id="c"')}<span>Bitte addieren Sie 3 und 7.</span></div>`)],
  ["XenForo's question", TYPED, form(`<dl><dt>Verification<dd>Name the capital of Italy.<br>${answer('type="text" name="captcha_question_answer"')}</dl>`)],
  ["BestWebSoft's sum", TYPED, form(`<p>6 + ${answer('name="cptch_number"')} = 12</p>`)],
  ["Divi's sum", TYPED, form(`<p><span class="et_pb_contact_captcha_question">7 + 2</span> = ${answer('type="text" name="et_pb_contact_captcha_0"')}</p>`)],
  ["WPForms' sum", TYPED, form(`<div class="wpforms-captcha-math"><span>4</span> <span>*</span> <span>5</span> = ${answer('name="wpforms[fields][4][a]"')}</div>`)],
  ["MyBB's question", TYPED, form(`<fieldset><legend>Security Question</legend><p>This helps to prevent automated sign-ups.</p>What does 2 + 2 equal?<br>${answer('name="answer"')}</fieldset>`)],
  ["OpenCart's picture", TYPED, form(`<fieldset><legend>Captcha</legend><label>Copy the code</label><div>${answer('type="text" name="captcha"')}${picture('src="/index.php?route=extension/captcha/basic"')}</div></fieldset>`)],
  ["Rapid Contact's question", TYPED, form(`<div><label>How many legs has a horse?</label>${answer('name="rp_anti_spam_answer"')}</div>`)],
  ["uCoz's picture", TYPED, form(`<table><tr><td>Код безопасности *:<td>${answer('name="f7"')}${picture('src="/secure/?k=1"')}</table>`)],
  ["osCommerce's picture, below a spacer", TYPED, form(`<div><img src="/space.gif" width="300" height="10" style="display:block"></div><div>Security code: ${answer('name="visual_verify_code"')}${PLAIN}</div>`)],
  ["a picture that is a file, with its characters asked for", TYPED, form(`<p>Saisissez les caractères suivants</p>${picture('src="/code_1.gif"')}${answer()}`)],
  ["a picture in Arabic", TYPED, form(`<div>${PLAIN}<label>رمز التحقق ${answer()}</label></div>`)],
  ["an SVG with no size", TYPED, form(`<div><svg viewBox="0 0 150 50" aria-label="Captcha"><path d="M5 40L30 8"/></svg>${answer()}</div>`)],
  ["a box with another field's id", TYPED, form(`<div>${PLAIN}</div><div>${answer('name="c" id="input-email" placeholder="Captcha"')}</div>`)],
  ["a box that is named after its form", TYPED, form(`<p><label>Prove you're human: what colour is grass? ${answer('name="comment_q"')}</label>`)],
  ["a sum that is set as a task", TYPED, form(`<p><label>Spam protection: sum of 3 and 9 ${answer()}</label>`)],
  ["a letter to pick out", TYPED, form(`<p><label>Show that you're not a machine. Type the third letter of "apple" ${answer()}</label>`)],
  ["a question with a list, against spam", TYPED, form('<div><p>Anti-spam: which of these is an animal?</p><select name="c"><option><option>Dog<option>Car</select></div>')],
  ["a picture to click", TYPED, form(`<div><p>Click the cat to show that you are human</p>${picture('src="/captcha/5"')}<input type="hidden" name="at"></div>`)],

  ["press and hold", HOLD, form(`<div class="human-check"><p>Press and hold to confirm that you are human</p><div role="button" tabindex="0" ${TRACK}>Press and hold</div><input type="hidden" name="hold_token"></div>`)],
  ["press and hold, on a button", HOLD, form('<p>Show that you are not a robot.</p><button type="button">Hold to confirm</button>')],
  ["a button that only says Hold", HOLD, form('<div class="captcha"><button type="button">Hold for 3 seconds</button></div>')],
  ["a range to slide", SLIDER, form('<p><label>Slide to the end to show that you are human <input type="range"></label>')],
  ["a slider made of boxes", SLIDER, form(`<div class="drag-track" ${TRACK}><div class="handle" style="width:40px;height:40px"></div>向右滑动验证</div>`)],
  ["a range with no words", SLIDER, form('<div class="captcha"><input type="range"></div>')],
  ["a knob to move", SLIDER, form(`<div><p>Prove that you are not a robot: move the knob to the end</p><div class="knob" ${TRACK}></div></div>`)],
  ["a jigsaw", SLIDER, form(`<div class="captcha"><canvas></canvas><div role="slider" ${TRACK}>Arrastra la pieza</div><button type="button">Otra</button></div>`)],
];

// biome-ignore format: one case a line
export const OTHER_FIELDS = [
  ["a setting beside an icon", NONE, form(`<p><img src="/admin/icons/captcha.png" width="64" height="32"><label>Failed sign-ins before a captcha <input id="setting_captcha_attempts"></label>`)],
  ["a setting with no telling name", NONE, form(`<p>${picture('src="/admin/captcha.png"')}<label>Failed sign-ins before a captcha <input name="f1"></label>`)],
  ["a setting that is named after the captcha", NONE, form(field("Lockout", 'name="captcha_lockout"'))],
  ["a setting whose label is a question", NONE, form(field("After how many posts is the captcha dropped?", 'name="posts"'))],
  ["settings for a question and its answer", NONE, form(field("Captcha question", 'name="captcha_question"') + field("Captcha answer", 'name="captcha_answer"'))],
  ["empty settings under a captcha's legend", NONE, form(`<fieldset><legend>CAPTCHA</legend>${field("Question", 'name="q1"')}${field("Answer", 'name="a1"')}</fieldset>`)],
  ["a choice among captchas", NONE, form('<div class="captcha"><label>Which of these captchas do guests get? <select name="c"><option>Sum<option>Picture</select></label></div>')],
  ["a question about a department", NONE, form(field("Are you human resources staff?", 'name="f2"'))],
  ["an offer of a call", NONE, form(field("Would you like to speak to a human? Tell us when", 'name="f2"'))],
  ["a number with dashes in a question", NONE, form(field("Social security number (123-45-6789)?", 'name="f2"'))],
  ["a card's security code, named after the card", NONE, form(`<div>${PLAIN}<label>Security code <input name="security_code_visa"></label></div>`)],
  ["a stored setting", NONE, form(`<fieldset><legend>Anti-spam</legend>${field("How many links may a comment have?", 'name="links" value="2"')}</fieldset>`)],
  ["a list of banned words", NONE, form(`<fieldset id="antispam"><legend>Anti-spam</legend>${field("Enter words to ban, to prevent spam", 'name="words"')}</fieldset>`)],
  ["a text for a captcha", NONE, form(field("Enter a sentence that goes with the captcha on your forms", 'name="intro"'))],
  ["a vendor's keys", NONE, form(field("reCAPTCHA site key", 'name="recaptcha_public"') + field("Score", 'name="recaptcha_score"'))],
  ["a setting in a list", NONE, form('<p><label>Which captcha should guests get? <select name="captcha"><option>None<option>Sum</select></label>')],
  ["a setting on a slider", NONE, form('<div class="captcha-settings"><label>Captcha difficulty <input type="range"></label></div>')],
  ["a preview of a captcha, with no box", NONE, form(`<p>Preview</p>${picture('src="/captcha.php?demo=1"')}`)],
  ["a report about a captcha", NONE, form(field("Did you see a captcha? Where?", 'name="where"'))],
  ["a one-time code", NONE, form(field("Enter the verification code that we sent to +44 7700 900123", 'name="code"'))],
  ["a one-time code that is named captcha", NONE, form('<div><input name="captcha" placeholder="验证码"><button type="button">获取验证码</button></div>')],
  ["setting up an authenticator", NONE, form(`<p><img src="/totp/1" width="200" height="200" style="display:block">${field("Verification code", 'name="token"')}`)],
  ["a card's security code, with its picture", NONE, form(`<p><label>Security code <input name="code"></label>${picture('src="/img/hint.png"')}`)],
  ["a card's security code, explained", NONE, form(`<p>${PLAIN}<label>Security code: the digits shown in the picture of your card <input name="c"></label>`)],
  ["a question for recovering an account", NONE, form(field("Security question: what was your first pet called?", 'name="answer"'))],
  ["a picture's description", NONE, form(`<p>${PLAIN}<label>Describe what is in the image <input name="f2"></label>`)],
  ["a discount code in a banner", NONE, form(`<p>${PLAIN}<label>Enter the discount code shown above <input name="f2"></label>`)],
  ["a description of a fault", NONE, form(field("Describe the problem with the captcha", 'name="f2"'))],
  ["a spam filter's slider", NONE, form('<p><label>Anti-spam strictness: drag the slider <input type="range"></label>')],
  ["a sum in a lesson", NONE, form(field("3 + 4 =", 'name="answer1"') + field("6 × 7 =", 'name="answer2"'))],
  ["a trap that is not displayed", NONE, form(trap("display:none"))],
  ["a trap that is off the page", NONE, form(trap("position:absolute;left:-9999px"))],
  ["an address beside a word about spam", NONE, form(field("We protect against spam. What is your address?", 'name="email"'))],
  ["a price slider", NONE, form('<p><label>Drag the slider to set a price <input type="range"></label>')],
  ["press and hold to delete", NONE, form('<p><button type="button">Press and hold to delete</button>')],
  ["a field after a vendor's widget", { kind: "widget", provider: "recaptcha" }, form(`<p>Are you human?</p>${RECAPTCHA}${field("How did you hear of us?", 'name="source"')}`)],
];
