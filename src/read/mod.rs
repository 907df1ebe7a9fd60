//! Turns the host's untyped values into the core's types, or into an error that names the cause.

mod event;
mod options;
mod report;

pub use event::event;
pub use options::{Overrides, answer, call, config, session, step};
pub use report::{ReportError, report};
