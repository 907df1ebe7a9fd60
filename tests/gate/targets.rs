//! A form's widget holds only the action that needs it.

use crate::documents::*;
use crate::handoff::turns;
use crate::json::*;
use crate::world::*;
use captcha_gate::ReasonCode::*;
use captcha_gate::detect::Relation::{self, Elsewhere, Fills, Sends};
use captcha_gate::detect::{Starts, WidgetState};
use captcha_gate::{Action, EpisodeEnd, Reading, Request, TabId, TargetKind, Widget, Work};
use serde_json::json;

#[test]
fn links_and_fields_run_and_ask_nobody_under_every_policy() {
    for policy in ["callback", "wait", "abort"] {
        let mut world = staffed(json!({ "policy": policy }));
        world.show_view(form([altcha(1)])).act_on(&[Elsewhere]).allowed(0).says("rest of the page");
        world.act_on(&[Fills]).allowed(0).silent();
        world.check(Request { target: TargetKind::Fill, ..Request::default() }).allowed(0);
        world.check(after()).allowed(0).silent();
        assert!(world.asked().is_empty());
    }
}

#[test]
fn sending_asks_once_and_shows_that_widget_wherever_it_is() {
    let below = Widget { in_view: false, ..altcha(7) };
    for widget in [altcha(7), Widget { state: WidgetState::Loading, ..below.clone() }, below] {
        for relation in [Sends, Relation::Widget] {
            let mut world = staffed(json!({}));
            let call = world.show_view(form([altcha(1), widget.clone()])).aim(&[Elsewhere, relation], by_model());
            world.at(4_500).show_view(form([altcha(1), with_token(widget.clone())]));
            if relation == Sends {
                world.end(call).allowed(5_000).has(json!({ "pageChanged": null })).says("out of the way");
            } else {
                // The click would untick the box.
                world.end(call).blocked(5_000, AlreadyAnswered);
                world.act_on(&[Elsewhere, Sends]).allowed(5_000);
            }
            let Work::Ask { facts, .. } = &world.asked()[0].work else { panic!() };
            assert_eq!((facts.widget, turns(&world)), (Some(7), vec![(0, 5_000, EpisodeEnd::Cleared)]));
        }
    }
}

#[test]
fn sending_follows_the_other_policies() {
    let page = form([altcha(1)]);
    World::new(json!({ "policy": "abort" })).show_view(page.clone()).act_on(&[Sends]).aborted(0, PolicyAbort);
    let mut world = World::plain();
    world.show_view(page).act_on(&[Sends]).blocked(120_000, WaitTimeout);
    world.act_on(&[Sends]).blocked(120_000, WaitTimeout).says("rest of the page can be used");
    world.act_on(&[Elsewhere]).allowed(120_000);
}

#[test]
fn an_unknown_target_is_held_only_for_a_widget_in_view() {
    let unknown = Request { target: TargetKind::Other, ..Request::default() };
    staffed(json!({})).show_view(form([altcha(1)])).check(unknown.clone()).blocked(120_000, WaitTimeout);
    staffed(json!({})).show_view(form([Widget { in_view: false, ..altcha(1) }])).check(unknown).allowed(0);
}

#[test]
fn other_actions_run_while_a_person_is_awaited_and_after_nobody_came() {
    let mut world = staffed(json!({}));
    let sending = world.show_view(form([altcha(1)])).aim(&[Sends], Request::default());
    world.at(100).act_on(&[Fills]).allowed(100).silent();
    world.ask(Action::Observe).says("Sending its form is held");
    world.end(sending).blocked(120_000, WaitTimeout);
    world.act_on(&[Elsewhere]).allowed(120_000);
    world.act_on(&[Sends]).blocked(120_000, WaitTimeout);
    assert_eq!(world.asked().len(), 1);
}

