//! Follows the open elements, and gathers the facts.

use html5gum::State;

use super::layer::Layer;
use super::matcher::{Matcher, Role};
use super::outline::Outline;
use super::prompts;
use super::scope::{Scope, is_block, is_filled_in, is_icon, is_void, name_hash};
use super::tag::{Tag, push_up_to};
use crate::detect::facts::{Mark, ProbeFacts, Shown};
use crate::detect::limits::{CONTENT_TEXT, MAX_DEPTH, MAX_MARKS, MAX_SCRIPT};
use crate::detect::table::scan::{Haystack, has_parts, shortlist};
use crate::detect::table::sign::{Meaning, Place, Sign};

const MAX_TITLE: usize = 1024;
/// Of a header, navigation and footer. More than this is menus, which a style sheet hides.
const MAX_LANDMARK_TEXT: u32 = 2000;
/// An end tag closes no more than this many open elements.
const MAX_UNCLOSED: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Text,
    Title,
    Script { limit: usize, code_limit: usize },
    Nothing,
}

pub struct Page<'a> {
    signs: &'a [Sign<'a>],
    matcher: Matcher<'a>,
    facts: ProbeFacts,
    open: Vec<Scope>,
    elements: u32,
    /// The number of the open form. As in a browser, it lasts until its end tag, whatever closes around it.
    form: Option<u32>,
    outline: Outline,
    /// The last layer that was opened, until an element outside it starts.
    layer: Option<Layer>,
    reading: Reading,
    title: Vec<u8>,
    text: Vec<u8>,
    /// The start of every inline script, to search for the vendors that they name. Each ends with a zero byte, here and below.
    scripts: Vec<u8>,
    /// The start of each script that runs, to search for a wall's machinery.
    code: Vec<u8>,
    addresses: Vec<u8>,
}

/// As `make_ascii_lowercase`, but eight bytes at a time, since scripts are a large part of most pages.
fn lower_case(mut bytes: Vec<u8>) -> Vec<u8> {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    let (eights, rest) = bytes.as_chunks_mut();
    for eight in eights {
        let word = u64::from_le_bytes(*eight);
        let ascii = word & each(0x7f);
        let capitals = (ascii + each(0x80 - b'A')) & !(ascii + each(0x7f - b'Z')) & !word & each(0x80);
        *eight = (word | capitals >> 2).to_le_bytes();
    }
    rest.make_ascii_lowercase();
    bytes
}

