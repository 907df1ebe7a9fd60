//! The core of captcha-gate. Everything outside `wasm` is pure: it is told the time and does no I/O.

// The unit tests and their tools are native; tests/browser.rs covers wasm32.
#![cfg(not(all(test, target_arch = "wasm32")))]
// A panic in WebAssembly would break every gate in the process.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing, clippy::string_slice)]
#![forbid(unsafe_code)]

mod address;
pub mod data;
pub mod detect;
mod form;
mod formats;
mod gate;
mod ledger;
mod message;
mod model;
mod page;
pub mod read;
pub mod replay;
mod secrets;
mod storing;
mod text;

pub use form::{CaptchaError, Field, FieldKind, Form, News, Progress, Signs, Submission, Trail};
pub use formats::snapshot::Snapshot;
pub use formats::trace::JobKind;
pub use gate::{Config, Effect, Gate, Input, Step, Work};
pub use model::*;
pub use page::{Reading, Widget};

#[cfg(target_arch = "wasm32")]
pub mod wasm;
