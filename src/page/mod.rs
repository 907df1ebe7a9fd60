//! What the gate knows of one page.

mod counts;
mod load;
mod memory;
mod reading;
#[cfg(test)]
pub(crate) mod samples;
mod spent;
mod status;
mod tokens;
mod widgets;

pub(crate) use memory::{PageMemory, ReviewTiming};
pub use reading::{Reading, Widget};
pub(crate) use status::{Evidence, PageStatus, Unread};
pub(crate) use widgets::{Concern, OpenWidget, Progress, Role, Typing, WidgetId};
