//! The pairs for plain types. A type with private fields has its own pair beside it.

use super::{Storable, stored_as};
use crate::detect::{Proof, Readiness, RefusedRequest, Relation, Starts, WidgetState};
use crate::form::{CaptchaError, Field, FieldKind, Form, News, Progress, Signs, Submission, Trail};
use crate::formats::{form, reading, state, trace_input as input};
use crate::model::{
    Answer, Event, EventType, HandlerAction, Handlers, Provider, Reply, Session, Sight, SourceState, Stats, Stop,
    TargetKind,
};
use crate::text::Label;

impl Storable for Label {
    type Stored = String;

    fn save(&self) -> String {
        self.as_str().into()
    }

    fn restore(stored: String) -> Self {
        stored.into()
    }
}

impl Storable for Provider {
    type Stored = String;

    fn save(&self) -> String {
        self.name().into()
    }

    fn restore(stored: String) -> Self {
        stored.into()
    }
}

impl Storable for Field {
    type Stored = form::Field;

    fn save(&self) -> form::Field {
        (self.key, self.kind.save(), self.value)
    }

    fn restore((key, kind, value): form::Field) -> Self {
        Self { key, kind: FieldKind::restore(kind), value }
    }
}

stored_as!(struct Form => form::Form { element, place, route, buttons, fields, widgets });
stored_as!(enum FieldKind => form::FieldKind { Text, Password, OneTimeCode, Choice, File });
stored_as!(struct Trail => form::Trail { departures, touches, document_touches, announces_changes, submissions });
stored_as!(struct Submission => form::Submission {
    id, form, had_captcha, in_document, progress, is_busy, is_posted_back, answers, signs
});
stored_as!(enum Progress => form::Progress { Invalid, Pressed, Unclear, InFlight, Answered });
stored_as!(struct Signs => form::Signs { captcha_error, other_outcome, news });
stored_as!(enum CaptchaError => form::CaptchaError { Marked, Hinted, Named });
stored_as!(enum News => form::News { Nothing, InForm, More });

stored_as!(struct RefusedRequest => reading::RefusedRequest { provider, serial });
stored_as!(enum Readiness => reading::Readiness { Read, Partial, Loading, Blank, ErrorPage });
stored_as!(enum Relation => reading::Relation { Elsewhere, Fills, Sends, Widget });
stored_as!(enum WidgetState => reading::WidgetState { Unsolved, Loading, Working, Solved, Expired, Failed, Typed });
stored_as!(enum Starts => reading::Starts { Manual, OnLoad, OnFocus, OnSubmit, OnLoadOrSubmit });
stored_as!(enum Proof => reading::Proof { Token, Typed, None });

stored_as!(struct Event => input::Event {
    kind, task_id, challenge_id, provider, task_kind, status, duration_ms, inferred, time_ms, scope, tab, untrusted
});
stored_as!(enum EventType => input::EventType { SolveStarted, SolveProgress, SolveFinished, ChallengeFinished });
stored_as!(enum TargetKind => input::TargetKind { None, Fill, Other });
stored_as!(enum SourceState => input::SourceState { Connecting, Live, Deaf, Ended });
stored_as!(enum Reply => input::Reply {
    Answer(answer), Sight(sight), Session(session), Error(cause), Done, Look, Decline, Working, Refreshed
});
stored_as!(struct Answer => input::Answer { action, message, handled_by, timeout_ms, poll_ms, verifies });
stored_as!(enum HandlerAction => input::HandlerAction { WaitUntilCleared, RetryNewSession, Abort });
stored_as!(enum Sight => input::Sight { Showing, Gone, Unsure });
stored_as!(struct Handlers => input::Handlers { count, then_abort, can_reset });
stored_as!(struct Session => input::Session { has_page, sources, task_timeouts_ms, can_refresh });

stored_as!(struct Stop => state::Stop { decision, reason });
// Errors may quote a page, and sources report their health anew.
stored_as!(struct Stats => state::Stats {
    calls, holds, held_ms, handoffs, probes, failed_probes, partial_probes, outcomes, dropped
} without { sources, last_probe_error, last_handler_error });
