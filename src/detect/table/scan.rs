//! Searches text for the table's patterns.

const ONES: u64 = 0x0101_0101_0101_0101;

/// Zero unless one of these eight bytes is `byte`.
#[inline(always)]
pub fn any_is(eight: u64, byte: u8) -> u64 {
    let unlike = eight ^ (ONES * u64::from(byte));
    unlike.wrapping_sub(ONES) & !unlike & (ONES << 7)
}

/// What follows the first `part` in `text`. The standard search takes longer to prepare than most of ours take to run.
fn after<'a>(mut text: &'a [u8], part: &[u8]) -> Option<&'a [u8]> {
    let (Some(&first), Some(&last)) = (part.first(), part.last()) else { return Some(text) };
    loop {
        // Eight places are passed at once if none has both the first byte and the last.
        while let (Some((starts, rest)), Some(ends)) =
            (text.split_first_chunk(), text.get(part.len() - 1..)?.first_chunk())
            && any_is(u64::from_le_bytes(*starts), first) & any_is(u64::from_le_bytes(*ends), last) == 0
        {
            text = rest;
        }
        for _ in 0..8 {
            let (&byte, rest) = text.split_first()?;
            if byte == first && text.starts_with(part) {
                return text.get(part.len()..);
            }
            text = rest;
        }
    }
}

/// Whether the parts of `pattern` between its stars come in this order in `text`.
pub fn contains(text: &str, pattern: &str) -> bool {
    has_parts(text.as_bytes(), pattern.as_bytes())
}

pub fn has_parts(text: &[u8], pattern: &[u8]) -> bool {
    pattern.split(|&byte| byte == b'*').try_fold(text, after).is_some()
}

/// The most bytes that a `~` skips.
const MAX_GAP: usize = 32;

/// Whether `text` starts with `phrase`, where each `~` skips a few words within a sentence.
fn starts_with_phrase(text: &[u8], phrase: &[u8]) -> bool {
    let mut parts = phrase.splitn(2, |&byte| byte == b'~');
    let Some(rest) = parts.next().and_then(|first| text.strip_prefix(first)) else { return false };
    let Some(more) = parts.next() else { return true };
    let gaps = (0..=MAX_GAP).map_while(|gap| rest.get(gap..));
    gaps.take_while(|after| !matches!(after, [b'.' | b'!' | b'?', b' ', ..]))
        .any(|after| starts_with_phrase(after, more))
}

/// As `contains`, and a built-in phrase may have `~` in place of `*`.
fn has_phrase(text: &[u8], phrase: &[u8]) -> bool {
    let start = phrase.split(|byte| matches!(byte, b'*' | b'~')).next().unwrap_or_default();
    if after(text, start).is_none() {
        return false;
    }
    // Each gap multiplies the work, and a user's phrase may have any number of them.
    let has_gaps = matches!(phrase.iter().filter(|&&byte| byte == b'~').count(), 1 | 2);
    let mut rests = (0..text.len()).filter_map(|at| text.get(at..)).filter(|rest| rest.first() == phrase.first());
    has_parts(text, phrase) || has_gaps && rests.any(|rest| starts_with_phrase(rest, phrase))
}

/// The phrases are separated by `|`.
pub fn has_any(text: &str, phrases: &str) -> bool {
    phrases.as_bytes().split(|&byte| byte == b'|').any(|phrase| has_phrase(text.as_bytes(), phrase))
}

/// A text to search for hundreds of patterns. It knows which runs of three bytes it holds, and that rules out
/// nearly every pattern without a search.
pub struct Haystack<'a> {
    text: &'a [u8],
    triples: Vec<bool>,
}

/// Takes in the next byte, and gives the slot of the last three. `slots` is a power of two.
#[inline(always)]
fn slot(recent: &mut u32, byte: u8, slots: usize) -> usize {
    *recent = *recent << 8 | u32::from(byte);
    ((*recent << 8).wrapping_mul(0x9e37_79b1) >> 17) as usize & (slots - 1)
}

