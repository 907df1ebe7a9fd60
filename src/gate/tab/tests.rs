use super::*;
use crate::gate::io::Effect;
use crate::gate::samples::*;
use crate::model::{Policy, ReasonCode, Request};
use crate::page::samples::*;

/// An act has come at 0, and job 1 probes for it.
fn probing() -> (Tab, Shared) {
    let (mut tab, mut shared) = (Tab::default(), Shared::new(Policy::Wait));
    tab.on_call(call(1, Request::default()), false, &mut shared.at(0));
    tab.on_tick(&mut shared.at(0));
    (tab, shared)
}

fn report(tab: &mut Tab, job: Job, reading: Reading, cx: &mut Context) {
    let probe = tab.finish_probe(job).unwrap();
    tab.on_probed_page(&probe, Some(reading), None, cx);
}

fn next_timer(tab: &Tab, shared: &mut Shared) -> Option<Ms> {
    let cx = shared.at(0);
    tab.timers(cx.config, cx.sources).next()
}

fn reasons(shared: &mut Shared) -> Vec<Option<ReasonCode>> {
    let reason = |effect| if let Effect::Verdict { verdict, .. } = effect { Some(verdict.reason_code) } else { None };
    shared.outbox.take_effects().into_iter().filter_map(reason).collect()
}

#[test]
fn a_probe_that_hangs_is_given_up_and_then_nothing_is_due() {
    let (mut tab, mut shared) = probing();
    assert_eq!(next_timer(&tab, &mut shared), Some(5_000));
    tab.on_tick(&mut shared.at(5_000));
    assert_eq!((reasons(&mut shared), next_timer(&tab, &mut shared)), (vec![None], None));
}

#[test]
fn an_outdated_reading_answers_no_call() {
    let (mut tab, mut shared) = probing();
    tab.read_again(5);
    report(&mut tab, 1, article(1), &mut shared.at(10));
    assert_eq!((reasons(&mut shared), next_timer(&tab, &mut shared)), (vec![], Some(0)));
}

#[test]
fn a_held_call_is_polled_for_and_stopped_when_its_tab_closes() {
    let (mut tab, mut shared) = probing();
    report(&mut tab, 1, wall(1), &mut shared.at(10));
    assert_eq!((tab.held_for(), next_timer(&tab, &mut shared)), (Some(HoldCause::Wall), Some(1_010)));
    tab.on_pushed_page(Some(Reading { closed: true, ..Reading::default() }), None, &mut shared.at(20));
    assert_eq!((reasons(&mut shared), tab.is_closed()), (vec![Some(ReasonCode::TabClosed)], true));
}
