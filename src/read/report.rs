//! Reads a page report: our own probe's facts, or a host's list of widgets.

use crate::address::without_secrets;
use crate::data::{Data, Value};
use crate::decode::DecodeError;
use crate::detect::{Detection, DetectionKind, ProbeFacts, Rules};
use crate::page::{Reading, Widget};

const MAX_WIDGETS: usize = 256;

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error("a page report needs \"widgets\": a list of at most 256 provider names or {{ provider, solved }} objects")]
    Widgets,
    #[error(transparent)]
    Facts(#[from] DecodeError),
}

pub fn report(data: &impl Data, rules: &Rules, min_confidence: f64) -> Result<Reading, ReportError> {
    let mut reading = match data.field("probe") {
        Value::Missing => from_widgets(data).ok_or(ReportError::Widgets)?,
        _ => from_facts(&data.decode()?, rules, min_confidence),
    };
    reading.address = reading.url.as_deref().and_then(without_secrets);
    Ok(reading)
}

fn from_facts(facts: &ProbeFacts, rules: &Rules, min_confidence: f64) -> Reading {
    let sighting = rules.judge(facts, min_confidence);
    let widgets = sighting.widgets.into_iter().take(MAX_WIDGETS).map(|seen| Widget {
        provider: seen.provider.into(),
        solved: seen.solved,
        in_view: seen.in_view,
        token_mark: seen.token_mark,
    });
    Reading {
        detection: sighting.detection,
        widgets: widgets.collect(),
        live: true,
        unsettled: sighting.unsettled,
        url: sighting.url,
        ..Reading::default()
    }
}

fn from_widgets<D: Data>(report: &D) -> Option<Reading> {
    let items = report.get("widgets").items(MAX_WIDGETS)?;
    let has_token = report.flag("tokenPresent");
    let widget = |item: &D| {
        let (provider, solved) = match item.value() {
            Value::Text(provider) => (provider, has_token),
            _ => (item.text("provider")?, item.flag("solved")),
        };
        Some(Widget { provider: provider.into(), solved, in_view: true, token_mark: None })
    };
    let widgets: Vec<Widget> = items.iter().map(widget).collect::<Option<_>>()?;

    let blind_to = report.get("blindTo");
    let name = |item: &D| if let Value::Text(name) = item.value() { Some(name.into()) } else { None };
    let blind_to = match blind_to.value() {
        Value::Missing => Vec::new(),
        _ => blind_to.items(MAX_WIDGETS)?.iter().map(name).collect::<Option<_>>()?,
    };
    let first = widgets.iter().find(|widget| !widget.solved).or(widgets.first());
    let detection = first.map_or_else(Detection::default, |widget| Detection {
        kind: DetectionKind::Widget,
        detected: true,
        provider: Some(widget.provider.name().into()),
        confidence: 1.0,
        ..Detection::default()
    });
    Some(Reading { detection, widgets, blind_to, url: report.text("url"), ..Reading::default() })
}
