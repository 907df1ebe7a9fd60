//! The built-in rule table. A provider is one entry here and a case in `tests/providers.rs`.

mod captchas;
mod fallbacks;
mod firewalls;

pub use fallbacks::FALLBACKS;

use super::sign::Provider;

/// Vendors of walls come first, because a wall may show another vendor's widget.
pub fn vendors() -> impl Iterator<Item = &'static Provider> {
    firewalls::FIREWALLS.iter().chain(captchas::CAPTCHAS)
}

pub fn built_in() -> impl Iterator<Item = &'static Provider> {
    vendors().chain(FALLBACKS)
}
