//! The vocabulary of the rule table: where a pattern is looked for, and what a match means.

/// Where a pattern is looked for. Except in selectors, patterns are lower-case substrings, and `*` skips any text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A CSS selector.
    Element,
    /// A frame's address.
    Frame,
    /// A script's address, a form's action or a refresh target.
    Resource,
    /// An inline script, on a page that is not content.
    Script,
    Title,
    /// The title or visible text of a page that is not content.
    Text,
    /// A short body that is JSON, without its spaces and backslashes.
    Json,
    /// A `name: value` line, from its start.
    Header,
    /// The page's address, without the query.
    Url,
}

/// What a match says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A wall, unless the page is content.
    Wall,
    /// A wall if the page is bare. Ordinary pages and app shells carry this too.
    BareWall,
    /// A wall if the status is 403 or 429.
    WallIfDenied,
    /// A wall or an open puzzle wherever it shows.
    Puzzle,
    /// A wall on any page, even where layout is unknown.
    CertainWall,
    /// A refusal, even if the page also looks like a wall.
    Refusal,
    /// The vendor's error page: a refusal if the wording or status agrees.
    ErrorPage,
    /// The widget itself.
    Widget,
    /// What a widget is drawn into.
    Container,
    /// Another vendor's container, which this one draws into if its script is on the page.
    Borrowed,
    /// A container if it is in a form or has a field. Otherwise it is an illustration.
    Picture,
    /// Backs up a container: a site key, or the script that draws widgets.
    Backing,
    /// The field that gets the token.
    Token,
    /// Shows success, for a widget that has no field.
    Solved,
    /// This widget or script shows nothing until it has to.
    Invisible,
    /// The vendor is present, which proves nothing more.
    Present,
    /// One of the general rule's cues.
    Cue(Cue),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    AsksForProof,
    WallTitle,
    Refuses,
    BlamesAutomation,
    Reference,
    WallAddress,
    WallMachinery,
    CaptchaBox,
    CaptchaFrame,
    PuzzleControl,
    Button,
    SetsCookie,
    Reloads,
    Redirects,
    Scripted,
    Computes,
    Refreshes,
    NoIndex,
    OwnContent,
    NamesCaptcha,
    DemandsCaptcha,
    CaptchaIsOff,
}

pub struct Provider {
    pub id: &'static str,
    pub name: &'static str,
    pub token_lifetime_s: Option<u32>,
    /// Each row's patterns are separated by `|`.
    pub signs: &'static [(Meaning, Place, &'static str)],
}

/// The provider of signs that belong to no vendor.
pub const NO_VENDOR: &str = "unknown";

/// The provider of home-made picture captchas.
pub const PICTURE: &str = "image";

/// One pattern of the table.
#[derive(Clone, Copy, Debug)]
pub struct Sign<'a> {
    pub provider: &'a str,
    pub meaning: Meaning,
    pub place: Place,
    pub pattern: &'a str,
}
