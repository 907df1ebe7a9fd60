//! Follows the open elements, and gathers the facts.

use html5gum::State;

use super::matcher::Matcher;
use super::tag::{Tag, push_up_to};
use crate::detect::facts::{CONTENT_TEXT, MAX_DEPTH, MAX_MARKS, MAX_SCRIPT};
use crate::detect::rules::{Meaning, Place, Sign};
use crate::detect::scan::{Haystack, contains};
use crate::detect::{Mark, ProbeFacts, Shown};

const MAX_TITLE: usize = 1024;
const MIN_PICTURE_WIDTH: u32 = 50;
/// An end tag closes no more than this many open elements.
const MAX_UNCLOSED: usize = 64;

/// What an element passes on to those inside it.
#[derive(Clone, Copy, Default)]
struct Scope {
    name: u32,
    number: u32,
    no_text: bool,
    hidden: bool,
    /// Its style puts it on top of the page.
    raised: bool,
    in_svg: bool,
    in_noscript: bool,
    in_template: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Text,
    Title,
    Script { code_limit: usize },
    Nothing,
}

pub struct Page<'a> {
    signs: &'a [Sign<'a>],
    matcher: Matcher<'a>,
    facts: ProbeFacts,
    open: Vec<Scope>,
    elements: u32,
    /// As in a browser, a form lasts until its end tag, whatever closes around it.
    in_form: bool,
    reading: Reading,
    title: Vec<u8>,
    text: Vec<u8>,
    /// All inline scripts, to search for the vendors that they name. Each ends with a zero byte, here and below.
    scripts: Vec<u8>,
    /// The start of each script that runs, to search for a wall's machinery.
    code: Vec<u8>,
    addresses: Vec<u8>,
}

fn name_hash(name: &[u8]) -> u32 {
    name.iter().fold(0, |sum, &byte| sum.wrapping_mul(31).wrapping_add(byte.into()))
}

fn lower_case(mut bytes: Vec<u8>) -> String {
    bytes.make_ascii_lowercase();
    // A limit may have cut a character in two.
    String::from_utf8(bytes).unwrap_or_else(|cut| String::from_utf8_lossy(cut.as_bytes()).into())
}