#[test]
fn one_forms_block_does_not_answer_for_another_form() {
    let mut world = staffed(json!({ "timeoutMs": 1_000 }));
    world.show_view(form([altcha(1), altcha(2)])).act_on(&[Sends, Elsewhere]).blocked(1_000, WaitTimeout);
    world.act_on(&[Elsewhere, Sends]).blocked(2_000, WaitTimeout);
    assert_eq!(world.asked().len(), 2);
}

#[test]
fn a_held_target_stays_with_its_widget_when_the_focus_moves() {
    let mut world = staffed(json!({ "timeoutMs": 5_000 }));
    let call = world.show_view(form([altcha(1)])).aim(&[Sends], Request::default());
    world.at(500).targets.insert(call, vec![Elsewhere]);
    world.at(2_500).targets.clear();
    world.end(call).blocked(5_000, WaitTimeout);
}

#[test]
fn a_call_that_comes_in_mid_probe_gets_its_own_target_read() {
    let mut world = staffed(json!({}));
    world.probe_ms = 100;
    let first = world.show_view(form([altcha(1)])).aim(&[Fills], Request::default());
    let second = world.at(50).aim(&[Elsewhere], Request::default());
    world.end(first).allowed(100);
    world.end(second).allowed(200);
    assert!(world.asked().is_empty());
}

#[test]
fn more_targets_than_one_probe_takes_are_all_read() {
    let mut world = staffed(json!({}));
    world.show_view(form([altcha(1)]));
    let calls: Vec<u64> = (0..150).map(|_| world.aim(&[Fills], Request::default())).collect();
    calls.into_iter().for_each(|call| _ = world.end(call).allowed(0));
    assert_eq!((world.probes().len(), world.asked().len()), (3, 0));
}

#[test]
fn a_wall_and_a_running_solver_hold_every_act() {
    World::plain().show_view(wall()).act_on(&[]).blocked(120_000, WaitTimeout);
    for policy in ["wait", "abort"] {
        let mut world = World::new(json!({ "policy": policy }));
        world.show_view(form([altcha(1)])).event(start("t", "altcha")).act_on(&[Elsewhere]).allowed(20_000);
    }
}

#[test]
fn the_action_that_starts_a_widget_runs() {
    for starts in [Starts::OnSubmit, Starts::OnFocus] {
        let mut world = staffed(json!({}));
        world.show_view(form([automatic(starts, WidgetState::Unsolved)])).act_on(&[Sends]).allowed(0).silent();
        assert!(world.asked().is_empty());
    }
}

#[test]
fn sending_waits_for_a_widget_at_work_and_asks_only_if_it_stops_or_fails() {
    let working = automatic(Starts::OnLoad, WidgetState::Working);
    let asked_at = |first: &Widget, next: Widget| {
        let mut world = staffed(json!({}));
        let call = world.show_view(form([first.clone()])).aim(&[Sends], Request::default());
        world.at(2_500).show_view(form([next])).end(call);
        world.asked().first().map(|asked| asked.at)
    };
    assert_eq!(asked_at(&working, with_token(working.clone())), None);
    assert_eq!(asked_at(&working, automatic(Starts::OnLoad, WidgetState::Failed)), Some(3_000));
    assert_eq!(asked_at(&working, working.clone()), Some(20_000));
    let idle = automatic(Starts::OnLoad, WidgetState::Unsolved);
    assert_eq!(asked_at(&idle, idle.clone()), Some(8_000));
}

#[test]
fn a_widget_that_does_not_start_on_focus_needs_somebody() {
    let mut world = staffed(json!({}));
    world.show_view(form([automatic(Starts::OnFocus, WidgetState::Unsolved)])).act_on(&[Fills]).allowed(0);
    world.at(1_000).act_on(&[Sends]).blocked(121_000, WaitTimeout);
    assert_eq!(world.asked()[0].at, 8_000);
}

