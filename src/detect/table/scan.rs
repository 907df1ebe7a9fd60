//! Searches text for the table's patterns.

/// Whether the parts of `pattern` between its stars come in this order in `text`.
pub fn contains(text: &str, pattern: &str) -> bool {
    pattern.split('*').try_fold(text, |rest, part| rest.get(rest.find(part)? + part.len()..)).is_some()
}

/// The most bytes that a `~` skips.
const MAX_GAP: usize = 32;

/// Whether `text` starts with `phrase`, where each `~` skips a few words within a sentence.
fn starts_with_phrase(text: &[u8], phrase: &str) -> bool {
    let Some((first, more)) = phrase.split_once('~') else { return text.starts_with(phrase.as_bytes()) };
    let Some(rest) = text.strip_prefix(first.as_bytes()) else { return false };
    let gaps = (0..=MAX_GAP).map_while(|gap| rest.get(gap..));
    gaps.take_while(|after| !matches!(after, [b'.' | b'!' | b'?', b' ', ..]))
        .any(|after| starts_with_phrase(after, more))
}

/// As `contains`, and a built-in phrase may have `~` in place of `*`.
pub fn has_phrase(text: &str, phrase: &str) -> bool {
    // Each gap multiplies the work, and a user's phrase may have any number of them.
    let has_gaps = matches!(phrase.bytes().filter(|&byte| byte == b'~').count(), 1 | 2);
    let bytes = text.as_bytes();
    let mut starts = (0..bytes.len()).filter(|&at| bytes.get(at) == phrase.as_bytes().first());
    contains(text, phrase)
        || has_gaps && starts.any(|at| starts_with_phrase(bytes.get(at..).unwrap_or_default(), phrase))
}

const SLOT_BITS: u32 = 15;

/// A text to search for hundreds of patterns. It knows which runs of three bytes it holds, and that rules out
/// nearly every pattern without a search.
pub struct Haystack<'a> {
    text: &'a str,
    triples: Vec<bool>,
}

/// Takes in the next byte, and gives the slot of the last three.
#[inline(always)]
fn slot(recent: &mut u32, byte: u8) -> usize {
    *recent = *recent << 8 | u32::from(byte);
    ((*recent << 8).wrapping_mul(0x9e37_79b1) >> (32 - SLOT_BITS)) as usize
}

impl<'a> Haystack<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut triples = vec![false; 1 << SLOT_BITS];
        let mut recent = 0;
        for &byte in text.as_bytes() {
            if let Some(seen) = triples.get_mut(slot(&mut recent, byte)) {
                *seen = true;
            }
        }
        Self { text, triples }
    }

    pub fn contains(&self, pattern: &str) -> bool {
        self.may_contain(pattern) && contains(self.text, pattern)
    }

    pub fn has_phrase(&self, phrase: &str) -> bool {
        self.may_contain(phrase) && has_phrase(self.text, phrase)
    }

    fn may_contain(&self, pattern: &str) -> bool {
        let (mut recent, mut run) = (0, 0);
        for &byte in pattern.as_bytes() {
            run = if matches!(byte, b'*' | b'~') { 0 } else { run + 1 };
            if self.triples.get(slot(&mut recent, byte)) == Some(&false) && run >= 3 {
                return false;
            }
        }
        true
    }
}
