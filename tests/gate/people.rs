//! What a person does and says: typed answers, Done, declining, taking control, and requests for help.

use crate::documents::*;
use crate::handoff::turns;
use crate::json::*;
use crate::world::*;
use captcha_gate::ReasonCode::*;
use captcha_gate::detect::Relation::{self, Fills, Sends};
use captcha_gate::detect::{DetectionKind, Proof, WidgetState};
use captcha_gate::{Action, EpisodeEnd, Form, Reading, Reply, Request, Trail, Widget};
use serde_json::json;

fn picture(edits: u32, focused: bool) -> Widget {
    let state = if edits == 0 { WidgetState::Unsolved } else { WidgetState::Typed };
    Widget { proof: Proof::Typed, state, token_mark: Some(edits), focused, ..altcha(1) }
}

/// A call that sends the widget's form waits at 500 ms, and a person has been asked.
fn sending(widget: Widget) -> (World, u64) {
    let mut world = staffed(json!({}));
    let call = world.show_view(form([widget])).aim(&[Sends], by_model());
    world.at(500);
    (world, call)
}

#[test]
fn a_typed_answer_counts_on_done_or_after_a_long_pause_and_not_on_leaving_the_box() {
    let (mut world, call) = sending(picture(0, false));
    world.show_view(form([picture(1, true)])).at(4_500).show_view(form([picture(5, false)]));
    world.end(call).allowed(20_000).says("typed").omits("token").has(json!({ "page": "unknown" }));

    let (mut world, call) = sending(picture(0, false));
    world.reply(Reply::Working).show_view(form([picture(5, false)])).at(50_000);
    world.reply(Reply::Done).end(call).allowed(50_000);

    let (mut world, call) = sending(picture(0, false));
    world.show_view(form([picture(5, true)])).reply(Reply::Done).end(call).allowed(500).says("typed");
}

#[test]
fn an_action_does_not_overwrite_the_persons_answer() {
    let mut world = staffed(json!({}));
    let call = world.show_view(form([picture(0, false)])).aim(&[Relation::Widget], by_model());
    world.at(500).show_view(form([picture(5, false)])).reply(Reply::Done).end(call).blocked(500, AlreadyAnswered);
    world.act_on(&[Sends]).allowed(500);
}

#[test]
fn on_a_wall_a_typed_answer_releases_only_the_action_that_sends_it() {
    let wall = |widget| Reading { widgets: vec![widget], ..document(1, DetectionKind::Challenge) };
    let mut world = staffed(json!({}));
    let reading = world.show_view(wall(picture(0, false))).request(after());
    let sending = world.aim(&[Sends], by_model());
    world.at(500).show_view(wall(picture(5, false))).reply(Reply::Done).end(sending).allowed(500).says("typed");
    world.at(1_500).show_view(article(2)).end(reading).allowed(2_500);
}

#[test]
fn an_agent_that_waits_at_a_wall_is_told_to_send_an_answer_that_the_person_left() {
    let wall = |widget| Reading { widgets: vec![widget], ..document(1, DetectionKind::Challenge) };
    for request in [after(), help()] {
        let mut world = staffed(json!({}));
        let waiting = world.show_view(wall(picture(0, false))).request(request);
        world.at(500).show_view(wall(picture(5, false))).end(waiting).allowed(16_000).says("Send it");
        world.act_on(&[Sends]).allowed(16_000);
        let sent = world.request(after());
        world.at(19_500).show_view(article(2)).end(sent).allowed(21_000);
    }
}

#[test]
fn a_form_that_was_sent_during_the_wait_is_not_sent_again_though_no_request_can_be_heard() {
    let page = |widget| Reading { forms: vec![Form { widgets: vec![1], ..Form::default() }], ..form([widget]) };
    for (unsolved, answered) in [(picture(0, false), picture(5, false)), (altcha(1), with_token(altcha(1)))] {
        let mut world = staffed(json!({}));
        let call = world.show_view(page(unsolved)).aim(&[Sends], by_model());
        world.at(500).show_view(page(Widget { sent: true, ..answered })).end(call).blocked(1_000, AlreadySent);
        world.check(after()).allowed(1_000).has(json!({ "form": "sent" }));
    }
}

