//! The facts that only a live page has. Nothing here is a judgement.

use serde::Deserialize;

/// What the document was served with. It is judged and dropped, and reaches no trace or snapshot.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(default, rename_all = "camelCase")]
pub struct ResponseFacts {
    pub status: u16,
    /// One `name: value` a line, without cookies.
    pub headers: String,
}

/// A `fetch` or `XMLHttpRequest` of the page's own that was turned down.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(default, rename_all = "camelCase")]
pub struct DeniedRequest {
    /// Rises from one request to the next.
    pub serial: u32,
    pub status: u16,
    /// One `name: value` a line, without cookies.
    pub headers: String,
    /// The start of the body.
    pub body: String,
}

/// An action, and the element that it is aimed at.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(default, rename_all = "camelCase")]
pub struct TargetFacts {
    pub gesture: Option<TargetGesture>,
    pub key: Option<KeyKind>,
    /// Absent if nothing matched, several things did, or the page has no widget to compare it with.
    pub element: Option<TargetElement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum TargetGesture {
    Click,
    Fill,
    Hover,
    /// A script calls a form's `submit()`.
    Submit,
}

/// What a key does. The key itself may be part of a password, so it is not reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum KeyKind {
    Enter,
    /// Enter with Control or Meta, which sends a message on many sites.
    ControlEnter,
    Space,
    /// Moves the focus, the caret or the view.
    Move,
    /// Types or deletes.
    Edit,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(default, rename_all = "camelCase")]
pub struct TargetElement {
    /// As in a mark.
    pub path: Vec<u32>,
    pub control: Control,
    /// The number of the form that it belongs to.
    pub form: Option<u32>,
    pub label: Option<Label>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum Control {
    /// It leads to an address.
    Link,
    /// The browser sends its form when it is pressed.
    Submit,
    /// Only a script knows what it does.
    Button,
    /// A field of one line.
    Field,
    /// A site's search box.
    Search,
    /// A field of several lines.
    TextArea,
    /// A tick box, a radio button, a list or the like.
    Choice,
    #[default]
    Other,
}

/// Which of the plan's lists of words a button's label is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum Label {
    /// Such as "Send" or "Sign in". Also any submit button.
    Sends,
    /// Such as "Show password" or "Cancel". Also a button that resets, toggles or opens something.
    Auxiliary,
    /// A submit button that says only "Cancel" or "Preview", and is not its form's only one.
    NeverSends,
}

/// An element around a target or a mark, and the displayed controls in it. A widget's own are not counted.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    /// Its number in paths.
    pub element: u32,
    pub fields: u32,
    /// Submit buttons, and other buttons that are not auxiliary.
    pub buttons: u32,
    /// Submit buttons, and other buttons whose label says that they send.
    pub senders: u32,
    /// It is a part of the page with a purpose of its own, such as the navigation.
    pub landmark: bool,
    /// It is a form around nearly the whole page.
    pub page_wide: bool,
}
