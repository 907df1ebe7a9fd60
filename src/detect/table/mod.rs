//! The built-in rule table. A provider is one entry here and a case in `tests/providers.rs`.

mod captchas;
mod custom;
mod fallbacks;
mod firewalls;
pub mod plan;
pub mod prompts;
pub mod scan;
pub mod selector;
pub mod sign;
pub mod signals;
pub mod wording;

pub use custom::CustomRule;
pub use fallbacks::FALLBACKS;
use sign::Provider;

/// Vendors of walls come first, because a wall may show another vendor's widget.
pub fn vendors() -> impl Iterator<Item = &'static Provider> {
    firewalls::FIREWALLS.iter().chain(captchas::CAPTCHAS)
}

pub fn built_in() -> impl Iterator<Item = &'static Provider> {
    vendors().chain(FALLBACKS)
}