#[test]
fn an_invisible_widget_is_waited_for_and_nobody_is_asked_about_it() {
    let invisible = Widget { hidden: true, in_view: false, ..automatic(Starts::OnLoad, WidgetState::Unsolved) };
    let page = Reading { widgets: vec![invisible], ..article(1) };
    let mut world = staffed(json!({}));
    world.show_view(page).act().allowed(0).silent().has(json!({ "page": "clear" }));
    world.act_on(&[Sends]).allowed(8_000);
    assert!(world.asked().is_empty());
}

#[test]
fn a_widget_that_was_only_hidden_is_not_cleared() {
    let hidden = Reading { widgets: vec![Widget { hidden: true, in_view: false, ..altcha(1) }], ..article(1) };
    for target in [Some([Sends]), None] {
        let mut world = staffed(json!({}));
        world.show_view(form([altcha(1)]));
        let call = match target {
            Some(relations) => world.aim(&relations, Request::default()),
            None => world.call(),
        };
        world.at(500).show_view(hidden.clone()).end(call).blocked(120_000, WaitTimeout);
    }
}

#[test]
fn a_widgets_own_expiry_counts_at_once() {
    let mut world = staffed(json!({ "timeoutMs": 1_000 }));
    world.show_view(form([with_token(altcha(1))])).act_on(&[Fills]).has(json!({ "page": "clear" }));
    let expired = form([Widget { state: WidgetState::Expired, ..altcha(1) }]);
    world.show_view(expired).act_on(&[Sends]).blocked(1_000, WaitTimeout).says("expired");
}

#[test]
fn a_solver_gets_its_grace_from_when_the_widget_appeared() {
    let mut world = staffed(json!({ "sources": [{ "name": "s", "start": FUNCTION }] }));
    world.show_view(form([altcha(1)])).act_on(&[Fills]);
    world.at(6_000).act_on(&[Sends]);
    assert_eq!(world.asked()[0].at, 8_000);
}

#[test]
fn following_a_link_ends_the_request_about_the_form_beside_it() {
    let mut world = staffed(json!({ "maxHoldMs": 100 }));
    world.show_view(form([altcha(1)])).act_on(&[Sends]).blocked(100, StillWaiting);
    world.act_on(&[Elsewhere]).allowed(100);
    world.show_view(Reading { widgets: vec![altcha(1)], ..article(2) }).check(after()).allowed(100);
    assert_eq!(turns(&world), [(0, 100, EpisodeEnd::Left)]);
}

#[test]
fn a_block_on_a_widget_below_the_fold_lets_no_unknown_target_past_one_in_view() {
    let mut world = staffed(json!({ "timeoutMs": 1_000 }));
    world.show_view(form([Widget { in_view: false, ..altcha(1) }, altcha(2)]));
    world.act_on(&[Sends, Elsewhere]).blocked(1_000, WaitTimeout);
    assert_eq!(world.act().verdict.reason_code, Some(WaitTimeout));
}

#[test]
fn other_actions_run_while_the_awaited_widget_is_scrolled_away() {
    let mut world = staffed(json!({}));
    world.show_view(form([altcha(1)])).call();
    world.at(100).show_view(form([Widget { in_view: false, ..altcha(1) }])).act_on(&[Elsewhere]).allowed(100);
}

#[test]
fn a_target_is_looked_for_though_the_first_report_was_under_way() {
    let mut world = staffed(json!({ "timeoutMs": 1_000 }));
    world.probe_ms = 400;
    world.show_view(Reading { tab: Some(TabId::new("a")), ..form([Widget { in_view: false, ..altcha(1) }]) }).call();
    assert_eq!(world.at(100).act_on(&[Sends]).verdict.reason_code, Some(WaitTimeout));
}

#[test]
fn a_form_waits_for_its_own_widget_whatever_another_call_faces() {
    let working = automatic(Starts::OnLoad, WidgetState::Working);
    let mut world = World::plain();
    let sending = world.show_view(form([working.clone(), altcha(2)])).aim(&[Sends, Elsewhere], Request::default());
    world.call();
    world.at(2_500).show_view(form([with_token(working), altcha(2)])).end(sending).allowed(3_000);
}
