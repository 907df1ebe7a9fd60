//! Reads what stands around each control that could answer a site's own captcha. `prompts.ts` in the live probe takes
//! the same steps in the DOM.

use super::outline::{Control, Kind, Node, Outline};
use crate::detect::facts::{AnswerBy, Mark, Picture, Prompt, Shown};
use crate::detect::limits::{GROUP_SIZE, MAX_MARKS, PROMPT_NODES, PROMPT_TEXT};
use crate::detect::table::prompts::{hints, weak_hints};
use crate::detect::table::scan::Haystack;
use crate::detect::table::wording::fold;

/// The elements around it, up to its form.
fn around(page: &Outline, node: usize) -> impl Iterator<Item = usize> {
    page.ancestors(node).skip(1).take_while(|&at| page.node(at).kind != Kind::Edge)
}

/// Those of them that hold no other field, and little text.
fn wrappers(page: &Outline, control: usize) -> impl Iterator<Item = usize> {
    let fields = page.node(control).fields;
    around(page, control)
        .take_while(move |&at| page.node(at).fields == fields && page.node(at).text_length <= PROMPT_TEXT)
}

/// The furthest of these siblings before a field, or before too much text.
fn furthest(page: &Outline, siblings: impl Iterator<Item = usize>) -> Option<usize> {
    let mut length = 0;
    let is_near = |&at: &usize| {
        length += page.node(at).text_length;
        page.node(at).fields == 0 && length <= PROMPT_TEXT
    };
    siblings.take(PROMPT_NODES).take_while(is_near).last()
}

/// `prompt` has what the control's own tag says.
fn complete(page: &Outline, control: usize, mut prompt: Prompt) -> Prompt {
    if let Some(label) = &mut prompt.submits {
        page.write(control..page.node(control).end, Kind::Text, label);
    }
    let wrapper = wrappers(page, control).last().unwrap_or(control);
    let Node { parent, end, .. } = page.node(wrapper);
    let part = furthest(page, page.before(wrapper)).unwrap_or(wrapper)..end;
    page.write(part.clone(), Kind::Text, &mut prompt.text);
    page.write(part.clone(), Kind::Element, &mut prompt.classes);

    let until_field =
        |first, parent| first..furthest(page, page.onwards(first, parent)).map_or(first, |at| page.node(at).end);
    let following = page.picture_in(until_field(end, parent)).filter(|_| prompt.answer == AnswerBy::Typing);
    prompt.picture = page.picture_in(part).or(following.map(|picture| Picture { follows: true, ..picture }));

    for group in around(page, wrapper).take(GROUP_SIZE).take_while(|&at| page.node(at).fields as usize <= GROUP_SIZE) {
        page.write(group..group + 1, Kind::Element, &mut prompt.groups);
        page.write(until_field(group + 1, group), Kind::Text, &mut prompt.heading);
    }
    prompt
}

/// The parts of one slider are one captcha, so each is marked by the element around them all.
fn path_of(page: &Outline, control: usize, answer: AnswerBy) -> Vec<u32> {
    let is_own = |&at: &usize| answer == AnswerBy::Gesture && page.node(at).buttons == page.node(control).buttons;
    let marked = wrappers(page, control).take_while(is_own).last().unwrap_or(control);
    let mut path: Vec<u32> = page.ancestors(marked).map(|at| page.node(at).number).collect();
    path.reverse();
    path
}

fn has_any(hints: &[&str], prompt: &Prompt) -> bool {
    let picture = prompt.picture.as_ref().map_or("", |picture| &picture.name);
    let words =
        fold(&[&prompt.name, &prompt.text, &prompt.heading, picture, &prompt.groups, &prompt.classes].join(" "));
    let words = Haystack::new(words.as_bytes());
    hints.iter().any(|hint| words.has_phrase(hint))
}

/// Adds the prompts with a hint of a captcha to the marks. Handles outside forms count only on a short page.
pub fn add(mut page: Outline, is_short: bool, marks: &mut Vec<Mark>) {
    let hints = [hints(), weak_hints()].concat();
    let mut follows_one = false;
    for Control { node, form, own } in page.finish() {
        if own.answer == AnswerBy::Gesture && form.is_none() && !is_short {
            continue;
        }
        let path = path_of(&page, node, own.answer);
        let prompt = complete(&page, node, own);
        let place = marks.binary_search_by_key(&path.last(), |mark| mark.path.last());
        let mut is_reported = has_any(&hints, &prompt);
        if prompt.answer == AnswerBy::Typing {
            // Only the first of several questions may say what they are for.
            is_reported |= place.is_ok() || follows_one && prompt.text.contains('?');
            follows_one = is_reported;
        }
        if !is_reported || marks.len() >= MAX_MARKS {
            continue;
        }
        let at = place.unwrap_or_else(|at| {
            marks.insert(at, Mark { path, shown: Shown::Unknown, in_form: form.is_some(), form, ..Mark::default() });
            at
        });
        if let Some(mark) = marks.get_mut(at) {
            mark.prompt.get_or_insert(prompt);
        }
    }
}
