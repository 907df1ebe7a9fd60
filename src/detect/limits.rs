//! The sizes and limits that the readers and the rules share.

use serde::Serialize;

/// A page with this many characters of visible text is content. Its text and inline scripts are not collected.
pub const CONTENT_TEXT: u32 = 5000;
/// With this many, a page is no longer bare, and its links and fields need not be counted.
pub const BARE_TEXT: u32 = 2000;
/// Marks past this many are dropped, and the page counts as not fully read.
pub const MAX_MARKS: usize = 256;
/// A selector that matters only on a short page marks this many elements at most.
pub const MAX_ALIKE: usize = 4;
/// Levels of nesting that a mark's path records.
pub const MAX_DEPTH: usize = 512;
/// An inline script is searched this far.
pub const MAX_SCRIPT: usize = 65_536;
/// A layer over the page, or the middle of a page, holds little if it has less text than this.
pub const LITTLE_TEXT: u32 = 600;
/// A page with no more links than this leads hardly anywhere.
pub const FEW_LINKS: u32 = 10;
/// Narrower than this, in CSS pixels, it is the icon beside a picture captcha.
pub const MIN_PICTURE_WIDTH: u32 = 50;
/// Lower than this, it is a rule or a spacer.
pub const MIN_PICTURE_HEIGHT: u32 = 12;
/// Characters of text in a control's own part of its form, and again in what comes before that.
pub const PROMPT_TEXT: usize = 500;
/// Elements and runs of text that are read for one part of a prompt.
pub const PROMPT_NODES: usize = 200;
/// Fields and handles of one document whose prompts are read.
pub const MAX_PROMPTS: usize = 400;
/// An attribute in a prompt is cut to this length.
pub const MAX_NAME: usize = 160;
/// An element with more fields than this, or this many levels up, says nothing about one of them.
pub const GROUP_SIZE: usize = 4;
/// Bytes of markup that are read.
pub const MAX_HTML: usize = 4 << 20;

/// The live probe's thresholds. Sizes are in CSS pixels, and lengths of text in characters.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    /// A page with this much visible text is content.
    content_text: u32,
    /// A layer with less text than this holds little else than its captcha.
    little_text: u32,
    max_marks: u32,
    /// How many elements each selector for a short page may mark.
    max_alike: u32,
    max_depth: u32,
    max_script: u32,
    max_frames: u32,
    prompt_text: u32,
    prompt_nodes: u32,
    max_prompts: u32,
    group_size: u32,
    /// How many controls are counted to find which of them belong together.
    max_controls: u32,
    /// How much is kept of the answer to a request that was turned down.
    max_body: u32,
    /// Anything smaller does not show.
    min_size: u32,
    /// An empty line of text is not as tall as this, and every widget is.
    min_widget_height: u32,
    /// Narrower than this, it is the icon beside a picture captcha.
    min_picture_width: u32,
    min_picture_height: u32,
    /// A layer covers the page if it has this share of its width and height, and a form is page-wide with this
    /// share of its elements.
    covering_percent: u32,
    /// How long a frame has to answer.
    frame_timeout_ms: u32,
    /// The same, once the document around it has shown a captcha.
    short_frame_timeout_ms: u32,
    /// A document with no captcha that reports no change is read afresh after this long, since styles report none.
    reuse_ms: u32,
    /// The same for a frame, whose reading costs a round trip.
    frame_reuse_ms: u32,
    /// While a call is held, this many changes in a row are each looked at without delay.
    watch_burst: u32,
    /// After those, the least time between two looks.
    watch_interval_ms: u32,
}

pub const LIMITS: Limits = Limits {
    content_text: CONTENT_TEXT,
    little_text: LITTLE_TEXT,
    max_marks: MAX_MARKS as u32,
    max_alike: MAX_ALIKE as u32,
    max_depth: MAX_DEPTH as u32,
    max_script: MAX_SCRIPT as u32,
    max_frames: 200,
    prompt_text: PROMPT_TEXT as u32,
    prompt_nodes: PROMPT_NODES as u32,
    max_prompts: MAX_PROMPTS as u32,
    group_size: GROUP_SIZE as u32,
    max_controls: 2000,
    max_body: 8192,
    min_size: 8,
    min_widget_height: 40,
    min_picture_width: MIN_PICTURE_WIDTH,
    min_picture_height: MIN_PICTURE_HEIGHT,
    covering_percent: 80,
    frame_timeout_ms: 1500,
    short_frame_timeout_ms: 400,
    reuse_ms: 500,
    frame_reuse_ms: 5000,
    watch_burst: 12,
    watch_interval_ms: 25,
};
