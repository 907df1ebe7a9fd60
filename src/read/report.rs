//! Reads a page report: our own probe's facts, or a host's list of widgets.

use crate::address::without_secrets;
use crate::data::{Data, DecodeError, Loose};
use crate::detect::{Detection, DetectionKind, ProbeFacts, Readiness, Rules, SeenWidget, Sighting};
use crate::form::{AnswerBoxes, Form, FormFacts, MAX_FORMS, Trail, TrailFacts};
use crate::model::TabId;
use crate::page::{Reading, Widget};
use crate::text::hash;

const MAX_WIDGETS: usize = 256;

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error("a page report needs \"widgets\": a list of at most 256 provider names or {{ provider, solved }} objects")]
    Widgets,
    #[error("a page report's \"tab\" takes at most 256 characters")]
    Tab,
    #[error(transparent)]
    Facts(#[from] DecodeError),
}

/// The reading's targets are numbered by their place in the report, until `Reading::for_calls` names them.
pub fn report(data: &impl Data, rules: &Rules, min_confidence: f64) -> Result<Reading, ReportError> {
    let mut reading = match data.get("probe").is_missing() {
        true => from_widgets(data).ok_or(ReportError::Widgets)?,
        false => from_probe(data, rules, min_confidence)?,
    };
    reading.address = reading.url.as_deref().and_then(without_secrets);
    reading.tab = match data.loose("tab") {
        Loose::Text(tab) if tab.len() > TabId::MAX_LENGTH => return Err(ReportError::Tab),
        Loose::Text(tab) => Some(TabId::new(&tab)),
        _ => None,
    };
    // A host may use the page's URL for this, so only its hash is kept.
    reading.document = data.loose("document").text().map(|document| hash(&[document.as_bytes()]) as u32);
    reading.closed = data.loose("closed").is_true();
    Ok(reading)
}

fn from_probe(data: &impl Data, rules: &Rules, min_confidence: f64) -> Result<Reading, DecodeError> {
    let facts: ProbeFacts = data.decode()?;
    let sighting = rules.judge(&facts, min_confidence);
    let answer_boxes: Vec<u32> =
        sighting.widgets.iter().filter_map(|widget| widget.answer_box.or(widget.element)).collect();
    let mut reading = from_sighting(sighting);
    reading.inert = data.loose("inert").is_true();
    let (forms, trail) = (data.get("forms"), data.get("trail"));
    let mut forms: Vec<FormFacts> = if forms.is_missing() { Vec::new() } else { forms.decode()? };
    forms.truncate(MAX_FORMS);
    let answer_boxes = AnswerBoxes::new(&forms, &answer_boxes);
    forms.iter_mut().for_each(|form| _ = answer_boxes.take_from(form));
    reading.forms = with_widgets(&forms, &reading.widgets, &facts);
    if !trail.is_missing() {
        let mut trail: TrailFacts = trail.decode()?;
        answer_boxes.mark_in(&mut trail);
        reading.trail = Some(Trail::new(&trail));
        // A download leaves the wall's document in the tab.
        if trail.downloaded && reading.detection.kind == DetectionKind::Challenge && !reading.other_tab {
            reading.detection = Detection::default();
            reading.widgets.clear();
            reading.targets.clear();
        }
    }
    Ok(reading)
}

/// A widget outside every form goes to each form that has none of its own.
fn with_widgets(forms: &[FormFacts], widgets: &[Widget], facts: &ProbeFacts) -> Vec<Form> {
    let form_of = |element: u32| facts.marks.iter().find(|mark| mark.levels().contains(&element))?.form;
    let placed: Vec<(u32, Option<u32>)> =
        widgets.iter().filter_map(|widget| widget.element).map(|element| (element, form_of(element))).collect();
    let those_in =
        |form| placed.iter().filter(|(_, own)| *own == form).map(|(element, _)| *element).collect::<Vec<_>>();
    let with_own = |form: &FormFacts| {
        let own = those_in(Some(form.element));
        Form { widgets: if own.is_empty() { those_in(None) } else { own }, ..Form::new(form) }
    };
    forms.iter().map(with_own).collect()
}

fn from_sighting(sighting: Sighting) -> Reading {
    let displayed = sighting.widgets.into_iter().map(|seen| widget(seen, false));
    let hidden = sighting.hidden.into_iter().map(|seen| widget(seen, true));
    let targets = (0..).zip(sighting.targets).filter_map(|(index, relations)| Some((index, relations?)));
    let mut reading = Reading {
        automatic: sighting.detection.kind == DetectionKind::Challenge && !sighting.interactive,
        detection: sighting.detection,
        widgets: displayed.chain(hidden).take(MAX_WIDGETS).collect(),
        live: true,
        readiness: sighting.readiness,
        blank: sighting.blank,
        refused_request: sighting.refused_request,
        targets: targets.collect(),
        url: sighting.url,
        ..Reading::default()
    };
    // An adapter reports other tabs only if it can't tell which of them the call is for.
    match sighting.wall_in_other_tab {
        _ if matches!(reading.detection.kind, DetectionKind::Challenge | DetectionKind::Blocked) => {}
        Some(wall) if wall.kind == DetectionKind::Challenge => {
            reading.detection = wall;
            reading.other_tab = true;
        }
        Some(_) if reading.readiness == Readiness::Read => reading.readiness = Readiness::Partial,
        _ => {}
    }
    reading
}

fn widget(seen: SeenWidget, hidden: bool) -> Widget {
    let SeenWidget { provider, solved, in_view, token_mark, state, starts, proof, focused, sent, element, .. } = seen;
    Widget {
        provider: provider.into(),
        solved,
        in_view,
        hidden,
        token_mark,
        state,
        starts,
        proof,
        focused,
        sent,
        element,
        puzzle: seen.puzzle,
    }
}

fn from_widgets<D: Data>(report: &D) -> Option<Reading> {
    let items = report.get("widgets").items(MAX_WIDGETS)?;
    let has_token = report.loose("tokenPresent").is_true();
    let widget = |item: &D| {
        let (provider, solved) = match item.loose("provider").text() {
            Some(provider) => (provider.into(), item.loose("solved").is_true()),
            None => (item.fields::<String>().ok()?, has_token),
        };
        Some(Widget { provider: provider.into(), solved, in_view: true, ..Widget::default() })
    };
    let widgets: Vec<Widget> = items.iter().map(widget).collect::<Option<_>>()?;

    let blind_to = report.get("blindTo");
    let name = |item: &D| Some(item.fields::<String>().ok()?.into());
    let blind_to = match blind_to.is_missing() {
        true => Vec::new(),
        false => blind_to.items(MAX_WIDGETS)?.iter().map(name).collect::<Option<_>>()?,
    };
    let first = widgets.iter().find(|widget| !widget.solved).or(widgets.first());
    let detection = first.map_or_else(Detection::default, |widget| Detection {
        kind: DetectionKind::Widget,
        detected: true,
        provider: Some(widget.provider.name().into()),
        confidence: 1.0,
        ..Detection::default()
    });
    Some(Reading {
        detection,
        widgets,
        blind_to,
        url: report.loose("url").text().map(String::from),
        ..Reading::default()
    })
}
