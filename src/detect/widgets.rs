//! Sorts marks into widgets, and gives each token to the widget that it belongs to.

use super::Shown;
use super::hits::{Case, Hit, Hits};
use super::judge::weight;
use super::plan::is_widget;
use super::rules::{Meaning, NO_VENDOR, Place};

/// A field further than this many levels above a widget's outermost part is not its own.
const FIELD_REACH: usize = 3;

pub struct Widget<'a> {
    pub case: Case<'a>,
    /// `Hidden` also for an idle invisible widget.
    pub shown: Shown,
    pub covers: bool,
    pub solved: bool,
    pub token_mark: Option<u32>,
}

fn shared_levels(one: &[u32], other: &[u32]) -> usize {
    one.iter().zip(other).take_while(|(one, other)| one == other).count()
}

/// Paths share long beginnings, so the end is compared first.
fn is_within(inner: &[u32], outer: &[u32]) -> bool {
    inner.get(..outer.len()).is_some_and(|start| start.last() == outer.last() && start == outer)
}

fn is_same(one: &[u32], other: &[u32]) -> bool {
    one.len() == other.len() && is_within(one, other)
}

/// A field that marks a widget stands for its parent, whose closed shadow root holds the frame.
fn is_field(hit: &Hit) -> bool {
    hit.sign.pattern.starts_with("input")
}

fn place<'a>(hit: &Hit<'a>) -> &'a [u32] {
    hit.path().split_last().filter(|_| is_field(hit)).map_or(hit.path(), |(_, parent)| parent)
}

pub fn find<'a>(hits: &Hits<'a>) -> Vec<Widget<'a>> {
    // The innermost parts. A wrapper around two widgets is a part of both.
    let mut cores: Vec<&Hit> = Vec::new();
    for part in hits.all.iter().filter(|hit| hit.mark.is_some() && is_widget(&hit.sign)) {
        let path = place(part);
        if !cores.iter().any(|core| is_within(place(core), path)) {
            cores.retain(|core| !is_within(path, place(core)));
            cores.push(part);
        }
    }
    let fields: Vec<(&Hit, &[u32])> = (hits.all.iter())
        .filter(|hit| hit.means(Meaning::Token))
        .filter_map(|field| Some((field, owner(field, &cores)?)))
        .collect();
    cores.iter().map(|core| assemble(hits, place(core), &fields)).filter(|widget| widget.case.score > 0).collect()
}

/// The nearest widget. Among siblings, it is the last one before the field.
fn owner<'a>(field: &Hit, cores: &[&Hit<'a>]) -> Option<&'a [u32]> {
    let position = |hit: &Hit| hit.mark.map(std::ptr::from_ref);
    let nearness = |core: &&&Hit| {
        let before = Some(position(core)).filter(|&at| at <= position(field));
        (shared_levels(place(core), field.path()), core.sign.provider == field.sign.provider, before)
    };
    cores.iter().max_by_key(nearness).map(|core| place(core))
}

