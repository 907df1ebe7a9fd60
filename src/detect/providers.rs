//! The rule table. A provider is one entry here and a case in `tests/providers.rs`.

use super::rules::Cue::*;
use super::rules::Meaning::*;
use super::rules::Place::*;
use super::rules::{NO_VENDOR, PICTURE, Provider};
use super::wording;

/// Vendors of walls come first, because a wall may show another vendor's widget.
#[rustfmt::skip]
pub static VENDORS: &[Provider] = &[
    Provider { id: "cloudflare", name: "Cloudflare", token_lifetime_s: None, signs: &[
        (CertainWall, Header, "cf-mitigated: challenge"),
        (Wall, Script, "_cf_chl_opt"),
        (Wall, Resource, "/cdn-cgi/challenge-platform/*/orchestrate/|/cdn-cgi/l/chk_|__cf_chl_*tk"),
        (Wall, Element, ".cf-browser-verification|#cf-challenge-running|#challenge-running|.cf-captcha-container"),
        (BareWall, Element, "#challenge-error-text|input[name=jschl_vc]|input[name=cf_captcha_kind]"),
        (ErrorPage, Element, "#cf-error-details|.cf-error-code|.cf-error-title"),
        (ErrorPage, Text, "cloudflare ray id"),
        (Present, Resource, "/cdn-cgi/challenge-platform/|/cdn-cgi/bm/cv/"),
        (Present, Script, "__cf$cv$params"),
    ]},
    Provider { id: "datadome", name: "DataDome", token_lifetime_s: None, signs: &[
        (Refusal, Frame, "captcha-delivery.com/*&t=bv|captcha-delivery.com/captcha/?t=bv"),
        (Refusal, Script, "dd=*'t':'bv'|dd=*\"t\":\"bv\"|dd =*'t': 'bv'"),
        (Puzzle, Frame, "captcha-delivery.com/captcha|captcha-delivery.com/interstitial"),
        (Wall, Resource, "captcha-delivery.com/c.js|captcha-delivery.com/i.js"),
        (BareWall, Script, "var dd*captcha-delivery.com"),
        (Refusal, Json, "\"url\":\"https://*.captcha-delivery.com/*t=bv"),
        (Wall, Json, "\"url\":\"https://*.captcha-delivery.com/"),
        (WallIfDenied, Header, "x-dd-b:"),
        (Present, Resource, "datadome.co/"),
        (Present, Script, "ddjskey|js.datadome.co/tags.js"),
    ]},
    Provider { id: "perimeterx", name: "HUMAN (PerimeterX)", token_lifetime_s: None, signs: &[
        (Puzzle, Element, "#px-captcha|iframe#px-captcha-modal"),
        (BareWall, Resource, "captcha.px-cdn.net/|captcha.px-cloud.net/|/captcha/captcha.js*a=c"),
        (BareWall, Script, "_pxappid*captcha.js"),
        (Wall, Json, "\"appid\":\"px*\"blockscript\":"),
        (ErrorPage, Text, "perimeterx"),
        (Present, Resource, "client.px-cloud.net/|client.perimeterx.net/|client.px-cdn.net/"),
        (Present, Script, "_pxappid"),
    ]},
    Provider { id: "aws-waf", name: "AWS WAF", token_lifetime_s: None, signs: &[
        (CertainWall, Header, "x-amzn-waf-action: challenge|x-amzn-waf-action: captcha"),
        (Wall, Script, "gokuprops|awswafintegration.checkforcerefresh|captchascript.rendercaptcha"),
        (BareWall, Resource, ".captcha.awswaf.com/*/captcha.js"),
        (Widget, Element, "awswaf-captcha"),
        (Present, Resource, ".awswaf.com/"),
        (Present, Script, ".sdk.awswaf.com/*/challenge.js"),
    ]},
    Provider { id: "amazon", name: "Amazon", token_lifetime_s: None, signs: &[
        (Wall, Resource, "/errors/validatecaptcha|/errors_page/validatecaptcha"),
        (Wall, Element, "input[name=cvf_captcha_input]|.cvf-captcha-img"),
    ]},
    Provider { id: "akamai", name: "Akamai", token_lifetime_s: None, signs: &[
        (Puzzle, Frame, "/_sec/cp_challenge/"),
        (Puzzle, Element, "#sec-cpt-if"),
        (Wall, Script, "/_sec/verify*provider=interstitial"),
        (BareWall, Element, "#sec-if-cpt-container|#sec-cpt-if"),
        (BareWall, Resource, "/_sec/cp_challenge/|bm-verify="),
        (ErrorPage, Text, "errors.edgesuite.net|reference #"),
        (ErrorPage, Header, "server: akamaighost"),
        (Present, Resource, "/akam/1"),
        (Present, Element, "img[src*=\"/akam/1\"]"),
        (Present, Script, "bazadebezolkohpepadr"),
    ]},
    Provider { id: "imperva", name: "Imperva", token_lifetime_s: None, signs: &[
        (Refusal, Frame, "/_incapsula_resource*&edet=15|/_incapsula_resource*&edet=16|/_incapsula_resource*&edet=17"),
        (Puzzle, Frame, "/_incapsula_resource*udnsai="),
        (Wall, Resource, "/_incapsula_resource*swjiylwa=*,|/distil_r_captcha"),
        (Wall, Script, "reeseskipexpirationcheck"),
        (BareWall, Frame, "content.incapsula.com/jstest"),
        (BareWall, Element, "#distilIdentificationBlock"),
        (ErrorPage, Resource, "/distil_r_blocked"),
        (ErrorPage, Text, "incapsula incident|powered by imperva|powered by incapsula"),
        (Present, Resource, "/_incapsula_resource"),
        (Present, Script, "/_incapsula_resource"),
    ]},
    Provider { id: "kasada", name: "Kasada", token_lifetime_s: None, signs: &[
        (Wall, Resource, "/149e9513-*/ips.js"),
        (BareWall, Script, "window.kpsdk={}"),
        (WallIfDenied, Header, "x-kpsdk-"),
        (Present, Resource, "/149e9513-"),
        (Present, Script, "/149e9513-"),
    ]},
    Provider { id: "ddos-guard", name: "DDoS-Guard", token_lifetime_s: None, signs: &[
        (Wall, Resource, "/.well-known/ddos-guard/js-challenge/|/.well-known/ddos-guard/ddg-captcha"),
        (BareWall, Element, "[data-ddg-origin]|#ddg-captcha"),
        (ErrorPage, Title, "ddos-guard"),
        (Present, Resource, "/.well-known/ddos-guard/|check.ddos-guard.net/"),
        (Present, Script, "/.well-known/ddos-guard/"),
    ]},
    Provider { id: "anubis", name: "Anubis", token_lifetime_s: None, signs: &[
        (Wall, Element, "script#anubis_challenge"),
        (Wall, Resource, "/.within.website/x/cmd/anubis/"),
        (Refusal, Element, "img[src*=\"/anubis/static/img/reject\"]"),
    ]},
    Provider { id: "go-away", name: "go-away", token_lifetime_s: None, signs: &[
        (BareWall, Element, "link[href*=\"/cmd/go-away/\"]"),
        (Wall, Resource, "/cmd/go-away/challenge/"),
    ]},
    Provider { id: "vercel", name: "Vercel", token_lifetime_s: None, signs: &[
        (CertainWall, Header, "x-vercel-mitigated: challenge"),
        (Refusal, Header, "x-vercel-mitigated: deny"),
        (BareWall, Title, "vercel security checkpoint"),
        (BareWall, Element, "a[href*=\"vercel.link/security-checkpoint\"]"),
    ]},
    Provider { id: "fastly", name: "Fastly", token_lifetime_s: None, signs: &[
        (BareWall, Element, "link[href*=\"/_fs-ch-\"]|img[src*=\"/_fs-ch-\"]"),
        (Present, Resource, "/_fs-ch-"),
    ]},
    Provider { id: "f5", name: "F5", token_lifetime_s: None, signs: &[
        (BareWall, Script, "window[\"bobcmn\"]*window[\"failureconfig\"]|istlwashere"),
        (BareWall, Resource, "/tspd/*type=5|/tspd/*type=7|/tspd/*type=11|/tspd/*type=12"),
        (ErrorPage, Text, "your support id is|the requested url was rejected"),
        (Present, Resource, "/tspd/"),
    ]},
    Provider { id: "radware", name: "Radware", token_lifetime_s: None, signs: &[
        (CertainWall, Header, "location: https://validate.perfdrive.com/"),
        (ErrorPage, Element, "link[href*=\"captcha.perfdrive.com/\"]|img[src*=\"captcha.perfdrive.com/\"]"),
        (BareWall, Title, "radware*captcha|shieldsquare captcha"),
        (Present, Script, "ssjsconnectorobj"),
    ]},
    Provider { id: "sucuri", name: "Sucuri", token_lifetime_s: None, signs: &[
        (Wall, Script, "sucuri_cloudproxy_js"),
        (ErrorPage, Text, "sucuri website firewall"),
        (ErrorPage, Header, "x-sucuri-block:"),
    ]},
    Provider { id: "siteground", name: "SiteGround", token_lifetime_s: None, signs: &[
        (CertainWall, Header, "sg-captcha: challenge"),
        (Wall, Resource, "/.well-known/sgcaptcha/|/.well-known/captcha/"),
        (BareWall, Script, "sgchallenge"),
    ]},
    Provider { id: "imunify360", name: "Imunify360", token_lifetime_s: None, signs: &[
        (BareWall, Element, "#wsidchk-form"),
        (BareWall, Script, "wsidchk"),
        (ErrorPage, Text, "imunify360"),
    ]},
    Provider { id: "qrator", name: "Qrator", token_lifetime_s: None, signs: &[
        (BareWall, Resource, "/__qrator/"),
    ]},
    Provider { id: "servicepipe", name: "Servicepipe", token_lifetime_s: None, signs: &[
        (BareWall, Script, "get_cookie_spsn"),
        (BareWall, Resource, "servicepipe.*/checkjs/"),
    ]},
    Provider { id: "facct", name: "F.A.C.C.T.", token_lifetime_s: None, signs: &[
        (Wall, Script, "gibonflowresponse"),
        (Present, Frame, "id.facct.ru/"),
    ]},
    Provider { id: "alibaba", name: "Alibaba Cloud", token_lifetime_s: None, signs: &[
        (Puzzle, Frame, "/_____tmd_____/punish"),
        (Wall, Element, "#baxia-punish"),
        (Wall, Json, "/_____tmd_____/punish"),
        (BareWall, Element, "meta[name^=aliyun_waf_]"),
        (BareWall, Script, "/_____tmd_____/punish|acw_sc__v2"),
    ]},
    Provider { id: "bunny", name: "Bunny Shield", token_lifetime_s: None, signs: &[
        (Wall, Resource, "/.bunny-shield/assets/*challenge"),
        (Present, Resource, "/.bunny-shield/bd/"),
    ]},
    Provider { id: "reblaze", name: "Reblaze", token_lifetime_s: None, signs: &[
        (BareWall, Script, "window.rbzns*winsocks("),
    ]},
    Provider { id: "safeline", name: "SafeLine", token_lifetime_s: None, signs: &[
        (Wall, Resource, "/.safeline/challenge/|.chaitin.cn/challenge/"),
        (ErrorPage, Element, "#slg-box"),
    ]},
    Provider { id: "azure", name: "Azure Front Door", token_lifetime_s: None, signs: &[
        (ErrorPage, Element, "div#errorref"),
    ]},
    Provider { id: "modsecurity", name: "ModSecurity", token_lifetime_s: None, signs: &[
        (ErrorPage, Text, "generated by mod_security"),
    ]},
    Provider { id: "cloudfront", name: "CloudFront", token_lifetime_s: None, signs: &[
        (ErrorPage, Text, "generated by cloudfront"),
    ]},
    Provider { id: "wordfence", name: "Wordfence", token_lifetime_s: None, signs: &[
        (ErrorPage, Text, "generated by wordfence"),
    ]},
    Provider { id: "yandex", name: "Yandex SmartCaptcha", token_lifetime_s: Some(300), signs: &[
        (Wall, Element, "form[action^=\"/checkcaptcha\"]|.CheckboxCaptcha|.AdvancedCaptcha"),
        (Wall, Json, "\"captcha-page\":"),
        (Widget, Frame, "captcha*yandex*/checkbox"),
        (Puzzle, Frame, "captcha*yandex*/advanced"),
        (Container, Element, ".smart-captcha"),
        (Token, Element, "input[name=smart-token]"),
        (Backing, Resource, "smartcaptcha.*/captcha.js"),
    ]},
    Provider { id: "arkose", name: "Arkose Labs", token_lifetime_s: None, signs: &[
        // Its field is filled before the puzzle is solved, so it is no token.
        (Puzzle, Frame, "arkoselabs.com/|funcaptcha.com/"),
        (Puzzle, Element, "iframe[data-e2e=enforcement-frame]|iframe#arkoseFrame"),
        (Container, Element, "#FunCaptcha|#funcaptcha|#arkose"),
        (Backing, Resource, "arkoselabs.com/|funcaptcha.com/"),
    ]},
    Provider { id: "geetest", name: "GeeTest", token_lifetime_s: None, signs: &[
        (Widget, Element, ".geetest_holder|.geetest_btn_click"),
        (Container, Element, ".geetest_captcha|#geetest_captcha|#geetest-captcha"),
        (Puzzle, Element, ".geetest_box|.geetest_window|.geetest_panel|.geetest_fullpage_click_box|.geetest_widget"),
        (Token, Element, "input[name=geetest_validate]"),
        (Solved, Element, ".geetest_lock_success|.geetest_radar_success"),
        (Backing, Resource, ".geetest.com/|/gt4.js"),
        (Backing, Script, "initgeetest"),
    ]},
    Provider { id: "turnstile", name: "Cloudflare Turnstile", token_lifetime_s: Some(300), signs: &[
        (Widget, Frame, "//challenges.cloudflare.com/"),
        (Container, Element, ".cf-turnstile|[data-sitekey^=\"0x4\"]|input[name=cf-turnstile-response]"),
        (Borrowed, Element, ".g-recaptcha"),
        (Token, Element, "input[name=cf-turnstile-response]|input[id^=cf-chl-widget]"),
        (Invisible, Element, "[data-appearance=interaction-only]|[data-appearance=execute]"),
        (Backing, Resource, "challenges.cloudflare.com/turnstile/"),
        (Backing, Script, "turnstile.render("),
    ]},
    Provider { id: "hcaptcha", name: "hCaptcha", token_lifetime_s: Some(120), signs: &[
        (Widget, Frame, "hcaptcha*frame=checkbox"),
        (Puzzle, Frame, "hcaptcha*frame=challenge"),
        (Container, Element, ".h-captcha|h-captcha"),
        (Borrowed, Element, ".g-recaptcha"),
        (Token, Element, "[name=h-captcha-response]|[name=g-recaptcha-response]"),
        (Invisible, Frame, "hcaptcha*frame=checkbox-invisible"),
        (Invisible, Element, "button.h-captcha|input.h-captcha|h-captcha[size=invisible]"),
        (Backing, Resource, "hcaptcha.com/1/api.js"),
    ]},
    Provider { id: "recaptcha", name: "reCAPTCHA", token_lifetime_s: Some(120), signs: &[
        (Widget, Frame, "/recaptcha/*/anchor"),
        (Puzzle, Frame, "/recaptcha/*/bframe"),
        (Container, Element, ".g-recaptcha|#recaptcha_image|script[src*=recaptcha][src*=\"/challenge\"]"),
        (Token, Element, "[name=g-recaptcha-response]|[name=recaptcha_response_field]"),
        (Invisible, Frame, "/recaptcha/*/anchor*size=invisible"),
        (Present, Element, ".grecaptcha-badge"),
        (Invisible, Element, ".grecaptcha-badge|button.g-recaptcha|input.g-recaptcha|a.g-recaptcha"),
        (Invisible, Resource, "/recaptcha/*render=6l"),
        (Backing, Resource, "/recaptcha/api|/recaptcha/enterprise.js|/recaptcha/releases/|recaptcha.net/challenge"),
        (Backing, Script, "grecaptcha.render("),
        (Present, Script, "/recaptcha/api.js?render=6l|/recaptcha/enterprise.js?render=6l"),
    ]},
    Provider { id: "tencent", name: "Tencent Captcha", token_lifetime_s: None, signs: &[
        (Puzzle, Element, "#tcaptcha_iframe|#tcaptcha_iframe_dy"),
        (Backing, Resource, "/tcaptcha.js"),
    ]},
    Provider { id: "yidun", name: "NetEase Yidun", token_lifetime_s: None, signs: &[
        (Widget, Element, ".yidun_intellisense|.yidun_control"),
        (Puzzle, Element, ".yidun_modal"),
        (Token, Element, "input[name=NECaptchaValidate]"),
        (Solved, Element, ".yidun--success|.yidun_intellisense--success"),
        (Backing, Resource, "cstaticdun.126.net/"),
        (Backing, Script, "initnecaptcha"),
    ]},
    Provider { id: "altcha", name: "ALTCHA", token_lifetime_s: None, signs: &[
        (Widget, Element, "altcha-widget"),
        (Token, Element, "input[name=altcha]|altcha-widget input[type=hidden]"),
    ]},
    Provider { id: "cap", name: "Cap", token_lifetime_s: None, signs: &[
        (Widget, Element, "cap-widget"),
        (Token, Element, "input[name=cap-token]|cap-widget input[type=hidden]"),
    ]},
    Provider { id: "friendly", name: "Friendly Captcha", token_lifetime_s: None, signs: &[
        (Widget, Element, ".frc-captcha|iframe.frc-i-widget"),
        (Widget, Frame, "frcapi.com/*/captcha/widget"),
        (Token, Element, "input.frc-captcha-solution|input[name=frc-captcha-solution]|input[name=frc-captcha-response]"),
    ]},
];

