//! The page as a tree, with no more than it takes to say what stands around each control.

use std::iter::successors;
use std::ops::Range;

use super::matcher::Role;
use super::scope::Scope;
use super::tag::{Tag, push_up_to};
use crate::detect::facts::{AnswerBy, Picture, Prompt};
use crate::detect::limits::{MAX_NAME, MAX_PROMPTS, MIN_PICTURE_HEIGHT, MIN_PICTURE_WIDTH, PROMPT_NODES, PROMPT_TEXT};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Element,
    Text,
    /// A form or the body: no prompt reaches past it.
    Edge,
}

#[derive(Clone, Default)]
pub struct Node {
    pub kind: Kind,
    pub parent: usize,
    /// Its number in paths.
    pub number: u32,
    /// Its text, or its id and classes.
    bytes: Range<usize>,
    /// This and the counts cover all that is inside it, once it is summed up.
    pub end: usize,
    pub fields: u32,
    pub buttons: u32,
    pub text_length: usize,
}

pub struct Control {
    pub node: usize,
    pub form: Option<u32>,
    /// All that its own tag says.
    pub own: Prompt,
}

#[derive(Default)]
pub struct Outline {
    nodes: Vec<Node>,
    bytes: Vec<u8>,
    pictures: Vec<(usize, Picture)>,
    controls: Vec<Control>,
    last_radio: Vec<u8>,
}

fn joined(tag: &Tag, attributes: &[&str], separator: &str) -> String {
    let values = attributes.iter().filter_map(|name| tag.get(name));
    let cut = values.map(|value| String::from_utf8_lossy(value.get(..MAX_NAME).unwrap_or(value)));
    cut.collect::<Vec<_>>().join(separator)
}

impl Outline {
    /// Gives the element's place, which its children name as their parent.
    pub fn open(&mut self, tag: &Tag, scope: Scope, parent: usize, role: Role, form: Option<u32>) -> usize {
        if self.nodes.is_empty() {
            self.nodes.push(Node { kind: Kind::Edge, ..Node::default() });
        }
        let (at, start, name) = (self.nodes.len(), self.bytes.len(), tag.name.as_slice());
        let kind = if matches!(name, b"form" | b"body" | b"html") { Kind::Edge } else { Kind::Element };
        let mut node = Node { kind, parent, number: scope.number, ..Node::default() };
        if !scope.hidden && !scope.in_template {
            for (name, value) in tag.attributes() {
                let value = match name {
                    b"id" | b"class" => value,
                    b"data-captcha" => name,
                    _ => continue,
                };
                push_up_to(&mut self.bytes, start + 2 * MAX_NAME, value);
                self.bytes.push(b' ');
            }
            node.bytes = start..self.bytes.len();
            self.add_picture(tag, at);
            let is_pressed =
                name == b"button" || name == b"input" && tag.is_one_of("type", &["submit", "button", "image"]);
            let is_field = matches!(name, b"input" | b"select" | b"textarea") && !is_pressed && self.is_new_field(tag);
            node.fields = u32::from(is_field || role.is_vendors);
            node.buttons = u32::from(is_pressed);
            let answer = if is_field { answer_by(tag) } else { role.is_handle.then_some(AnswerBy::Gesture) };
            if let Some(answer) = answer.filter(|_| !role.is_search_box && self.controls.len() < MAX_PROMPTS) {
                let own = Prompt {
                    answer,
                    name: match answer {
                        AnswerBy::Gesture => joined(tag, &["name", "id", "type", "role"], " "),
                        _ => joined(tag, &["name", "id", "autocomplete"], " "),
                    },
                    text: joined(tag, &["placeholder", "aria-label", "title"], "\n"),
                    prefilled: match answer {
                        AnswerBy::Typing => tag.get("value").is_some_and(|value| !value.is_empty()),
                        _ => tag.get("checked").is_some(),
                    },
                    multiline: name == b"textarea",
                    submits: (name == b"button" && form.is_some() && tag.get("type").is_none()).then(String::new),
                    ..Prompt::default()
                };
                self.controls.push(Control { node: at, form, own });
            }
        }
        self.nodes.push(node);
        at
    }

    /// Radio buttons of one name are one field.
    fn is_new_field(&mut self, tag: &Tag) -> bool {
        if !tag.is_one_of("type", &["radio"]) {
            return !tag.is_one_of("type", &["hidden", "reset", "range"]);
        }
        let name = tag.get("name").unwrap_or_default().to_vec();
        std::mem::replace(&mut self.last_radio, name) != self.last_radio
    }

