//! The only place that touches JavaScript. Each feature is built as a module of its own, so that an agent loads
//! neither the HTML tokeniser nor the replayer.

#[cfg(feature = "markup")]
mod detect;
#[cfg(feature = "gate")]
pub mod gate;
#[cfg(feature = "replay")]
mod live;
#[cfg(feature = "replay")]
mod replay;
#[cfg_attr(not(feature = "gate"), allow(dead_code))]
mod value;
