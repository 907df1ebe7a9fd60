//! Connects the tokeniser to the page. Its stock emitters allocate for every token, which is several times slower.

use std::convert::Infallible;

use html5gum::{Emitter, Error, Reader, State, Tokenizer};

use super::page::Page;
use super::tag::Tag;
use crate::detect::table::scan::any_is;

pub fn feed(html: &[u8], page: &mut Page) {
    let tokens = Tokens { page, tag: Tag::default(), is_end: false, raw_text_tag: Vec::new() };
    let Ok(()) = Tokenizer::new_with_emitter(Bytes(html), tokens).finish();
}

/// The stock reader is copied into each of the tokeniser's states, which adds 9 KB gzipped.
struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    /// The bytes before the next stop, or that stop alone. Bit `n` of `low_stops` is set if byte `n` is one. It is zero
    /// if a stop is too high for that.
    #[inline(never)]
    fn chunk(&mut self, low_stops: u64, stops: &[u8]) -> Option<&'a [u8]> {
        let mut rest = self.0;
        // Text, scripts and attributes' values have few stops and long runs.
        if let [a, b, .., c, d] | [a @ b, c, d] = stops
            && stops.len() <= 4
        {
            while let Some((eight, more)) = rest.split_first_chunk() {
                let eight = u64::from_le_bytes(*eight);
                let found = any_is(eight, *a) | any_is(eight, *b) | any_is(eight, *c) | any_is(eight, *d);
                if found != 0 {
                    // The lowest bit that is set is in the first stop.
                    rest = rest.get(found.trailing_zeros() as usize / 8..)?;
                    break;
                }
                rest = more;
            }
        }
        let stop = match low_stops {
            0 => rest.iter().position(|byte| stops.contains(byte)),
            _ => rest.iter().position(|&byte| byte < 64 && low_stops >> byte & 1 == 1),
        };
        let length = self.0.len() - rest.len() + stop.unwrap_or(rest.len());
        let (chunk, rest) = self.0.split_at_checked(length.max(1))?;
        self.0 = rest;
        Some(chunk)
    }
}

impl Reader for Bytes<'_> {
    type Error = Infallible;

    fn read_byte(&mut self) -> Result<Option<u8>, Infallible> {
        Ok(self.0.split_off_first().copied())
    }

    #[inline(never)]
    fn try_read_string(&mut self, wanted: &[u8], case_sensitive: bool) -> Result<bool, Infallible> {
        let Some((next, rest)) = self.0.split_at_checked(wanted.len()) else { return Ok(false) };
        let found = if case_sensitive { next == wanted } else { next.eq_ignore_ascii_case(wanted) };
        if found {
            self.0 = rest;
        }
        Ok(found)
    }

    #[inline(always)]
    fn read_until<'b>(&'b mut self, stops: &[u8], _: &'b mut [u8; 4]) -> Result<Option<&'b [u8]>, Infallible> {
        let (mut low_stops, mut has_high) = (0, false);
        for &stop in stops {
            low_stops |= 1 << (stop % 64);
            has_high |= stop >= 64;
        }
        Ok(self.chunk(if has_high { 0 } else { low_stops }, stops))
    }
}

struct Tokens<'p, 'a> {
    page: &'p mut Page<'a>,
    tag: Tag,
    is_end: bool,
    raw_text_tag: Vec<u8>,
}

impl Emitter for Tokens<'_, '_> {
    type Token = Infallible;

    fn emit_string(&mut self, text: &[u8]) {
        self.page.text(text);
    }

    fn init_start_tag(&mut self) {
        self.tag.clear();
        self.is_end = false;
    }

    fn init_end_tag(&mut self) {
        self.tag.clear();
        self.is_end = true;
    }

    fn push_tag_name(&mut self, more: &[u8]) {
        self.tag.push_name(more);
    }

    fn init_attribute(&mut self) {
        self.tag.start_attribute();
    }

    fn push_attribute_name(&mut self, more: &[u8]) {
        self.tag.push_attribute_name(more);
    }

    fn push_attribute_value(&mut self, more: &[u8]) {
        self.tag.push_attribute_value(more);
    }

    fn set_self_closing(&mut self) {
        self.tag.self_closing = true;
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        if self.is_end {
            self.page.close(&self.tag.name);
            return None;
        }
        let state = self.page.open(&self.tag);
        if state.is_some() {
            self.raw_text_tag.clone_from(&self.tag.name);
        }
        state
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end && self.tag.name == self.raw_text_tag
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn pop_token(&mut self) -> Option<Infallible> {
        None
    }

    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn emit_eof(&mut self) {}
    fn emit_error(&mut self, _: Error) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn emit_current_comment(&mut self) {}
    fn init_doctype(&mut self) {}
    fn set_force_quirks(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}
