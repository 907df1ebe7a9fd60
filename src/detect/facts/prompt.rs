//! What a page says and shows around one of its controls. `evidence/home_made.rs` decides whether that is a captcha.

use serde::Deserialize;

/// A control's own part of its form: the widest element around it that holds no other field, and what stands
/// between that and the field before.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(default, rename_all = "camelCase")]
pub struct Prompt {
    pub answer: AnswerBy,
    /// The control's name, id and `autocomplete`, or a handle's name, id, type and role.
    pub name: String,
    /// The ids and classes in its part.
    pub classes: String,
    /// The words in its part, with a line for each run of text.
    pub text: String,
    /// The ids and classes of the small groups of fields that it is in.
    pub groups: String,
    /// The words before the first field of those groups, such as a legend.
    pub heading: String,
    pub picture: Option<Picture>,
    /// The page came with a value in it.
    pub prefilled: bool,
    /// It is a text area.
    pub multiline: bool,
    /// If it is a button that sends its form, its label.
    pub submits: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum AnswerBy {
    #[default]
    Typing,
    /// A list, or radio buttons.
    Choosing,
    /// Dragging, holding or clicking.
    Gesture,
}

/// An image, an inline SVG, a canvas or preformatted text.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(default, rename_all = "camelCase")]
pub struct Picture {
    /// Its description, id and classes, and last the start of its address.
    pub name: String,
    /// Zero if it is not known.
    pub width: u32,
    pub height: u32,
    /// It stands after the control's part, so it may be the next field's.
    pub follows: bool,
}
