//! Vendors of captcha widgets.

use super::sign::Meaning::*;
use super::sign::Place::*;
use super::sign::Provider;

#[rustfmt::skip]
pub static CAPTCHAS: &[Provider] = &[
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
        (Puzzle, Frame, "arkoselabs.com/|funcaptcha.com/"),
        (Puzzle, Element, "iframe[data-e2e=enforcement-frame]|iframe#arkoseFrame"),
        (Widget, Frame, "arkoselabs.com/|funcaptcha.com/"),
        (Widget, Element, "iframe[data-e2e=enforcement-frame]|iframe#arkoseFrame"),
        // Its own field, `fc-token`, is filled before the puzzle is solved. This one is the site's.
        (Token, Element, "input[name*=arkose i][name*=token i]"),
        (BareWall, Element, "#game-core-frame|#fc-iframe-wrap|#home_children_button"),
        (Container, Element, "#FunCaptcha|#funcaptcha|#arkose"),
        (Backing, Resource, "arkoselabs.com/|funcaptcha.com/"),
    ]},
    Provider { id: "geetest", name: "GeeTest", token_lifetime_s: None, signs: &[
        (Widget, Element, ".geetest_holder|.geetest_btn_click"),
        (Container, Element, ".geetest_captcha|#geetest_captcha|#geetest-captcha"),
        (Puzzle, Element, ".geetest_box|.geetest_window|.geetest_panel|.geetest_fullpage_click_box|.geetest_widget"),
        (Token, Element, "input[name=geetest_validate]"),
        (Solved, Element, ".geetest_lock_success|.geetest_radar_success"),
        (Invisible, Element, ".geetest_bind"),
        (Backing, Resource, ".geetest.com/|/gt4.js"),
        (Backing, Script, "initgeetest"),
    ]},
    Provider { id: "turnstile", name: "Cloudflare Turnstile", token_lifetime_s: Some(300), signs: &[
        (Widget, Frame, "//challenges.cloudflare.com/"),
        (Container, Element, ".cf-turnstile|[data-sitekey^=\"0x4\"]|input[name=cf-turnstile-response]"),
        (Container, Element, "input[id^=cf-chl-widget]"),
        (Borrowed, Element, ".g-recaptcha"),
        (Token, Element, "input[name=cf-turnstile-response]|input[id^=cf-chl-widget]"),
        (Invisible, Element, "[data-appearance=interaction-only]|[data-appearance=execute]"),
        (Backing, Resource, "challenges.cloudflare.com/turnstile/"),
        (Backing, Script, "turnstile.render("),
        (Wall, Script, "\"verifyendpoint\":\"https://*bing.com/challenge/verify"),
    ]},
    Provider { id: "hcaptcha", name: "hCaptcha", token_lifetime_s: Some(120), signs: &[
        (Widget, Frame, "hcaptcha*frame=checkbox"),
        (Puzzle, Frame, "hcaptcha*frame=challenge"),
        (BareWall, Element, ".challenge-interface|.task-grid[role=group]"),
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
        (Refusal, InPuzzle, ".rc-doscaptcha-header-text|.rc-doscaptcha-body-text"),
        (Refusal, Element, ".rc-doscaptcha-body"),
        (BareWall, Element, "#rc-imageselect|.fbc-imageselect-challenge"),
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
        (BareWall, Element, "#tcOperation|#tcaptcha_drag_thumb"),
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
