//! Vendors of walls, refusals and waiting rooms.

use super::sign::Cue::InQueue;
use super::sign::Meaning::*;
use super::sign::Place::*;
use super::sign::Provider;

#[rustfmt::skip]
pub static FIREWALLS: &[Provider] = &[
    Provider { id: "cloudflare", name: "Cloudflare", token_lifetime_s: None, signs: &[
        (CertainWall, Header, "cf-mitigated: challenge"),
        (Wall, Script, "_cf_chl_opt"),
        (Wall, Resource, "/cdn-cgi/challenge-platform/*/orchestrate/|/cdn-cgi/l/chk_|__cf_chl_*tk"),
        (Wall, Element, ".cf-browser-verification|#cf-challenge-running|#challenge-running|.cf-captcha-container"),
        (BareWall, Element, "#challenge-error-text|input[name=jschl_vc]|input[name=cf_captcha_kind]"),
        (ErrorPage, Element, "#cf-error-details|.cf-error-code|.cf-error-title"),
        (ErrorPage, Text, "cloudflare ray id|error code: 1020"),
        (Wall, Text, "waiting room powered by cloudflare"),
        (Cue(InQueue), Text, "waiting room powered by cloudflare"),
        (Present, Resource, "/cdn-cgi/challenge-platform/|/cdn-cgi/bm/cv/"),
        (Present, Script, "__cf$cv$params"),
    ]},
    Provider { id: "datadome", name: "DataDome", token_lifetime_s: None, signs: &[
        (Refusal, Frame, "captcha-delivery.com/*&t=bv|captcha-delivery.com/captcha/?t=bv"),
        (Refusal, Script, "dd=*'t':'bv'|dd=*\"t\":\"bv\"|dd =*'t': 'bv'"),
        (Puzzle, Frame, "captcha-delivery.com/captcha|captcha-delivery.com/interstitial"),
        (Wall, Resource, "captcha-delivery.com/c.js|captcha-delivery.com/i.js"),
        (Refusal, Element, "body[data-dd-response-page=hard-block]"),
        (Wall, Element, "body[data-dd-response-page]|#ddv1-captcha-container|.captcha__human"),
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
        (BareWall, Resource, "/_sec/cp_challenge/ak-|/_sec/cp_challenge/sec-cpt-int|bm-verify="),
        (ErrorPage, Text, "errors.edgesuite.net|reference #"),
        (ErrorPage, Header, "server: akamaighost"),
        (Present, Resource, "/akam/1|/_sec/cp_challenge/"),
        (Present, Element, "img[src*=\"/akam/1\"]"),
        (Present, Script, "bazadebezolkohpepadr"),
    ]},
    Provider { id: "imperva", name: "Imperva", token_lifetime_s: None, signs: &[
        (Refusal, Frame, "/_incapsula_resource*&edet=15|/_incapsula_resource*&edet=16|/_incapsula_resource*&edet=17"),
        (Puzzle, Frame, "/_incapsula_resource*udnsai="),
        (Wall, Resource, "/_incapsula_resource*swjiylwa=*,|/distil_r_captcha"),
        (Wall, Script, "reeseskipexpirationcheck"),
        (Wall, Element, "form#distilCaptchaForm"),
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
        (Wall, Element, "#baxia-punish|punish-component"),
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
        (Wall, Resource, "/.azwaf/"),
    ]},
    Provider { id: "modsecurity", name: "ModSecurity", token_lifetime_s: None, signs: &[
        (ErrorPage, Text, "generated by mod_security"),
    ]},
    Provider { id: "cloudfront", name: "CloudFront", token_lifetime_s: None, signs: &[
        (ErrorPage, Text, "generated by cloudfront"),
        (ErrorPage, Header, "server: cloudfront"),
    ]},
    Provider { id: "wordfence", name: "Wordfence", token_lifetime_s: None, signs: &[
        (ErrorPage, Text, "generated by wordfence"),
    ]},
    Provider { id: "queue-it", name: "Queue-it", token_lifetime_s: None, signs: &[
        (Wall, Element, QUEUE_IT_PAGE),
        (Cue(InQueue), Element, QUEUE_IT_PAGE),
        (Present, Resource, ".queue-it.net/"),
    ]},
];

const QUEUE_IT_PAGE: &str = "#MainPart_lbUsersInLineAheadOfYou|#MainPart_lbQueueNumber|#MainPart_divProgressbar";
