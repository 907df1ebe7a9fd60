//! The tag being read. Its buffers are used again for the next.

const MAX_NAME: usize = 64;
const MAX_ATTRIBUTES: usize = 128;
const MAX_VALUE: usize = 8192;

#[derive(Default)]
pub struct Tag {
    pub name: Vec<u8>,
    pub self_closing: bool,
    /// Names and values, end to end.
    bytes: Vec<u8>,
    /// For each attribute, where its name starts, where its value does, and where that ends.
    bounds: Vec<[usize; 3]>,
    full: bool,
}

pub fn push_up_to(buffer: &mut Vec<u8>, limit: usize, more: &[u8]) {
    let more = more.get(..limit.saturating_sub(buffer.len())).unwrap_or(more);
    // In WebAssembly a copy is a call to the engine, which costs more than moving the few bytes of a name.
    if more.len() <= 8 {
        more.iter().for_each(|&byte| buffer.push(byte));
    } else {
        buffer.extend_from_slice(more);
    }
}

impl Tag {
    pub fn clear(&mut self) {
        self.name.clear();
        self.bytes.clear();
        self.bounds.clear();
        (self.self_closing, self.full) = (false, false);
    }

    pub fn push_name(&mut self, more: &[u8]) {
        push_up_to(&mut self.name, MAX_NAME, more);
    }

    pub fn start_attribute(&mut self) {
        self.full = self.bounds.len() == MAX_ATTRIBUTES;
        if !self.full {
            self.bounds.push([self.bytes.len(); 3]);
        }
    }

    pub fn push_attribute_name(&mut self, more: &[u8]) {
        if let Some([start, value, end]) = self.bounds.last_mut().filter(|_| !self.full) {
            push_up_to(&mut self.bytes, *start + MAX_NAME, more);
            (*value, *end) = (self.bytes.len(), self.bytes.len());
        }
    }

    pub fn push_attribute_value(&mut self, more: &[u8]) {
        if let Some([_, value, end]) = self.bounds.last_mut().filter(|_| !self.full) {
            push_up_to(&mut self.bytes, *value + MAX_VALUE, more);
            *end = self.bytes.len();
        }
    }

    pub fn attributes(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let part = |from, to| self.bytes.get(from..to).unwrap_or_default();
        self.bounds.iter().map(move |&[start, value, end]| (part(start, value), part(value, end)))
    }

    pub fn get(&self, wanted: &str) -> Option<&[u8]> {
        self.attributes().find(|(name, _)| name.eq_ignore_ascii_case(wanted.as_bytes())).map(|(_, value)| value)
    }

    pub fn pixels(&self, attribute: &str) -> Option<u32> {
        str::from_utf8(self.get(attribute)?).ok()?.trim_end_matches("px").parse().ok()
    }

    /// Whether the attribute has one of these values, in any letter case.
    pub fn is_one_of(&self, attribute: &str, values: &[&str]) -> bool {
        self.get(attribute)
            .is_some_and(|actual| values.iter().any(|value| actual.eq_ignore_ascii_case(value.as_bytes())))
    }
}
