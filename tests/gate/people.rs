//! What a person does and says: typed answers, Done, declining, taking control, and requests for help.

use crate::documents::*;
use crate::handoff::turns;
use crate::json::*;
use crate::world::*;
use captcha_gate::ReasonCode::*;
use captcha_gate::detect::Relation::{self, Fills, Sends};
use captcha_gate::detect::{DetectionKind, Proof, WidgetState};
use captcha_gate::{Action, EpisodeEnd, Reading, Reply, Request, Widget};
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
fn a_typed_answer_counts_after_a_pause_on_leaving_the_box_or_on_done() {
    let (mut world, call) = sending(picture(0, false));
    world.show_view(form([picture(1, true)])).at(2_500).show_view(form([picture(5, true)]));
    world.end(call).allowed(6_000).says("typed").omits("token").has(json!({ "page": "unknown" }));

    let (mut world, call) = sending(picture(0, false));
    world.show_view(form([picture(5, false)])).end(call).allowed(1_000);

    let (mut world, call) = sending(picture(0, false));
    world.show_view(form([picture(5, true)])).reply(Reply::Done).end(call).allowed(500).says("typed");
}

#[test]
fn an_action_does_not_overwrite_the_persons_answer() {
    let mut world = staffed(json!({}));
    let call = world.show_view(form([picture(0, false)])).aim(&[Relation::Widget], by_model());
    world.at(500).show_view(form([picture(5, false)])).end(call).blocked(1_000, AlreadyAnswered);
    world.act_on(&[Sends]).allowed(1_000);
}

#[test]
fn on_a_wall_a_typed_answer_releases_only_the_action_that_sends_it() {
    let wall = |widget| Reading { widgets: vec![widget], ..document(1, DetectionKind::Challenge) };
    let mut world = staffed(json!({}));
    let reading = world.show_view(wall(picture(0, false))).request(after());
    let sending = world.aim(&[Sends], by_model());
    world.at(500).show_view(wall(picture(5, false))).end(sending).allowed(1_000).says("typed");
    world.at(1_500).show_view(article(2)).end(reading).allowed(3_000);
}

#[test]
fn an_agent_that_waits_at_a_wall_is_told_to_send_an_answer_that_the_person_left() {
    let wall = |widget| Reading { widgets: vec![widget], ..document(1, DetectionKind::Challenge) };
    for request in [after(), help()] {
        let mut world = staffed(json!({}));
        let waiting = world.show_view(wall(picture(0, false))).request(request);
        world.at(500).show_view(wall(picture(5, false))).end(waiting).allowed(4_000).says("Send it");
        world.act_on(&[Sends]).allowed(4_000);
        let sent = world.request(after());
        world.at(9_500).show_view(article(2)).end(sent).allowed(11_000);
    }
}

#[test]
fn a_form_that_was_sent_during_the_wait_is_not_sent_again() {
    let sent = |widget| form([Widget { sent: true, ..widget }]);
    let (mut world, call) = sending(picture(0, false));
    world.show_view(sent(picture(5, false))).end(call).blocked(1_000, AlreadySent);
    // The agent has been told, so a second try is its own choice.
    world.act_on(&[Sends]).allowed(1_000);

    let (mut world, call) = sending(altcha(1));
    world.show_view(sent(with_token(altcha(1)))).end(call).blocked(1_000, AlreadySent);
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

    for (pause, asked) in [(10_000, 3), (130_000, 5)] {
        let mut world = staffed(json!({}));
        for number in 1..=5 {
            let call = world.show_view(wall_in(number)).request(after());
            world.at(world.now + 500).show_view(article(9)).end(call);
            world.act();
            world.at(world.now + pause);
        }
        assert_eq!(world.asked().len(), asked);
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