/// Home-made captchas, and the cues of the general rule.
#[rustfmt::skip]
pub static FALLBACKS: &[Provider] = &[
    Provider { id: PICTURE, name: "image captcha", token_lifetime_s: None, signs: &[
        (Picture, Element, "img[src*=captcha i]|img[id*=captcha i]|img[alt*=captcha i]"),
        (Picture, Element, "img[class*=captcha i]:not([class*=slid])|canvas[id*=captcha i]|svg[id*=captcha i]"),
        // svg-captcha writes its view box with commas, and adds no other attribute.
        (Picture, Element, "svg[viewBox^=\"0,0,\"][width]:not([class]):not([fill]):not([x]):not([version])"),
        (Token, Element, "input[type=text][name*=captcha i]|input[type=text][id*=captcha i]"),
        (Token, Element, "input:not([type])[name*=captcha i]|input:not([type])[id*=captcha i]"),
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
        (Cue(AsksForProof), Text, wording::ASKS_FOR_PROOF),
        (Cue(WallTitle), Title, wording::WALL_TITLES),
        (Cue(WallTitle), Title, wording::ASKS_FOR_PROOF),
        (Cue(Refuses), Text, wording::REFUSES),
        (Cue(Refuses), Text, wording::BANS),
        (Cue(BlamesAutomation), Text, wording::BLAMES_AUTOMATION),
        (Cue(BlamesAutomation), Text, wording::BANS),
        (Cue(Reference), Text, wording::REFERENCES),
        (Cue(NamesCaptcha), Json, "captcha|challenge_required"),
        (Cue(DemandsCaptcha), Json, ":\"captcha_required\"|\"captcha-required\"|:\"captcharequired\"|:\"captchaneeded\""),
        (Cue(CaptchaIsOff), Json, "captcha\":false|captcha\":null|captcha_required\":false|captcharequired\":false"),
        (Cue(WallAddress), Url, "captcha|challenge|verify|/sorry/|/blocked"),
        (Cue(WallMachinery), Element, "form[action*=captcha i]|form[id*=captcha i]|meta[http-equiv][content*=captcha i]"),
        (Cue(CaptchaBox), Element, "div[id*=captcha i]|div[class*=captcha i]|form[id*=challenge i]"),
        (Cue(CaptchaFrame), Element, "iframe[src*=captcha i]|iframe[id*=captcha i]"),
        (Cue(PuzzleControl), Element, "input[type=checkbox]|input[type=range]|[role=slider]|canvas"),
        (Cue(Button), Element, "button|input[type=submit]"),
        (Cue(SetsCookie), Script, "document.cookie=|document.cookie ="),
        (Cue(Reloads), Script, "location.reload("),
        (Cue(Redirects), Script, "location.href=|location.href =|location.replace(|location=|location =|.submit()"),
        (Cue(Computes), Script, "eval(|fromcharcode|crypto.subtle|decrypt(|navigator.webdriver|_0x|sha256(|sha1("),
        (Cue(Scripted), Script, "("),
        (Cue(Scripted), Resource, ".js|.mjs"),
        (Cue(Refreshes), Element, "meta[http-equiv=refresh i]"),
        (Cue(NoIndex), Element, "meta[name=robots i][content*=noindex i]"),
        (Cue(OwnContent), Element, "article|#root|#app|#__next|#__nuxt|app-root|link[rel=canonical]|meta[property=\"og:url\"]"),
    ]},
];
