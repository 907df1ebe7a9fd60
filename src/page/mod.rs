//! What the gate knows of one page.

mod memory;
mod reading;
mod status;

pub(crate) use memory::{PageMemory, ReviewTiming};
pub use reading::{Reading, Widget};
pub(crate) use status::PageStatus;
