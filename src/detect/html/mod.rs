//! Collects from markup the facts that the live probe collects from a page. There is no layout, so only what
//! an element's own attributes hide counts as hidden.

mod layer;
mod matcher;
mod outline;
mod page;
mod prompts;
mod scope;
mod tag;
mod tokens;

use crate::detect::facts::ProbeFacts;
use crate::detect::limits::MAX_HTML;
use crate::detect::table::sign::Sign;

pub fn read(html: &[u8], signs: &[Sign], is_cut: bool) -> ProbeFacts {
    let mut page = page::Page::new(signs);
    tokens::feed(html.get(..MAX_HTML).unwrap_or(html), &mut page);
    let facts = page.finish();
    ProbeFacts { incomplete: facts.incomplete || is_cut || html.len() > MAX_HTML, ..facts }
}