#[test]
fn done_counts_as_a_word_only_where_the_page_cannot_tell() {
    let (mut world, call) = sending(Widget { proof: Proof::None, ..altcha(1) });
    world.reply(Reply::Done).end(call).allowed(500).says("unconfirmed").has(json!({ "page": "unknown" }));
    world.act_on(&[Sends]).allowed(500);

    for widget in [altcha(1), picture(0, true)] {
        let (mut world, call) = sending(widget);
        world.reply(Reply::Done).end(call).blocked(120_000, WaitTimeout);
        assert_eq!(world.still_showing, [500]);
    }
}

#[test]
fn done_waits_for_a_widget_that_is_still_working() {
    let (mut world, call) = sending(altcha(1));
    world.show_view(form([Widget { state: WidgetState::Working, ..altcha(1) }])).reply(Reply::Done);
    world.at(2_000).show_view(form([with_token(altcha(1))])).end(call).allowed(2_500);
    assert!(world.still_showing.is_empty());
}

#[test]
fn declining_goes_to_the_next_handler_and_then_blocks() {
    let mut world = staffed(json!({ "handler": [FUNCTION, FUNCTION] }));
    let call = world.show_view(wall()).call();
    world.at(500).reply(Reply::Decline).at(900).reply(Reply::Decline).end(call).blocked(900, Declined);
    world.check(help()).blocked(900, Declined);
    assert_eq!(turns(&world), [(0, 500, EpisodeEnd::Escalated), (500, 900, EpisodeEnd::Declined)]);
}

#[test]
fn a_person_at_work_is_not_cut_off_and_has_the_tab_to_themselves() {
    let (mut world, call) = sending(altcha(1));
    world.at(100_000).reply(Reply::Working).answer(json!({ "timeoutMs": 1_000 })).at(101_000);
    let others = [world.begin(Action::Observe), world.aim(&[Fills], Request::default())];
    let brief = Request { max_hold_ms: Some(100), ..Action::Observe.into() };
    world.check(brief).blocked(101_100, StillWaiting).says("A person is working");
    world.at(150_000).reply(Reply::Working).end(call).blocked(210_000, WaitTimeout);
    others.into_iter().for_each(|call| _ = world.end(call).allowed(210_000));
}

#[test]
fn work_that_never_stops_extends_the_wait_by_half_an_hour_and_no_more() {
    let (mut world, call) = sending(altcha(1));
    for time in (100_000..1_920_000).step_by(30_000) {
        world.at(time).reply(Reply::Working);
    }
    world.end(call).blocked(120_000 + 1_800_000, WaitTimeout);
}

#[test]
fn help_with_a_captcha_that_the_gate_cannot_see_ends_on_done_or_a_new_page() {
    let asking = || {
        let mut world = staffed(json!({}));
        let call = world.show_view(article(1)).request(help());
        world.at(4_500);
        (world, call)
    };
    let (mut world, call) = asking();
    let acting = world.call();
    world.reply(Reply::Done).end(call).allowed(4_500).says("unconfirmed").has(json!({ "page": "unknown" }));
    world.end(acting).allowed(4_500);

    let (mut world, call) = asking();
    world.show_view(article(2)).end(call).allowed(5_000).has(json!({ "pageChanged": true }));

    let (mut world, call) = asking();
    world.end(call).blocked(120_000, WaitTimeout).omits("not run");
    world.act().allowed(120_000).silent();
}

