//! Pages of no known vendor.

use super::{article, assert_kind, detect, in_form, respond};
use crate::detect::DetectionKind::{Blocked, Challenge, None, Passive, Widget};

const BOX: &str = "<div class=g-recaptcha data-sitekey=k></div>";

#[test]
fn a_lone_captcha_is_a_wall_in_languages_that_have_no_phrases() {
    for sentence in [
        "Ili kuendelea kwenye tovuti hii, tafadhali kamilisha hatua iliyo hapa chini.",
        "გასაგრძელებლად შეასრულეთ ქვემოთ მოცემული ნაბიჯი.",
        "தொடர, கீழே உள்ள படியை முடிக்கவும்.",
    ] {
        let found = detect(&format!("<p>{sentence}</p><form>{BOX}</form>"));
        assert_eq!((found.kind, found.provider.as_deref()), (Challenge, Some("recaptcha")), "{sentence}");
    }
}

#[test]
fn walls_are_found_by_what_they_do() {
    assert_kind(
        Challenge,
        &[
            "<script>document.cookie='ok=1; path=/';location.reload()</script>",
            "<script src=/aes.js></script><script>document.cookie='t='+aes.decrypt(a,b);location.href='/?i=1'</script>",
            "<script>eval(String.fromCharCode(100,111))</script>",
            "<form action=/captcha/check><button>Weiter</button></form>",
            "<iframe src=//guard.test/captcha/ width=100%></iframe>",
            "<noscript>We need to see that you are not a robot.</noscript><script src=/check.js></script>",
            "<title>One moment</title><script>setTimeout(()=>location.reload(),5000)</script>",
            "<title>Captcha</title><div id=captcha-box></div><script src=/puzzle.js></script>",
            "<h1>Bitte bestätigen Sie, dass Sie kein Roboter sind</h1><script src=/check.js></script>",
            "<h1>ПОДТВЕРДИТЕ, ЧТО ВЫ НЕ РОБОТ</h1><form><img src=/captcha/1.png><input name=answer></form>",
            "<title>安全验证</title><script src=/slide.js></script>",
            "<form id=challenge-form><p>Please complete the challenge below<input type=checkbox></form>",
            "<form id=challenge-form><p>Show that this search was made by a human<input type=checkbox></form>",
            "<h1>Your browser made us think you were a bot</h1><script src=/check.js></script>",
            "<nav><input name=q></nav><h1>Are you&nbsp;human?</h1><div class=cf-turnstile data-sitekey=k></div>",
        ],
    );
}

#[test]
fn the_status_tips_a_page_that_says_nothing() {
    let page = format!("<form>{BOX}</form>");
    assert_eq!([detect(&page).kind, respond(403, "", &page).kind], [Widget, Challenge]);
    for page in ["<p>Subiri<script>setTimeout(()=>location.reload(),900)</script>", "<p>Telezesha<input type=range>"] {
        assert_eq!([detect(page).kind, respond(403, "", page).kind], [None, Challenge], "{page}");
    }
}

#[test]
fn refusals_name_the_visitor_or_the_incident() {
    assert_kind(
        Blocked,
        &[
            "<h1>Sorry, you have been blocked</h1>",
            "<h1>Access denied</h1><p>Incident ID: 42",
            "<h2>Web Page Blocked</h2><p>Client IP: 192.0.2.1",
            "<h1>Accès refusé</h1><p>Nous avons détecté une activité inhabituelle.",
            "<h1>Access denied</h1><p>If you are not a bot, write to us with this reference number.<script src=/a.js></script>",
        ],
    );
    assert_eq!(respond(429, "", "<h1>Too many requests</h1>").kind, Blocked);
}

#[test]
fn small_pages_and_app_shells_are_left_alone() {
    assert_kind(
        None,
        &[
            "",
            "<div id=root></div><noscript>Enable JavaScript to run this app.</noscript><script src=/main.js></script>",
            "<meta name=robots content=noindex><title>Loading</title><div id=app></div><script>document.cookie='v=2';location.reload()</script>",
            "<script>document.cookie='lang=en';location.href='/en/'</script>",
            "<meta http-equiv=refresh content='0;url=/home'><a href=/home>Redirecting</a>",
            "<title>Just a moment</title><p>We are preparing your download.",
            "<title>Security check</title><form action=/challenge/otp><p>Enter the code that we sent<input name=code></form>",
            "<h1>Access denied</h1><p>Sign in to see this page.<form><input name=user><input type=password></form>",
            "<h1>Access denied</h1><p>Ask the owner to share this document.",
            "<title>My IP</title><p>Your IP address is 192.0.2.1",
            "<title>Press and hold</title><link rel=canonical href=/tips><p>Press and hold the power button.<script src=/a.js></script>",
        ],
    );
    for (status, page) in [
        (403, "<title>403 Forbidden</title><h1>403 Forbidden</h1><hr>nginx"),
        (404, "<meta name=robots content=noindex><h1>Not found</h1>Request ID: 7"),
        (503, "<meta http-equiv=refresh content=30><meta name=robots content=noindex><h1>Down for maintenance</h1>"),
    ] {
        assert_eq!(respond(status, "", page).kind, None, "{page}");
    }
}