impl<'a> Page<'a> {
    pub fn new(signs: &'a [Sign<'a>]) -> Self {
        Self {
            signs,
            matcher: Matcher::new(signs),
            facts: ProbeFacts::default(),
            open: Vec::new(),
            elements: 0,
            in_form: false,
            reading: Reading::Text,
            title: Vec::new(),
            text: Vec::new(),
            scripts: Vec::new(),
            code: Vec::new(),
            addresses: Vec::new(),
        }
    }

    fn is_short(&self) -> bool {
        self.facts.text_length < CONTENT_TEXT
    }

    /// Says how the element's content is to be tokenised, if not as markup.
    pub fn open(&mut self, tag: &Tag) -> Option<State> {
        let name = tag.name.as_slice();
        let closes_its_like = matches!(name, b"p" | b"li" | b"td" | b"tr" | b"dd" | b"dt" | b"option" | b"a");
        if closes_its_like {
            self.open.pop_if(|parent| parent.name == name_hash(name));
        }
        self.elements += 1;
        self.in_form |= name == b"form";
        let scope = enter(self.open.last().copied().unwrap_or_default(), tag, self.elements);
        // What a visitor without scripts is sent to, or made to load, is not what the page does.
        let is_fallback = scope.in_noscript && name != b"img";
        if !scope.in_template && !is_fallback {
            self.inspect(tag, scope);
        }
        self.text(b" ");

        let is_empty = tag.self_closing && scope.in_svg || is_void(name);
        if is_empty {
            return None;
        }
        if self.open.len() < MAX_DEPTH {
            self.open.push(scope);
        } else {
            self.facts.incomplete = true;
        }
        let (reading, state) = match name {
            b"title" if !scope.in_svg && self.title.is_empty() => (Reading::Title, State::RcData),
            b"script" => {
                // Data may hold an article about walls.
                let is_data = tag.is_one_of("type", &["application/json", "application/ld+json"]);
                (
                    Reading::Script { code_limit: self.code.len() + if is_data { 0 } else { MAX_SCRIPT } },
                    State::ScriptData,
                )
            }
            b"title" | b"textarea" => (Reading::Nothing, State::RcData),
            b"style" | b"iframe" | b"noframes" | b"noembed" | b"xmp" => (Reading::Nothing, State::RawText),
            _ => return None,
        };
        self.reading = reading;
        Some(state)
    }

    pub fn close(&mut self, name: &[u8]) {
        if matches!(self.reading, Reading::Script { .. }) {
            self.scripts.push(0);
            self.code.push(0);
        }
        self.reading = Reading::Text;
        self.in_form &= name != b"form";
        let name = name_hash(name);
        if let Some(above) = self.open.iter().rev().take(MAX_UNCLOSED).position(|scope| scope.name == name) {
            self.open.truncate(self.open.len() - above - 1);
        }
    }

    pub fn text(&mut self, text: &[u8]) {
        match self.reading {
            Reading::Script { code_limit } => {
                self.scripts.extend_from_slice(text);
                if self.is_short() {
                    push_up_to(&mut self.code, code_limit, text);
                }
            }
            Reading::Title => push_up_to(&mut self.title, MAX_TITLE, text),
            Reading::Text if self.is_short() => {
                let scope = self.open.last().copied().unwrap_or_default();
                if !scope.no_text {
                    self.push_text(text, !scope.in_noscript);
                }
            }
            _ => {}
        }
    }

    /// What a page says to visitors without scripts is searched for wording, but is not on show.
    fn push_text(&mut self, text: &[u8], is_shown: bool) {
        for &byte in text {
            let is_space = byte.is_ascii_whitespace();
            if !(is_space && self.text.last().is_none_or(|&last| last == b' ')) && self.is_short() {
                self.text.push(if is_space { b' ' } else { byte });
                self.facts.text_length += u32::from(is_shown && byte & 0xc0 != 0x80);
            }
        }
    }

    fn inspect(&mut self, tag: &Tag, scope: Scope) {
        let mut matched = Vec::new();
        let is_token = self.matcher.find(tag, self.is_short(), &mut matched);
        let address = match tag.name.as_slice() {
            b"script" => tag.get("src").inspect(|_| self.facts.script_files += 1),
            b"form" => tag.get("action"),
            b"meta" => tag.get("content").filter(|_| tag.is_one_of("http-equiv", &["refresh"])),
            b"iframe" => {
                let address = lower_case(tag.get("src").unwrap_or_default().into());
                let found = |sign: &&Sign| sign.place == Place::Frame && contains(&address, sign.pattern);
                matched.extend(self.signs.iter().filter(found).map(|sign| sign.pattern.into()));
                None
            }
            b"a" => {
                self.facts.links += u32::from(!scope.no_text);
                None
            }
            b"input" | b"textarea" | b"select" => {
                self.facts.fields += u32::from(!scope.hidden && !is_token && is_filled_in(tag));
                None
            }
            _ => None,
        };
        if let Some(address) = address {
            self.addresses.extend_from_slice(address);
            self.addresses.push(0);
        }
        let has_room = self.facts.marks.len() < MAX_MARKS;
        self.facts.incomplete |= !matched.is_empty() && !has_room;
        if !matched.is_empty() && has_room {
            let shown = match scope {
                Scope { hidden: true, .. } => Shown::Hidden,
                _ if is_icon(tag) => Shown::Hidden,
                Scope { raised: true, .. } if !self.in_form => Shown::InView,
                _ => Shown::Unknown,
            };
            let path = self.open.iter().chain([&scope]).map(|scope| scope.number).collect();
            self.facts.marks.push(Mark { matched, path, shown, in_form: self.in_form, ..Mark::default() });
        }
    }

    pub fn finish(self) -> ProbeFacts {
        let is_script = |sign: &Sign| sign.place == Place::Script;
        let code = if self.is_short() { self.code } else { Vec::new() };
        let mut scripts = patterns_in(code, self.signs, &is_script);
        scripts
            .extend(patterns_in(self.scripts, self.signs, &|sign| is_script(sign) && sign.meaning == Meaning::Present));
        ProbeFacts {
            resources: patterns_in(self.addresses, self.signs, &|sign| sign.place == Place::Resource),
            scripts,
            title: String::from_utf8_lossy(&self.title).into(),
            text: String::from_utf8_lossy(&self.text).into(),
            ..self.facts
        }
    }
}

