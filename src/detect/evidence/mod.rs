//! What the facts of a page are evidence of, and how much it weighs.

mod case;
mod hits;
mod home_made;
pub mod json;
mod prompt_words;
mod retry_after;

pub use case::{Case, weight};
pub use hits::{Envelope, Hit, Hits};
pub use home_made::HomeMade;
pub use prompt_words::Puzzle;
