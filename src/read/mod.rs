//! Turns the host's untyped values into the core's types, or into an error that names the cause.

mod event;
mod fields;
mod options;
mod report;

pub use event::event;
pub use fields::OptionError;
pub use options::{answer, call, config, only_settings, session, settings, step};
pub use report::{ReportError, report};
