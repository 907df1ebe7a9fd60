//! Tells JSON from markup, and makes it searchable.

/// Characters of a body that are searched.
pub const MAX_BODY: usize = 8192;

pub fn is_json(text: &str) -> bool {
    let mut letters = text.chars().filter(|letter| !letter.is_whitespace() && *letter != '\u{feff}');
    matches!((letters.next(), letters.next()), (Some('{'), Some('"')) | (Some('['), Some('{')))
}

/// Lower case, without the spaces and escapes that differ from one JSON writer to the next.
pub fn compact(json: &str) -> String {
    let letters = json.chars().take(MAX_BODY).filter(|letter| !letter.is_whitespace() && *letter != '\\');
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}
