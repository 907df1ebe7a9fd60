//! Finds the selectors that a tag matches, without trying each in turn.

use super::tag::Tag;
use crate::detect::limits::MAX_ALIKE;
use crate::detect::table::prompts::{HANDLES, SEARCH_BOXES};
use crate::detect::table::selector::{Operator, Selector};
use crate::detect::table::sign::{Meaning, Place, Sign};

const BUCKETS: usize = 1024;
const MAX_CLASSES: usize = 128;

struct Entry<'a> {
    /// None for a selector of handles.
    sign: Option<Sign<'a>>,
    selector: Selector<'a>,
    /// The `pairs` that it needs in a tag's id and classes.
    pairs: u64,
    /// How many more elements it may mark, if it matters only on a short page.
    allowance: Option<usize>,
    /// The next entry in the same bucket.
    next: Option<u32>,
}

/// Each selector is filed under one word that a matching tag must have: an id, a class, or a tag or attribute name.
pub struct Matcher<'a> {
    entries: Vec<Entry<'a>>,
    buckets: Vec<Option<u32>>,
    search_boxes: Vec<Selector<'a>>,
}

/// What the table makes of an element.
#[derive(Clone, Copy, Default)]
pub struct Role {
    pub is_token: bool,
    /// A frame or a vendor's widget, which is no part of any field's prompt.
    pub is_vendors: bool,
    pub is_search_box: bool,
    pub is_handle: bool,
}

fn bucket(word: &[u8]) -> usize {
    let letter = |byte: Option<&u8>| usize::from(byte.map_or(0, |byte| byte | 0x20));
    (word.len() * 131 + letter(word.first()) * 37 + letter(word.get(word.len() / 2)) * 11 + letter(word.last()))
        % BUCKETS
}

/// A bit for each two neighbouring bytes, in any letter case. A text has all the bits of each of its parts.
fn pairs(text: &[u8]) -> u64 {
    let (mut bits, mut last) = (0, None);
    for &byte in text {
        let letter = u32::from(byte | 0x20);
        if let Some(last) = last.replace(letter) {
            bits |= 1 << ((last * 11 + letter) % 64);
        }
    }
    bits
}

fn key<'a>(selector: &Selector<'a>) -> &'a str {
    let mut tests = selector.tests.iter().filter(|test| !test.negated);
    let word = tests.clone().find(|test| {
        matches!((test.attribute, test.operator), ("id", Operator::Equals) | ("class", Operator::HasWord))
    });
    let attribute = tests.find(|test| selector.tag.is_empty() || test.attribute.starts_with("data-"));
    word.map(|test| test.value).or(attribute.map(|test| test.attribute)).unwrap_or(selector.tag)
}

impl<'a> Matcher<'a> {
    pub fn new(signs: &[Sign<'a>]) -> Self {
        let search_boxes = SEARCH_BOXES.split('|').filter_map(Selector::parse).collect();
        let mut matcher = Self { entries: Vec::new(), buckets: vec![None; BUCKETS], search_boxes };
        let elements = signs.iter().filter(|sign| sign.place == Place::Element).map(|&sign| (Some(sign), sign.pattern));
        for (sign, pattern) in elements.chain(HANDLES.split('|').map(|pattern| (None, pattern))) {
            // A few token selectors have a combinator. Only a live page has tokens to read.
            let Some(selector) = Selector::parse(pattern) else { continue };
            let Some(head) = matcher.buckets.get_mut(bucket(key(&selector).as_bytes())) else { continue };
            let next = head.replace(matcher.entries.len() as u32);
            let allowance = sign.is_some_and(|sign| !sign.matters_on_content()).then_some(MAX_ALIKE);
            let names = selector.tests.iter().filter(|test| !test.negated && matches!(test.attribute, "id" | "class"));
            let pairs = names.fold(0, |bits, test| bits | pairs(test.value.as_bytes()));
            matcher.entries.push(Entry { sign, selector, pairs, allowance, next });
        }
        matcher
    }

    /// Adds the patterns that match.
    pub fn find(
        &mut self,
        tag: &Tag,
        is_short: bool,
        in_layer: bool,
        in_form: bool,
        matched: &mut Vec<String>,
    ) -> Role {
        let is_any = |selectors: &[Selector]| selectors.iter().any(|selector| matches(selector, tag));
        let mut role = Role {
            is_token: false,
            is_vendors: tag.name == b"iframe",
            is_search_box: tag.name == b"input" && is_any(&self.search_boxes),
            is_handle: false,
        };
        // Many selectors look for a word in any `div`, and this rules out nearly all of them at once.
        let names = tag.attributes().filter(|(name, _)| matches!(*name, b"id" | b"class"));
        let lacking = !names.fold(0, |bits, (_, value)| bits | pairs(value));
        let mut try_word = |word: &[u8]| {
            let mut at = self.buckets.get(bucket(word)).copied().flatten();
            while let Some(entry) = at.and_then(|index| self.entries.get_mut(index as usize)) {
                at = entry.next;
                if entry.pairs & lacking != 0 {
                    continue;
                }
                let Some(sign) = entry.sign else {
                    role.is_handle = role.is_handle || (in_form || is_short) && matches(&entry.selector, tag);
                    continue;
                };
                let can_matter = entry.allowance.is_none_or(|left| is_short && left > 0)
                    && (in_layer || sign.meaning != Meaning::Overlay);
                if can_matter && matches(&entry.selector, tag) {
                    role.is_token |= sign.meaning == Meaning::Token;
                    role.is_vendors |= sign.is_widget();
                    if !matched.iter().any(|pattern| pattern == sign.pattern) {
                        entry.allowance = entry.allowance.map(|left| left - 1);
                        matched.push(sign.pattern.into());
                    }
                }
            }
        };
        try_word(&tag.name);
        for (name, value) in tag.attributes() {
            try_word(name);
            match name {
                b"id" => try_word(value),
                b"class" => value.split(u8::is_ascii_whitespace).take(MAX_CLASSES).for_each(&mut try_word),
                _ => {}
            }
        }
        role
    }
}

fn matches(selector: &Selector, tag: &Tag) -> bool {
    (selector.tag.is_empty() || selector.tag.as_bytes().eq_ignore_ascii_case(&tag.name))
        && selector.tests.iter().all(|test| test.passes(tag.get(test.attribute)))
}