impl<'a> Page<'a> {
    pub fn new(signs: &'a [Sign<'a>]) -> Self {
        Self {
            signs,
            matcher: Matcher::new(signs),
            facts: ProbeFacts::default(),
            open: Vec::new(),
            elements: 0,
            form: None,
            outline: Outline::default(),
            layer: None,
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

    fn scope(&self) -> Scope {
        self.open.last().copied().unwrap_or_default()
    }

    fn end_layer(&mut self) {
        if let Some(layer) = self.layer.take() {
            layer.end(&mut self.facts);
        }
    }

    /// Says how the element's content is to be tokenised, if not as markup.
    pub fn open(&mut self, tag: &Tag) -> Option<State> {
        let name = tag.name.as_slice();
        let closes_its_like = matches!(name, b"li" | b"td" | b"tr" | b"dd" | b"dt" | b"option" | b"a");
        if is_block(name) {
            self.open.pop_if(|parent| parent.name == name_hash(b"p"));
        } else if closes_its_like {
            self.open.pop_if(|parent| parent.name == name_hash(name));
        }
        self.elements += 1;
        self.form = self.form.or((name == b"form").then_some(self.elements));
        let parent = self.scope();
        let mut scope = parent.enter(tag, self.elements);
        if !parent.in_layer {
            self.end_layer();
            if scope.in_layer {
                self.layer = Some(Layer::new(self.facts.marks.len()));
            }
        }
        // What a visitor without scripts is sent to, or made to load, is not what the page does.
        let is_fallback = scope.in_noscript && name != b"img";
        if !scope.in_template && !is_fallback {
            let role = self.inspect(tag, scope);
            scope.node = self.outline.open(tag, scope, parent.node, role, self.form);
        }
        if self.reading == Reading::Text {
            self.visible_text(b" ");
        }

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
                let code_limit = self.code.len() + if is_data { 0 } else { MAX_SCRIPT };
                (Reading::Script { limit: self.scripts.len() + MAX_SCRIPT, code_limit }, State::ScriptData)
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
        self.form = self.form.filter(|_| name != b"form");
        let name = name_hash(name);
        if let Some(above) = self.open.iter().rev().take(MAX_UNCLOSED).position(|scope| scope.name == name) {
            self.open.truncate(self.open.len() - above - 1);
        }
    }

    pub fn text(&mut self, text: &[u8]) {
        match self.reading {
            Reading::Script { limit, code_limit } => {
                push_up_to(&mut self.scripts, limit, text);
                if self.is_short() {
                    push_up_to(&mut self.code, code_limit, text);
                }
            }
            Reading::Title => push_up_to(&mut self.title, MAX_TITLE, text),
            Reading::Text => {
                let scope = self.scope();
                if !(scope.hidden || scope.in_svg || scope.in_template || scope.name == name_hash(b"option")) {
                    self.outline.text(text, scope.node);
                }
                self.visible_text(text);
            }
            Reading::Nothing => {}
        }
    }

    fn visible_text(&mut self, text: &[u8]) {
        let scope = self.scope();
        if scope.no_text || !self.is_short() && self.layer.is_none() {
            return;
        }
        if let Some(layer) = self.layer.as_mut().filter(|_| scope.in_layer && !scope.in_noscript) {
            layer.add_text(text);
        }
        if scope.in_landmark && self.facts.landmarks.text_length >= MAX_LANDMARK_TEXT {
            return;
        }
        let before = self.facts.text_length;
        self.push_text(text, !scope.in_noscript);
        if scope.in_landmark {
            self.facts.landmarks.text_length += self.facts.text_length - before;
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

    fn inspect(&mut self, tag: &Tag, scope: Scope) -> Role {
        let mut matched = Vec::new();
        let in_form = self.form.is_some();
        let role = self.matcher.find(tag, self.is_short(), scope.in_layer, in_form, &mut matched);
        let address = match tag.name.as_slice() {
            b"script" => tag.get("src").inspect(|_| self.facts.script_files += 1),
            b"form" => tag.get("action"),
            b"meta" => tag.get("content").filter(|_| tag.is_one_of("http-equiv", &["refresh"])),
            b"iframe" => {
                let address = lower_case(tag.get("src").unwrap_or_default().into());
                let found = |sign: &&Sign| sign.place == Place::Frame && has_parts(&address, sign.pattern.as_bytes());
                matched.extend(self.signs.iter().filter(found).map(|sign| sign.pattern.into()));
                None
            }
            b"a" => {
                self.facts.links += u32::from(!scope.no_text);
                self.facts.landmarks.links += u32::from(!scope.no_text && scope.in_landmark);
                None
            }
            b"input" | b"textarea" | b"select"
                if !scope.hidden && !role.is_token && !role.is_search_box && is_filled_in(tag) =>
            {
                self.facts.fields += 1;
                self.facts.landmarks.fields += u32::from(scope.in_landmark);
                if let Some(layer) = self.layer.as_mut() {
                    layer.add_field();
                }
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
                Scope { raised: true, .. } if !in_form => Shown::InView,
                _ => Shown::Unknown,
            };
            let path = self.open.iter().chain([&scope]).map(|scope| scope.number).collect();
            self.facts.marks.push(Mark { matched, path, shown, in_form, form: self.form, ..Mark::default() });
        }
        role
    }

    pub fn finish(mut self) -> ProbeFacts {
        self.end_layer();
        prompts::add(std::mem::take(&mut self.outline), self.is_short(), &mut self.facts.marks);
        let is_script = |sign: &Sign| sign.place == Place::Script;
        let code = if self.is_short() { self.code } else { Vec::new() };
        let mut scripts = patterns_in(code, self.signs, &is_script);
        let names_vendor = |sign: &Sign| is_script(sign) && sign.meaning == Meaning::Present;
        let likely =
            shortlist(&self.scripts, self.signs.iter().filter(|sign| names_vendor(sign)).map(|sign| sign.pattern));
        if !likely.is_empty() {
            let is_likely = |sign: &Sign| names_vendor(sign) && likely.contains(&sign.pattern);
            scripts.extend(patterns_in(self.scripts, self.signs, &is_likely));
        }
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
    // Only a star can reach from one text into the next.
    let is_whole = |pattern: &str| {
        !pattern.contains('*') || texts.split(|&byte| byte == 0).any(|text| has_parts(text, pattern.as_bytes()))
    };
    let found = |pattern| all.contains(pattern) && is_whole(pattern);
    signs.iter().filter(|sign| wanted(sign) && found(sign.pattern)).map(|sign| sign.pattern.into()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_byte_is_lowered_as_the_standard_library_lowers_it() {
        for start in 0..=u8::MAX {
            let bytes: Vec<u8> = (start..=u8::MAX).collect();
            assert_eq!(super::lower_case(bytes.clone()), bytes.to_ascii_lowercase());
        }
    }
}