/// The patterns that are found whole in one of the zero-terminated texts.
fn patterns_in(texts: Vec<u8>, signs: &[Sign], wanted: &dyn Fn(&Sign) -> bool) -> Vec<String> {
    let texts = lower_case(texts);
    let all = Haystack::new(&texts);
    let found = |pattern| all.contains(pattern) && texts.split('\0').any(|text| contains(text, pattern));
    signs.iter().filter(|sign| wanted(sign) && found(sign.pattern)).map(|sign| sign.pattern.into()).collect()
}

fn enter(parent: Scope, tag: &Tag, number: u32) -> Scope {
    let mut scope = Scope { name: name_hash(&tag.name), number, ..parent };
    let mut hides = false;
    for (name, value) in tag.attributes() {
        match name {
            b"hidden" => hides = true,
            b"style" => {
                let style: Vec<u8> = value.iter().filter(|byte| **byte > b' ').map(u8::to_ascii_lowercase).collect();
                for rule in style.split(|&byte| byte == b';') {
                    match rule.strip_suffix(b"!important").unwrap_or(rule) {
                        b"display:none" | b"visibility:hidden" => hides = true,
                        b"position:fixed" | b"visibility:visible" => scope.raised = true,
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    scope.hidden |= hides;
    scope.no_text |= hides;
    match tag.name.as_slice() {
        // Sites hide the whole page until their scripts have run.
        b"html" | b"body" => (scope.hidden, scope.no_text) = (false, false),
        // A form that is hidden as a whole is a dialog or a tab, and its captcha is there when it opens.
        b"form" => scope.hidden = scope.in_noscript,
        b"svg" => (scope.in_svg, scope.no_text) = (true, true),
        b"select" => scope.no_text = true,
        b"noscript" => (scope.hidden, scope.in_noscript) = (true, true),
        b"template" if tag.get("shadowrootmode").is_none() => (scope.in_template, scope.no_text) = (true, true),
        _ => {}
    }
    scope
}

/// The icon beside a picture captcha is often named like it.
fn is_icon(tag: &Tag) -> bool {
    let width = || str::from_utf8(tag.get("width")?).ok()?.trim_end_matches("px").parse::<u32>().ok();
    matches!(tag.name.as_slice(), b"img" | b"svg" | b"canvas") && width().is_some_and(|width| width < MIN_PICTURE_WIDTH)
}

fn is_void(name: &[u8]) -> bool {
    matches!(
        name,
        b"area"
            | b"base"
            | b"br"
            | b"col"
            | b"embed"
            | b"hr"
            | b"img"
            | b"input"
            | b"link"
            | b"meta"
            | b"param"
            | b"source"
            | b"track"
            | b"wbr"
    )
}

/// Buttons, tick boxes and a site's search box are on walls too.
fn is_filled_in(tag: &Tag) -> bool {
    !tag.is_one_of("type", &["hidden", "submit", "button", "image", "reset", "checkbox", "radio", "range", "search"])
        && !tag.is_one_of("name", &["q", "s", "search", "query"])
}
