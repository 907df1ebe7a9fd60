//! The referee's account of the captchas that the gate was shown, and of those that the operator dismissed.

use captcha_gate::detect::{DetectionKind, Readiness};
use captcha_gate::{Ms, Reading};

/// What solvers call a provider that they can't name.
const UNNAMED: &str = "other";

pub fn may_be_same(one: &str, other: &str) -> bool {
    one == other || one == UNNAMED || other == UNNAMED
}

pub fn is_read(page: &Reading) -> bool {
    page.readiness == Readiness::Read
}

fn is_wall(page: &Reading) -> bool {
    matches!(page.detection.kind, DetectionKind::Challenge | DetectionKind::Blocked)
}

pub fn is_in_the_way(page: &Reading) -> bool {
    is_wall(page) || page.widgets.iter().any(|widget| widget.in_view && !widget.solved)
}

/// A wall may embed any provider's widget, so it counts as an unnamed one.
fn captchas(page: &Reading) -> Vec<String> {
    let widgets = page.widgets.iter().filter(|widget| !widget.solved).map(|widget| widget.provider.name().into());
    widgets.chain(is_wall(page).then_some(UNNAMED.into())).collect()
}

#[derive(Clone, Default)]
enum Dismissal {
    #[default]
    None,
    /// The next reading shows what was meant.
    Pending,
    Of(Box<Reading>),
}

#[derive(Clone)]
struct Seen {
    provider: String,
    /// The first reading without it.
    missing_since: Option<Ms>,
}

#[derive(Clone, Default)]
pub struct Sightings {
    seen: Vec<Seen>,
    dismissal: Dismissal,
}

impl Sightings {
    /// Takes a reading, or the failure of one. Gives the captchas that it shows to be going, for as long as the gate
    /// may take to be sure of that.
    pub fn note(&mut self, page: Option<&Reading>, now: Ms, confirm_ms: Ms) -> Vec<String> {
        let Some(page) = page else {
            self.seen.iter_mut().for_each(|seen| seen.missing_since = None);
            return Vec::new();
        };
        let showing = captchas(page);
        self.seen.retain(|seen| !showing.contains(&seen.provider));
        let going = self.seen.iter().map(|seen| seen.provider.clone()).collect();
        self.seen.retain_mut(|seen| now < *seen.missing_since.get_or_insert(now) + confirm_ms || !is_read(page));
        self.seen.extend(showing.into_iter().map(|provider| Seen { provider, missing_since: None }));
        if matches!(self.dismissal, Dismissal::Pending) && is_read(page) {
            self.dismissal = Dismissal::Of(Box::new(page.clone()));
        }
        going
    }

    pub fn dismiss(&mut self) {
        self.dismissal = Dismissal::Pending;
    }

    pub fn end_dismissal(&mut self) {
        self.dismissal = Dismissal::None;
    }

    /// Whether the operator let the agent past all that this page shows.
    pub fn is_dismissed(&self, page: &Reading) -> bool {
        // Cloudflare's wall is cleared through Turnstile.
        let name =
            |page: &Reading| page.detection.provider.as_ref().map(|name| name.replace("cloudflare", "turnstile"));
        match &self.dismissal {
            Dismissal::None => false,
            Dismissal::Pending => true,
            Dismissal::Of(meant) => {
                meant.address == page.address && !captchas(meant).is_empty() && name(meant) == name(page)
            }
        }
    }
}
