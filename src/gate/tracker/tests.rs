use super::*;
use crate::gate::samples::*;
use crate::model::Request;
use crate::page::samples::*;

fn rule(tracker: &mut Tracker, reading: Reading, cx: &mut Context) -> Ruling {
    let calls = calls([Request::default()]);
    tracker.read(Some(reading), None, cx.now, cx.now, cx.outbox);
    tracker.review(true, &calls, cx);
    tracker.rule(&calls, cx).0
}

#[test]
fn a_wall_is_one_episode_and_one_handoff_also_across_a_restore() {
    let (mut tracker, mut shared) = (Tracker::default(), Shared::new(Policy::Callback));
    rule(&mut tracker, wall(1), &mut shared.at(0));
    let mut tracker = Tracker::restore(tracker.save());
    rule(&mut tracker, wall(1), &mut shared.at(1_000));
    assert_eq!((tracker.open_episode(), started(&mut shared.outbox).len()), (Some(1), 1));

    assert!(matches!(rule(&mut tracker, article(2), &mut shared.at(2_000)), Ruling::Hold { until: 3_000, .. }));
    assert_eq!(rule(&mut tracker, article(2), &mut shared.at(3_000)), Ruling::Allow(Basis::Page));
    assert_eq!((tracker.open_episode(), stopped(&mut shared.outbox)), (None, vec![(1, Some(EpisodeEnd::Cleared))]));
}

#[test]
fn a_dismissal_lasts_until_a_solver_starts() {
    let (mut tracker, mut shared) = (Tracker::default(), Shared::new(Policy::Wait));
    rule(&mut tracker, wall(1), &mut shared.at(0));
    tracker.dismiss(&mut shared.at(1));
    assert_eq!(rule(&mut tracker, wall(1), &mut shared.at(2)), Ruling::Allow(Basis::Dismissed));
    tracker.note_solver_start();
    assert!(matches!(rule(&mut tracker, wall(1), &mut shared.at(3)), Ruling::Hold { cause: HoldCause::Wall, .. }));
}
