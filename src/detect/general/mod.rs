//! The rules for walls and refusals of no known vendor. Each needs a page with next to nothing on it, a cue that
//! says what the page is for, and more that agrees.

mod demand;
mod refusal;
mod script_check;
mod shape;
mod wall;
mod words;

pub use demand::captcha_demand;
pub use refusal::{by_status, refusal};
pub use shape::{add_status, is_bare};
pub use wall::{overlay, queue, wall};
