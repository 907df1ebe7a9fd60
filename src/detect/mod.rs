//! Judges a page by the rule table. The live probe and the HTML reader collect the same facts, and one judge weighs them.
//!
//! A module imports only from the rows below its own. `tests/layers.rs` checks that.
//!
//! | Modules | Hold |
//! |---|---|
//! | `rules` | The table with a user's additions, and the ways to apply it |
//! | `live` | What the gate needs to know of a live page |
//! | `answer` | The judge of bodies that are never drawn |
//! | `judge` | The readings of a page, weighed against each other |
//! | `general` | The rules for walls and refusals of no known vendor |
//! | `widgets` | Marks, sorted into widgets |
//! | `evidence`, `html` | Facts joined to signs, and their weights; facts from markup |
//! | `table` | The signs, the words and the live probe's plan |
//! | `facts` | What is collected from a page |
//! | `limits`, `state` | Numbers, and the states of a widget |
//!
//! The result, in `detection`, is a stored format, and so is below them all.

mod answer;
mod evidence;
mod facts;
mod general;
mod html;
mod judge;
mod limits;
mod live;
mod rules;
mod state;
mod table;
#[cfg(test)]
mod tests;
mod widgets;

use crate::formats::detection;
pub use detection::{Detection, DetectionKind, Evidence, Reason};
pub use evidence::Envelope;
pub use facts::{Mark, ProbeFacts, Shown};
pub use limits::MAX_HTML;
pub use live::{Readiness, RefusedRequest, Relation, SeenWidget, Sighting};
pub use rules::Rules;
pub use state::{Proof, Starts, WidgetState};
pub use table::CustomRule;