#[test]
fn writing_about_captchas_is_left_alone() {
    let talk = "<p>Sites ask you to verify you are human, or say that you have been blocked for unusual traffic, and give a Ray ID. \
                The page loads <code>window._cf_chl_opt</code> and <code>&lt;div class=g-recaptcha&gt;</code>.</p>\
                <img src=/captcha-example.png alt=captcha>";
    let data = "<script type=application/json>{\"body\":\"window._cf_chl_opt\"}</script><!-- <div id=px-captcha> -->";
    assert_kind(
        None,
        &[
            &article(talk),
            &format!(
                "<title>Are you a robot? How a captcha works</title><article>{}</article>{data}<script src=/a.js></script>",
                talk.repeat(3)
            ),
            "<title>How a captcha works</title><p>A site asks you to prove that you are not a robot.",
            "<title>What is a DDoS attack?</title><p>Sites note your IP, and ask you to verify you are human.",
            &format!(
                "<h1>Crawling</h1>{}",
                "<p>Bot detection may answer a crawler with an Access Denied page.".repeat(8)
            ),
            "<title>Notes</title><h1 id=captcha>Captchas</h1><p>They ask: are you human? I find them tiresome.",
        ],
    );
}

#[test]
fn an_invisible_check_on_a_bare_page_is_passive() {
    let badge =
        "<div class=grecaptcha-badge><iframe src='//google.com/recaptcha/api2/anchor?size=invisible'></iframe></div>";
    let page = format!("<title>Captcha demo</title>{badge}<script src=//google.com/recaptcha/api.js></script>");
    assert_kind(Passive, &[badge, &page]);
}

#[test]
fn a_captcha_with_a_form_or_content_around_it_is_a_widget() {
    assert_kind(
        Widget,
        &[
            &in_form(&format!("<p>Please confirm that you are not a robot</p>{BOX}")),
            &article(&format!("<form>{BOX}</form>")),
            &format!(
                "<p>Cast your vote for this year's best garden, and see how others have voted.<form>{BOX}<button>Vote</button>"
            ),
            &article(&format!("<div style='display: none'>{}</div>", in_form(BOX))),
            &format!(
                "<article><h1>Rivers</h1><p>A river runs from the hills to the sea, and is wider as it goes.</article>{BOX}"
            ),
        ],
    );
}

#[test]
fn a_check_is_known_by_single_words_and_by_loading_the_page_again() {
    let with_reload = |words: &str| format!("{words}<script>run(() => location.reload())</script>");
    for words in [
        "<title>Verification</title><p>This takes a few seconds.",
        "<p>Tarayıcınız kontrol ediliyor.",
        "<p>We controleren je browser voordat je verder gaat.",
        "<p>ブラウザを確認しています。",
        "<p>Đang xác minh trình duyệt của bạn",
    ] {
        assert_kind(Challenge, &[&with_reload(words)]);
        assert_kind(None, &[words]);
    }
    for words in [
        "<title>Verifying</title><p>Verifying your email address",
        "<p>Verifying your payment. Do not close your browser.",
        "<p>Please check your connection and your browser.",
        "<p>Please wait while the app wakes up.",
        "<p>检测到您的浏览器版本过低，请升级。",
    ] {
        assert_kind(None, &[&with_reload(words)]);
    }
}

#[test]
fn a_refusal_in_new_words_needs_a_cause_and_something_refused() {
    assert_kind(
        Blocked,
        &[
            "<p>Your request looks automated, so we could not complete it.",
            "<p>Sua solicitação foi bloqueada por motivos de segurança.",
            "<p>Bots are not welcome on this site.",
            "<p>You are making requests too quickly.",
        ],
    );
    assert_kind(
        None,
        &[
            "<p>Robots are not allowed in the pool.",
            "<p>Your browser blocked a pop-up from this site for security reasons.",
            "<p>Your request was rejected, because the room is taken.",
            "<p>For security reasons your session has ended and the request was rejected.",
            "<title>Firewall metrics</title><p>Allowed 0, blocked 0, security rules 12",
        ],
    );
}

#[test]
fn a_script_that_sets_a_cookie_on_another_errand_is_no_check() {
    assert_kind(
        None,
        &[
            "<p>Please verify your age<script>function yes(){document.cookie='a=1';location.reload()}</script>",
            "<title>Browser check</title><p>Checking compatibility<script>document.cookie='c=1';location.href='/a'</script>",
            "<meta name=robots content=noindex><script>document.cookie='from=/a';location.replace('/sso')</script>",
        ],
    );
}

#[test]
fn a_page_that_says_the_check_is_over_is_no_wall() {
    assert_kind(None, &["<p>Verification complete: you are human.<script src=/a.js></script>"]);
}
