//! What the facts of a page are evidence of, and how much it weighs.

mod case;
mod hits;
pub mod json;
mod retry_after;

pub use case::{Case, weight};
pub use hits::{Envelope, Hit, Hits};