fn assemble<'a>(hits: &Hits<'a>, core: &[u32], fields: &[(&Hit<'a>, &[u32])]) -> Widget<'a> {
    let related = |hit: &&Hit| hit.mark.is_some() && (is_within(core, place(hit)) || is_within(hit.path(), core));
    let members: Vec<&Hit> = hits.all.iter().filter(related).collect();
    let parts = || members.iter().copied().filter(|hit| is_widget(&hit.sign));

    let outermost = parts().map(|part| place(part).len()).min().unwrap_or_default();
    let nearness = |field: &Hit| shared_levels(core, field.path());
    let mut own: Vec<&Hit> = (fields.iter())
        .filter(|(field, owner)| is_same(owner, core) && nearness(field) + FIELD_REACH >= outermost)
        .map(|(field, _)| *field)
        .collect();

    let named = parts().filter(|part| part.sign.provider != NO_VENDOR);
    // A bare site key goes to the vendor whose script is on the page, as does a borrowed class name.
    let loaded = hits.all.iter().filter(|hit| {
        hit.means(Meaning::Backing) && hit.mark.is_none() && parts().all(|part| part.means(Meaning::Container))
    });
    let mut providers: Vec<&str> = Vec::new();
    for hit in named.chain(loaded).chain(parts()) {
        if !providers.contains(&hit.sign.provider) {
            providers.push(hit.sign.provider);
        }
    }
    let case = providers.iter().map(|id| weigh(hits, id, &members, &own)).fold(Case::default(), Case::or_stronger);

    own.retain(|field| Some(field.sign.provider) == case.provider);
    let nearest = own.iter().map(|field| nearness(field)).max();
    let token_mark = (own.iter().filter(|field| Some(nearness(field)) == nearest))
        .find_map(|field| field.mark.filter(|mark| !mark.dotted)?.value_hash);
    let shows_success = |hit: &&Hit| hit.means(Meaning::Solved) && !hit.is_hidden();
    Widget {
        shown: shown(hits, &members, case.provider.unwrap_or_default()),
        covers: parts().any(|part| part.mark.is_some_and(|mark| mark.covers)),
        solved: token_mark.is_some() || members.iter().any(shows_success),
        token_mark,
        case,
    }
}

fn weigh<'a>(hits: &Hits<'a>, provider: &'a str, members: &[&Hit<'a>], fields: &[&Hit<'a>]) -> Case<'a> {
    let member =
        |meaning, owner: &str| members.iter().copied().find(|hit| hit.means(meaning) && hit.sign.provider == owner);
    let mut case = Case::about(provider);
    case.add(weight::DECISIVE, member(Meaning::Widget, provider));
    let field = fields.iter().copied().find(|field| field.sign.provider == provider);
    let in_form = |hit: &Hit| hit.mark.is_some_and(|mark| mark.in_form);
    let picture = member(Meaning::Picture, provider).filter(|picture| field.is_some() || in_form(picture));
    let script = hits.on_page(provider, Meaning::Backing);
    let named = member(Meaning::Container, provider).or(script.and(member(Meaning::Borrowed, provider)));
    let container = named.or(member(Meaning::Container, NO_VENDOR)).or(picture);
    case.add(weight::CONTAINER, container);
    case.add(weight::SUPPORT, field);
    case.add(weight::SUPPORT, script);
    let site_key = member(Meaning::Backing, NO_VENDOR).filter(|_| named.is_some() && provider != NO_VENDOR);
    case.add(weight::SUPPORT, site_key);
    if site_key.is_none() && container.is_some_and(in_form) {
        case.add_structure(weight::SUPPORT, "in-form");
    }
    case
}

/// A frame knows best whether the widget shows, then the element around a closed shadow root, then the container.
fn shown(hits: &Hits, members: &[&Hit], provider: &str) -> Shown {
    let invisible: Vec<&[u32]> =
        members.iter().filter(|hit| hit.means(Meaning::Invisible)).map(|hit| hit.path()).collect();
    let parts = || members.iter().filter(|hit| is_widget(&hit.sign));
    let shown_of = |hit: &&Hit| {
        hit.mark
            .filter(|_| !invisible.iter().any(|path| is_same(path, hit.path())))
            .map_or(Shown::Hidden, |mark| mark.shown)
    };
    let frame = parts().filter(|hit| hit.sign.place == Place::Frame).map(shown_of).max();
    let host = parts().filter(|hit| is_field(hit)).map(shown_of).max();
    let innermost = parts().max_by_key(|hit| hit.path().len()).map(shown_of);
    let scored_only =
        hits.on_page(provider, Meaning::Invisible).is_some() && parts().all(|hit| hit.sign.provider == NO_VENDOR);
    match frame.or(host) {
        Some(Shown::Unknown) | None if !invisible.is_empty() || scored_only => Shown::Hidden,
        Some(shown) => shown,
        None => innermost.unwrap_or_default(),
    }
}