    fn add_picture(&mut self, tag: &Tag, at: usize) {
        if !matches!(tag.name.as_slice(), b"img" | b"svg" | b"canvas" | b"pre") {
            return;
        }
        let (width, height) = (tag.pixels("width"), tag.pixels("height"));
        // An inline SVG with no size is as large as its style sheet says, and most are icons.
        let is_wide = width.map_or(tag.name != b"svg" || tag.is_one_of("aria-label", &["captcha"]), |width| {
            width >= MIN_PICTURE_WIDTH
        });
        if is_wide && height.is_none_or(|height| height >= MIN_PICTURE_HEIGHT) {
            let name = joined(tag, &["alt", "aria-label", "title", "id", "class", "src"], " ");
            let name = name.split(";base64").next().unwrap_or_default().into();
            let (width, height) = width.zip(height).unwrap_or_default();
            self.pictures.push((at, Picture { name, width, height, follows: false }));
        }
    }

    pub fn text(&mut self, text: &[u8], parent: usize) {
        let start = self.bytes.len();
        // The tokeniser gives a run of text in pieces, such as one for each entity.
        match self.nodes.last_mut() {
            Some(last) if last.kind == Kind::Text && last.parent == parent => {
                push_up_to(&mut self.bytes, last.bytes.start + 8 * PROMPT_TEXT, text);
                last.bytes.end = self.bytes.len();
            }
            Some(_) if !text.trim_ascii().is_empty() => {
                push_up_to(&mut self.bytes, start + 8 * PROMPT_TEXT, text);
                self.nodes.push(Node { kind: Kind::Text, parent, bytes: start..self.bytes.len(), ..Node::default() });
            }
            _ => {}
        }
    }

    /// Counts what each element holds, and gives the controls.
    pub fn finish(&mut self) -> Vec<Control> {
        for at in (1..self.nodes.len()).rev().take_while(|_| !self.controls.is_empty()) {
            let Some(node) = self.nodes.get_mut(at) else { continue };
            node.end = node.end.max(at + 1);
            if node.kind == Kind::Text {
                let text = self.bytes.get(node.bytes.clone()).unwrap_or_default();
                node.text_length = text.iter().filter(|&&byte| byte > b' ' && byte & 0xc0 != 0x80).count();
            }
            let Node { parent, end, fields, buttons, text_length, .. } = *node;
            let Some(parent) = self.nodes.get_mut(parent) else { continue };
            parent.end = parent.end.max(end);
            parent.fields += fields;
            parent.buttons += buttons;
            parent.text_length += text_length;
        }
        std::mem::take(&mut self.controls)
    }

    pub fn node(&self, at: usize) -> Node {
        self.nodes.get(at).cloned().unwrap_or_default()
    }

    /// The node, and then each element around it.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        successors(Some(node), |&at| Some(self.node(at).parent)).take_while(|&at| at > 0)
    }

    /// The siblings before it, nearest first.
    pub fn before(&self, node: usize) -> impl Iterator<Item = usize> {
        let parent = self.node(node).parent;
        let earlier =
            move |&at: &usize| self.ancestors(at - 1).find(|&at| at > parent && self.node(at).parent == parent);
        successors(earlier(&node), earlier)
    }

    /// The children of `parent`, from `first` on.
    pub fn onwards(&self, first: usize, parent: usize) -> impl Iterator<Item = usize> {
        successors(Some(first), |&at| Some(self.node(at).end)).take_while(move |&at| at < self.node(parent).end)
    }

    /// Adds a line for each of these nodes that is of the kind: a run of text, or an element's id and classes.
    pub fn write(&self, nodes: Range<usize>, kind: Kind, out: &mut String) {
        let nodes = self.nodes.get(nodes).unwrap_or_default().iter().take(PROMPT_NODES);
        for node in nodes.filter(|node| node.kind == kind && !node.bytes.is_empty()) {
            out.push('\n');
            let words = String::from_utf8_lossy(self.bytes.get(node.bytes.clone()).unwrap_or_default());
            for (at, word) in words.split_whitespace().enumerate() {
                if at > 0 {
                    out.push(' ');
                }
                out.push_str(word);
            }
        }
    }

    /// One that is named as a captcha's, or else the first.
    pub fn picture_in(&self, nodes: Range<usize>) -> Option<Picture> {
        let from = self.pictures.partition_point(|(at, _)| *at < nodes.start);
        let inside = self.pictures.iter().skip(from).take_while(|(at, _)| *at < nodes.end).take(PROMPT_NODES);
        let pictures = inside.map(|(_, picture)| picture);
        pictures.min_by_key(|picture| !picture.name.to_ascii_lowercase().contains("captcha")).cloned()
    }
}

fn answer_by(tag: &Tag) -> Option<AnswerBy> {
    let is_typed = tag.name == b"input"
        && (tag.get("type").is_none() || tag.is_one_of("type", &["text", "input", "tel", "number"]))
        // reCAPTCHA and hCaptcha keep their tokens in text areas.
        || tag.name == b"textarea" && !tag.get("name").is_some_and(|name| name.ends_with(b"captcha-response"));
    if tag.get("readonly").or(tag.get("disabled")).is_some() {
        None
    } else if is_typed {
        Some(AnswerBy::Typing)
    } else {
        (tag.name == b"select" || tag.is_one_of("type", &["radio"])).then_some(AnswerBy::Choosing)
    }
}
