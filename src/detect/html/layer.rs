//! A layer over the page, such as a modal dialog, and how much it holds.

use super::tag::push_up_to;
use crate::detect::facts::{ProbeFacts, Shown};
use crate::detect::limits::LITTLE_TEXT;

/// Enough for `LITTLE_TEXT` characters of any script.
const MAX_TEXT: usize = 4 * LITTLE_TEXT as usize;

pub struct Layer {
    /// Every mark from this one on is in the layer.
    first_mark: usize,
    text: Vec<u8>,
    has_field: bool,
}

impl Layer {
    pub fn new(first_mark: usize) -> Self {
        Self { first_mark, text: Vec::new(), has_field: false }
    }

    pub fn add_text(&mut self, text: &[u8]) {
        for &byte in text {
            if !byte.is_ascii_whitespace() {
                push_up_to(&mut self.text, MAX_TEXT, &[byte]);
            } else if self.text.last().is_some_and(|&last| last != b' ') {
                push_up_to(&mut self.text, MAX_TEXT, b" ");
            }
        }
    }

    pub fn add_field(&mut self) {
        self.has_field = true;
    }

    /// If it holds little, what is in it covers the page.
    pub fn end(self, facts: &mut ProbeFacts) {
        let text = String::from_utf8_lossy(&self.text);
        if self.has_field || text.chars().count() >= LITTLE_TEXT as usize {
            return;
        }
        for mark in facts.marks.iter_mut().skip(self.first_mark) {
            mark.covers = mark.shown != Shown::Hidden;
        }
        if !text.is_empty() {
            facts.overlay_text = text.into();
        }
    }
}