#[test]
fn help_joins_a_handoff_and_asks_again_only_after_it_timed_out() {
    let mut world = staffed(json!({ "timeoutMs": 5_000, "maxHandoffsPerHour": 2 }));
    world.show_view(form([Widget { in_view: false, ..altcha(1) }]));
    world.check(Request { max_hold_ms: Some(100), ..help() }).blocked(100, StillWaiting).says("ask again");
    world.check(help()).blocked(5_000, WaitTimeout);
    world.check(help()).blocked(10_000, WaitTimeout);
    world.check(help()).blocked(10_000, HandoffLimit);
    assert_eq!(world.asked().len(), 2);
}

#[test]
fn help_with_no_handler_says_so_at_once() {
    World::plain().check(help()).blocked(0, NoHandler);
    World::no_page().check(help()).blocked(0, NoHandler);
    World::plain().show_view(form([altcha(1)])).check(help()).blocked(0, NoHandler);
}

#[test]
fn a_wall_that_keeps_coming_back_is_given_up() {
    let mut world = staffed(json!({}));
    let call = world.show_view(wall_in(1)).call();
    (2..5).for_each(|number| _ = world.at(i64::from(number) * 2_000 - 500).show_view(wall_in(number)));
    world.end(call).blocked(8_000, Loop).says("may not admit an automated browser");
    assert_eq!(turns(&world), [(0, 8_000, EpisodeEnd::Loop)]);
}

#[test]
fn walls_that_each_give_way_to_a_page_are_no_loop() {
    let mut world = staffed(json!({}));
    for number in 1..=5 {
        let call = world.show_view(wall_in(number)).request(after());
        world.at(world.now + 500).show_view(article(9)).end(call);
        world.act().allowed(world.now);
    }
    assert_eq!(world.asked().len(), 5);
}

#[test]
fn a_wall_that_comes_back_is_a_loop_only_if_somebody_touched_it() {
    for (touches_each, reason) in [(1, Loop), (0, WaitTimeout)] {
        let page = |number, touches| {
            let trail = Some(Trail { touches: touches * touches_each, ..Trail::default() });
            Reading { trail, automatic: true, ..wall_in(number) }
        };
        let mut world = staffed(json!({}));
        let call = world.show_view(page(1, 0)).call();
        (2..8).for_each(|number| _ = world.at(i64::from(number) * 5_000).show_view(page(number, number)));
        assert_eq!(world.end(call).verdict.reason_code, Some(reason));
    }
}

#[test]
fn a_wall_that_reloads_itself_is_no_loop() {
    let mut world = staffed(json!({}));
    let call = world.call();
    for number in 1..20 {
        world.show_view(Reading { automatic: true, ..wall_in(number) }).at(i64::from(number) * 5_000);
    }
    world.end(call).blocked(120_000, WaitTimeout);
}

#[test]
fn done_at_a_wall_releases_the_agent_though_the_person_had_taken_over() {
    let wall = |widget| Reading { widgets: vec![widget], ..document(1, DetectionKind::Challenge) };
    let mut world = staffed(json!({}));
    let waiting = world.show_view(wall(picture(0, false))).request(after());
    world.at(500).reply(Reply::Working).show_view(wall(picture(5, false))).at(20_000);
    world.reply(Reply::Done).end(waiting).allowed(20_000).says("Send it");
    world.act_on(&[Sends]).allowed(20_000);
}

#[test]
fn a_person_has_time_to_press_a_walls_button_after_completing_its_widget() {
    let solved = || {
        let mut world = staffed(json!({}));
        let wall = Reading { widgets: vec![altcha(1)], ..document(1, DetectionKind::Challenge) };
        let call = world.show_view(wall).request(after());
        world.at(500).show_view(form([with_token(altcha(1))]));
        (world, call)
    };
    let (mut world, call) = solved();
    world.at(3_500).show_view(article(2)).end(call).allowed(4_000).has(json!({ "pageChanged": true }));
    let (mut world, call) = solved();
    world.end(call).allowed(6_000).says("token");
}
