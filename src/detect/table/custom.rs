//! Rules that users add.

use super::selector::Selector;
use super::sign::{Meaning, Place, Sign};
use crate::detect::detection::DetectionKind;
pub use crate::formats::options::CustomRule;

const MAX_NAME: usize = 40;

impl CustomRule {
    /// The rule as the table holds it, or what is wrong with it.
    pub(in crate::detect) fn checked(&self) -> Result<Self, String> {
        let in_id = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
        if !(1..=MAX_NAME).contains(&self.provider.len()) || !self.provider.bytes().all(in_id) {
            return Err("provider takes 1 to 40 lower-case letters, digits, - and _".into());
        }
        if self.name.as_ref().is_some_and(|name| !(1..=MAX_NAME).contains(&name.chars().count())) {
            return Err("name takes 1 to 40 characters".into());
        }
        if self.kind == Some(DetectionKind::None) {
            return Err("kind takes challenge, blocked, widget or passive".into());
        }
        let mut rule = self.clone();
        for patterns in [&mut rule.frames, &mut rule.resources, &mut rule.headers].into_iter().flatten() {
            patterns.iter_mut().for_each(|pattern| pattern.make_ascii_lowercase());
        }
        rule.text.iter_mut().flatten().for_each(|phrase| *phrase = super::wording::fold(phrase).trim().into());

        let mut signs = Vec::new();
        rule.add_signs(&mut signs);
        for sign in &signs {
            if sign.pattern.bytes().all(|byte| byte == b'*' || byte == b' ') {
                return Err("an empty marker would match every page".into());
            }
            if sign.place == Place::Element && Selector::parse(sign.pattern).is_none() {
                return Err(format!(
                    "\"{}\" is not a selector of tag, #id, .class and [attribute] tests",
                    sign.pattern
                ));
            }
        }
        let is_passive = rule.kind == Some(DetectionKind::Passive);
        if !signs.iter().any(|sign| sign.meaning != Meaning::Token && (is_passive || sign.meaning != Meaning::Present))
        {
            return Err("needs selectors or frames, or (unless it is a widget) resources, text or headers".into());
        }
        Ok(rule)
    }

    pub(in crate::detect) fn add_signs<'a>(&'a self, signs: &mut Vec<Sign<'a>>) {
        let provider = self.provider.as_str();
        let lists = [
            (Place::Element, &self.selectors),
            (Place::Frame, &self.frames),
            (Place::Resource, &self.resources),
            (Place::Text, &self.text),
            (Place::Header, &self.headers),
        ];
        for (place, patterns) in lists {
            let meaning = match (self.kind.unwrap_or(DetectionKind::Widget), place) {
                (DetectionKind::Challenge, _) => Meaning::CertainWall,
                (DetectionKind::Blocked, _) => Meaning::Refusal,
                (DetectionKind::Widget, Place::Element | Place::Frame) => Meaning::Widget,
                _ => Meaning::Present,
            };
            for pattern in patterns.iter().flatten() {
                signs.push(Sign { provider, meaning, place, pattern });
            }
        }
        if let Some(pattern) = &self.token_field {
            signs.push(Sign { provider, meaning: Meaning::Token, place: Place::Element, pattern });
        }
    }
}
