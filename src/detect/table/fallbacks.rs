//! Home-made captchas, and the cues of the general rules.

use super::sign::Cue::*;
use super::sign::Meaning::*;
use super::sign::Place::*;
use super::sign::{NO_VENDOR, PICTURE, Provider};
use super::wording;

#[rustfmt::skip]
pub static FALLBACKS: &[Provider] = &[
    Provider { id: PICTURE, name: "image captcha", token_lifetime_s: None, signs: &[
        (Picture, Element, "img[src*=captcha i]|img[id*=captcha i]|img[alt*=captcha i]"),
        (Picture, Element, "img[class*=captcha i]:not([class*=slid])|canvas[id*=captcha i]|svg[id*=captcha i]"),
        (Picture, Element, "img[src*=seccode i]|img[src*=securimage_show]|img[alt*=\"验证码\"]"),
        // svg-captcha writes its view box with commas, and adds no other attribute.
        (Picture, Element, "svg[viewBox^=\"0,0,\"][width]:not([class]):not([fill]):not([x]):not([version])"),
        // A site's settings have fields for its captcha's keys.
        (Token, Element, "input[type=text][name*=captcha i]:not([name*=key i]):not([name*=secret i])"),
        (Token, Element, "input[type=text][id*=captcha i]:not([id*=key i]):not([id*=secret i])"),
        (Token, Element, "input:not([type])[name*=captcha i]:not([name*=key i]):not([name*=secret i])"),
        (Token, Element, "input:not([type])[id*=captcha i]:not([id*=key i]):not([id*=secret i])"),
    ]},
    Provider { id: "slider", name: "slider captcha", token_lifetime_s: None, signs: &[
        (Widget, Element, ".rc-slider-captcha|.slidercaptcha|.slider-captcha|.slide-captcha|.slide-verify"),
        (Widget, Element, ".verify-bar-area|.drag_verify|.go-captcha|#tianai-captcha|.nc_scale"),
        (Solved, Element, ".rc-slider-captcha-control-success|.sliderContainer_success|.container-success"),
        (Puzzle, Element, ".captcha_verify_container|.captcha-verify-container"),
    ]},
    Provider { id: NO_VENDOR, name: "", token_lifetime_s: None, signs: &[
        (Container, Element, "div[data-sitekey]|span[data-sitekey]"),
        (Backing, Element, "[data-sitekey]"),
        (Invisible, Element, "[data-size=invisible]"),
        (Refusal, Header, "rimon: rwc_block"),
        (Overlay, Element, "div[role=dialog][class*=captcha i]|div[role=dialog][aria-label*=captcha i]"),
        (Overlay, Element, "div[class*=captcha i][class*=slid i]|div[class*=verif i][class*=slid i]"),
        (Overlay, OverlayText, wording::HUMAN_OR_ROBOT),
        (Overlay, OverlayText, wording::PUZZLE_INSTRUCTIONS),

        (Cue(AsksForProof), Text, wording::HUMAN_OR_ROBOT),
        (Cue(AsksForProof), Text, wording::TASKS),
        (Cue(AsksForProof), Text, wording::PUZZLE_INSTRUCTIONS),
        (Cue(SetsTask), Text, wording::TASKS),
        (Cue(BarsTheWay), Text, wording::BARS_THE_WAY),
        (Cue(MentionsCaptcha), Text, " captcha|капч|验证码|characters you see|characters shown|in the image|in the picture|с картинки"),
        (Cue(OneTimeCode), Text, wording::ONE_TIME_CODE),
        (Cue(Pleads), Text, wording::PLEAS),
        (Cue(Checking), Text, wording::CHECKING),
        (Cue(CheckingTitle), TitlePart, wording::CHECKING_TITLES),
        (Cue(Passed), Text, "verification complete|verification success|you are verified|you have been verified"),
        (Cue(CheckedThing), Text, wording::CHECKED_THINGS),
        (Cue(OtherCheck), Text, wording::OTHER_CHECKS),
        (Cue(WallTitle), Title, wording::WALL_TITLES),
        (Cue(WallTitle), Title, wording::HUMAN_OR_ROBOT),
        (Cue(WallTitle), Title, wording::TASKS),
        (Cue(WallTitle), TitlePart, wording::CHECK_TITLES),
        (Cue(CheckTitle), TitlePart, wording::CHECK_TITLES),

        (Cue(Refuses), Text, wording::REFUSES),
        (Cue(Refuses), Text, wording::BANS),
        (Cue(Refuses), Text, wording::RATE_LIMITS),
        (Cue(Refuses), TitlePart, wording::REFUSAL_TITLES),
        (Cue(RefusalTitle), TitlePart, wording::REFUSAL_TITLES),
        (Cue(BlamingTitle), Title, wording::BANS),
        (Cue(BlamingTitle), Title, "automated|unusual|suspicious|interruption"),
        (Cue(Forbids), Text, wording::FORBIDS),
        (Cue(Forbids), Title, " 403 "),
        (Cue(RefusalWord), Text, wording::REFUSAL_WORDS),
        (Cue(RefusedThing), Text, wording::REFUSED_THINGS),
        (Cue(Suspects), Text, wording::SUSPICION),
        (Cue(Bans), Text, wording::BANS),
        (Cue(LimitsRate), Text, wording::RATE_LIMITS),
        (Cue(BlamesAutomation), Text, wording::BLAMES_AUTOMATION),
        (Cue(BlamesAutomation), Text, wording::BANS),
        (Cue(BlamesAutomation), Text, wording::RATE_LIMITS),
        (Cue(OtherCause), Text, wording::OTHER_CAUSES),
        (Cue(Advises), Text, wording::ADVICE),
        (Cue(Reference), Text, wording::REFERENCES),

        (Cue(InQueue), Text, wording::IN_QUEUE),
        (Cue(QueueTalk), Text, wording::QUEUE_TALK),
        (Cue(QueueTitle), TitlePart, "waiting room|virtual queue|queue|warteraum|warteschlange|sala de espera"),

        (Cue(NamesCaptcha), Json, "captcha|challenge_required"),
        (Cue(DemandsCaptcha), Json, ":\"captcha_required\"|\"captcha-required\"|:\"captcharequired\"|:\"captchaneeded\""),
        (Cue(CaptchaIsOff), Json, "captcha\":false|captcha\":null|captcha_required\":false|captcharequired\":false"),

        (Cue(WallAddress), Url, "captcha|challenge|verify|/sorry/|/blocked|antispider"),
        (Cue(CaptchaForm), Element, "form[action*=captcha i]|form[id*=captcha i]|meta[http-equiv][content*=captcha i]"),
        (Cue(CaptchaForm), Element, "input[name=js_challenge]"),
        (Cue(CaptchaBox), Element, "div[id*=captcha i]|div[class*=captcha i]|form[id*=challenge i]"),
        (Cue(CaptchaFrame), Element, "iframe[src*=captcha i]|iframe[id*=captcha i]"),
        (Cue(PuzzleControl), Element, "input[type=checkbox]|input[type=range]|[role=slider]|canvas"),
        (Cue(Button), Element, "button|input[type=submit]"),
        (Cue(Image), Element, "img|canvas|svg"),
        (Cue(PersonalField), Element, "input[type=email]|input[type=password]|input[type=tel]|input[name*=mail i]|textarea"),
        (Cue(Password), Element, "input[type=password]"),
        (Cue(Landmark), Element, "header|nav|footer|[role=banner]|[role=navigation]|[role=contentinfo]"),
        (Cue(Refreshes), Element, "meta[http-equiv=refresh i]"),
        (Cue(NoIndex), Element, "meta[name=robots i][content*=noindex i]"),
        (Cue(OwnContent), Element, "article|#root|#app|#__next|#__nuxt|app-root|link[rel=canonical]|meta[property=\"og:url\"]"),
        (Cue(Article), Element, "article"),
        (Cue(Described), Element, "meta[name=description i]|meta[property=\"og:title\"]"),
        (Cue(Described), Element, "link[rel=manifest]|meta[name=apple-itunes-app]"),

        (Cue(CheckScript), Resource, "challenge|captcha|antibot|anti-bot|antispider|botcheck|bot-check|/waf|/_guard/|/pow/|/pow.|/pow-"),
        // Google, TikTok and Douyin, Zhihu, BOSS Zhipin, Weibo, and the Jiasule and River Security firewalls.
        (Cue(KnownCheck), Script, "\"sg_ss=\"|_wafchallengeid|__ac_nonce|__zp_stoken__|visitor/genvisitor|__jsl_clearance|$_ts.cd="),
        (Cue(KnownCheck), Element, "._wafchallengeid|meta#zh-zse-ck"),
        (Cue(ProvesWork), Script, "nonce*difficulty|difficulty*nonce|nonce++|pow_challenge|proofofwork|subtle.digest(*startswith("),
        (Cue(SetsCookie), Script, "document.cookie=|document.cookie ="),
        (Cue(Reloads), Script, "location.reload(|location.href=location.pathname+location.search|.replace(location.href)"),
        (Cue(Reloads), Script, "href=location.href;|href=window.location.href;|href = window.location.href;"),
        (Cue(Redirects), Script, "location.href=|location.href =|location.replace(|location=|location ="),
        (Cue(SubmitsForm), Script, "submit()"),
        (Cue(Computes), Script, "eval(|fromcharcode|crypto.subtle|decrypt(|navigator.webdriver|_0x|sha256(|sha1("),
        (Cue(Scripted), Script, "("),
        (Cue(Scripted), Resource, ".js|.mjs"),
    ]},
];
