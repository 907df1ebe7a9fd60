//! What an element's own tag says about it and about all that is inside it.

use super::tag::Tag;
use crate::detect::limits::MIN_PICTURE_WIDTH;

#[derive(Clone, Copy, Default)]
pub struct Scope {
    pub name: u32,
    pub number: u32,
    /// Its place in the outline.
    pub node: usize,
    pub no_text: bool,
    pub hidden: bool,
    /// Its style puts it on top of the page.
    pub raised: bool,
    /// It is an open dialog, or its style spreads it over the viewport.
    pub in_layer: bool,
    /// It is the site's header, navigation or footer.
    pub in_landmark: bool,
    pub in_svg: bool,
    pub in_noscript: bool,
    pub in_template: bool,
}

/// What a `style` attribute says about showing.
#[derive(Default)]
struct Style {
    hides: bool,
    shows: bool,
    /// It is moved far off the page, as a trap for programs is.
    is_parked: bool,
    is_fixed: bool,
    is_wide: bool,
    is_tall: bool,
}

impl Style {
    fn parse(value: &[u8]) -> Self {
        let mut style = Self::default();
        let text: Vec<u8> = value.iter().filter(|byte| **byte > b' ').map(u8::to_ascii_lowercase).collect();
        for rule in text.split(|&byte| byte == b';') {
            match rule.strip_suffix(b"!important").unwrap_or(rule) {
                b"display:none" | b"visibility:hidden" => style.hides = true,
                b"visibility:visible" => style.shows = true,
                b"position:fixed" => style.is_fixed = true,
                b"inset:0" | b"inset:0px" => (style.is_wide, style.is_tall) = (true, true),
                b"width:100%" | b"width:100vw" => style.is_wide = true,
                b"height:100%" | b"height:100vh" => style.is_tall = true,
                [b'l', b'e', b'f', b't', b':', b'-', far @ ..] | [b't', b'o', b'p', b':', b'-', far @ ..] => {
                    let digits = far.iter().take_while(|byte| byte.is_ascii_digit()).count();
                    style.is_parked |= digits > 3 || digits == 3 && far.first() == Some(&b'9');
                }
                _ => {}
            }
        }
        style
    }
}

impl Scope {
    /// The scope of a child element.
    pub fn enter(self, tag: &Tag, number: u32) -> Self {
        let mut scope = Self { name: name_hash(&tag.name), number, ..self };
        let mut style = Style::default();
        let mut is_hidden = false;
        for (name, value) in tag.attributes() {
            match name {
                b"hidden" => is_hidden = true,
                b"style" => style = Style::parse(value),
                b"role" => scope.in_landmark |= matches!(value, b"banner" | b"navigation" | b"contentinfo"),
                _ => {}
            }
        }
        scope.hidden |= is_hidden || style.hides || style.is_parked;
        scope.no_text |= is_hidden || style.hides;
        scope.raised |= style.is_fixed || style.shows;
        scope.in_layer |= style.is_fixed && style.is_wide && style.is_tall && !scope.hidden;
        match tag.name.as_slice() {
            // Sites hide the whole page until their scripts have run.
            b"html" | b"body" => (scope.hidden, scope.no_text) = (false, false),
            // A form that is hidden as a whole is a dialog or a tab, and its captcha is there when it opens.
            b"form" => scope.hidden = scope.in_noscript || style.is_parked,
            b"header" | b"nav" | b"footer" => scope.in_landmark = true,
            b"dialog" => scope.in_layer |= tag.get("open").is_some() && !scope.hidden,
            b"svg" => (scope.in_svg, scope.no_text) = (true, true),
            b"select" => scope.no_text = true,
            b"noscript" => (scope.hidden, scope.in_noscript) = (true, true),
            b"template" if tag.get("shadowrootmode").is_none() => (scope.in_template, scope.no_text) = (true, true),
            _ => {}
        }
        scope
    }
}

pub fn name_hash(name: &[u8]) -> u32 {
    name.iter().fold(0, |sum, &byte| sum.wrapping_mul(31).wrapping_add(byte.into()))
}

/// The icon beside a picture captcha is often named like it.
pub fn is_icon(tag: &Tag) -> bool {
    matches!(tag.name.as_slice(), b"img" | b"svg" | b"canvas")
        && tag.pixels("width").is_some_and(|width| width < MIN_PICTURE_WIDTH)
}

/// The start of such an element ends an open paragraph.
pub fn is_block(name: &[u8]) -> bool {
    matches!(name, b"p" | b"div" | b"form" | b"table" | b"ul" | b"ol" | b"section" | b"main" | [b'h', b'1'..=b'6'])
}

pub fn is_void(name: &[u8]) -> bool {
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

/// Buttons and tick boxes are on walls too.
pub fn is_filled_in(tag: &Tag) -> bool {
    !tag.is_one_of("type", &["hidden", "submit", "button", "image", "reset", "checkbox", "radio", "range"])
}