impl<'a> Haystack<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        // Most texts are a line or two, and clearing a large table would take longer than searching them.
        let slots = (text.len().min(1 << 12) * 8).next_power_of_two();
        let mut triples = vec![false; slots];
        let mut recent = 0;
        for &byte in text {
            if let Some(seen) = triples.get_mut(slot(&mut recent, byte, slots)) {
                *seen = true;
            }
        }
        Self { text, triples }
    }

    pub fn contains(&self, pattern: &str) -> bool {
        self.may_contain(pattern) && has_parts(self.text, pattern.as_bytes())
    }

    pub fn has_phrase(&self, phrase: &str) -> bool {
        self.may_contain(phrase) && has_phrase(self.text, phrase.as_bytes())
    }

    fn may_contain(&self, pattern: &str) -> bool {
        let (mut recent, mut run) = (0, 0);
        for &byte in pattern.as_bytes() {
            run = if matches!(byte, b'*' | b'~') { 0 } else { run + 1 };
            if self.triples.get(slot(&mut recent, byte, self.triples.len())) == Some(&false) && run >= 3 {
                return false;
            }
        }
        true
    }
}

/// The patterns whose first part may be in a long `text`, in any letter case. A part of seven bytes or more covers
/// one of the text's groups of four whole, so each group is looked up once, and nothing else is read.
pub fn shortlist<'a>(text: &[u8], patterns: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let key = |four: &[u8; 4]| u32::from_le_bytes(*four) | 0x2020_2020;
    let slot = |key: u32| (key.wrapping_mul(0x9e37_79b1) >> 19) as usize;
    let (mut found, mut wanted, mut is_wanted) = (Vec::new(), Vec::new(), [false; 1 << 13]);
    for pattern in patterns {
        let part = pattern.split('*').next().unwrap_or_default().as_bytes();
        for offset in 0..4 {
            let Some(four) = part.get(offset..).and_then(<[u8]>::first_chunk) else {
                found.push(pattern);
                break;
            };
            if let Some(slot) = is_wanted.get_mut(slot(key(four))) {
                *slot = true;
            }
            wanted.push((key(four), offset, part, pattern));
        }
    }
    for (index, four) in text.as_chunks().0.iter().enumerate() {
        if is_wanted.get(slot(key(four))) != Some(&true) {
            continue;
        }
        for &(_, offset, part, pattern) in wanted.iter().filter(|(wanted, ..)| *wanted == key(four)) {
            let there = (4 * index).checked_sub(offset).and_then(|start| text.get(start..start + part.len()));
            if there.is_some_and(|there| there.eq_ignore_ascii_case(part)) && !found.contains(&pattern) {
                found.push(pattern);
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::{after, shortlist};

    #[test]
    fn a_shortlist_has_a_pattern_wherever_it_starts_and_always_a_short_one() {
        for before in 0..9 {
            let text = "-".repeat(before) + "Ferry_7";
            let patterns = ["ferry_7", "ferry_8", "ferry_7*.js", "oar"];
            let mut found = shortlist(text.as_bytes(), patterns.into_iter());
            found.sort_unstable();
            assert_eq!(found, ["ferry_7", "ferry_7*.js", "oar"], "after {before} bytes");
        }
    }

    #[test]
    fn a_part_is_found_wherever_the_standard_search_finds_it() {
        let text = "a`ab\u{1}\0aab ab`c écaptch captcha`b, a much longer run with no such bytes in it: abc";
        for from in (0..text.len()).filter(|&at| text.is_char_boundary(at)) {
            for part in ["", "a", "ab", "abc", "captcha", "é", "\0a", "abd", text] {
                let rest = text.split_at(from).1;
                let expected = rest.find(part).map(|at| &rest.as_bytes()[at + part.len()..]);
                assert_eq!(after(rest.as_bytes(), part.as_bytes()), expected, "{part:?} from {from}");
            }
        }
    }
}
