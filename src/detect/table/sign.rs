//! The vocabulary of the rule table: where a pattern is looked for, and what a match means.

/// Where a pattern is looked for. Except in selectors, patterns are lower-case substrings, and `*` skips any text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A CSS selector.
    Element,
    /// A frame's address.
    Frame,
    /// A CSS selector, in the frame of the provider's open puzzle.
    InPuzzle,
    /// A script's address, a form's action or a refresh target.
    Resource,
    /// An inline script, on a page that is not content.
    Script,
    Title,
    /// The whole title, or a whole part of it, as in `Blocked - Example`.
    TitlePart,
    /// The title or visible text of a page that is not content.
    Text,
    /// The text of a layer that covers the page.
    OverlayText,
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
    /// A wall if it is in a layer that covers the page.
    Overlay,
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
    /// A picture that is named as a captcha's. With no place to answer it, it is an illustration.
    Picture,
    /// Backs up a container: a site key, or the script that draws widgets.
    Backing,
    /// A script that may draw nothing until a form is sent.
    Launcher,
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

/// What the general rules look for. None decides alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// Words that ask the visitor to show that they are a person.
    AsksForProof,
    /// Those of them that say what to do, or that a check is running.
    SetsTask,
    /// A word such as "please".
    Pleads,
    /// Words such as "to continue".
    BarsTheWay,
    MentionsCaptcha,
    OneTimeCode,
    /// A single word such as "verifying".
    Checking,
    /// The same, in the title.
    CheckingTitle,
    /// A single word such as "browser".
    CheckedThing,
    /// An age, a payment or a sign-in.
    OtherCheck,
    /// The visitor is told that a check is over.
    Passed,
    /// A title with words that walls use.
    WallTitle,
    /// A title that is only the name of a check.
    CheckTitle,
    Refuses,
    RefusalTitle,
    /// A title that bans the visitor, or blames automation.
    BlamingTitle,
    /// The words of a plain 403.
    Forbids,
    /// A refusal of this visitor.
    Bans,
    LimitsRate,
    /// Words such as "slow down", or 429 as a title.
    Hurries,
    /// Words such as "try again".
    Defers,
    BlamesAutomation,
    /// A single word such as "suspicious" or "robot".
    Suspects,
    /// A single word such as "blocked".
    RefusalWord,
    /// Words such as "your request".
    RefusedThing,
    /// Words such as "your IP address", for what a firewall knows a visitor by.
    Client,
    /// A word such as "your".
    Addresses,
    /// A word for a program.
    Robots,
    /// The page is help, a search, a preview or a part of an application, so it may speak of a wall without being one.
    Discusses,
    /// A sign-in, a country or a law.
    OtherCause,
    /// What to do if the refusal is a mistake.
    Advises,
    /// An incident's id, or the visitor's address.
    Reference,
    /// The visitor is told that they are in a queue.
    InQueue,
    /// Other words of a waiting room.
    QueueTalk,
    QueueTitle,
    WallAddress,
    /// A form or redirect that is named as a captcha's.
    CaptchaForm,
    CaptchaBox,
    CaptchaFrame,
    PuzzleControl,
    Button,
    Image,
    /// A field that no captcha has.
    PersonalField,
    Password,
    /// The site's header, navigation or footer.
    Landmark,
    /// A script whose address names a check.
    CheckScript,
    /// The code of a large site's own check.
    KnownCheck,
    /// An inline script that names a check.
    CheckCode,
    /// The page says that it needs scripts or cookies.
    NeedsScripts,
    ProvesWork,
    SetsCookie,
    Reloads,
    Redirects,
    SubmitsForm,
    Scripted,
    /// Obfuscated code, hashing, or a test for automation.
    Computes,
    Refreshes,
    NoIndex,
    /// An article, an app's mount point, or a canonical address.
    OwnContent,
    MountPoint,
    Article,
    /// A description for search engines, or a manifest.
    Described,
    /// JSON that has the word.
    NamesCaptcha,
    /// JSON with an error code that asks for one.
    DemandsCaptcha,
    /// JSON that says that none is needed.
    CaptchaIsOff,
}

impl Cue {
    /// Its name in a detection's evidence.
    pub fn name(self) -> &'static str {
        match self {
            Self::AsksForProof => "asks-for-proof",
            Self::SetsTask => "sets-task",
            Self::Pleads => "pleads",
            Self::BarsTheWay => "bars-the-way",
            Self::MentionsCaptcha => "mentions-captcha",
            Self::OneTimeCode => "one-time-code",
            Self::Checking => "checking",
            Self::CheckingTitle => "checking-title",
            Self::CheckedThing => "checked-thing",
            Self::OtherCheck => "other-check",
            Self::Passed => "passed",
            Self::WallTitle => "wall-title",
            Self::CheckTitle => "check-title",
            Self::Refuses => "refuses",
            Self::RefusalTitle => "refusal-title",
            Self::BlamingTitle => "blaming-title",
            Self::Forbids => "forbids",
            Self::Bans => "bans",
            Self::LimitsRate => "limits-rate",
            Self::Hurries => "hurries",
            Self::Defers => "defers",
            Self::BlamesAutomation => "blames-automation",
            Self::Suspects => "suspects",
            Self::RefusalWord => "refusal-word",
            Self::RefusedThing => "refused-thing",
            Self::Client => "names-client",
            Self::Addresses => "addresses",
            Self::Robots => "names-robots",
            Self::Discusses => "discusses",
            Self::CheckCode => "check-code",
            Self::NeedsScripts => "needs-scripts",
            Self::MountPoint => "mount-point",
            Self::OtherCause => "other-cause",
            Self::Advises => "advises",
            Self::Reference => "incident-reference",
            Self::InQueue => "in-queue",
            Self::QueueTalk => "queue-talk",
            Self::QueueTitle => "queue-title",
            Self::WallAddress => "wall-address",
            Self::CaptchaForm => "wall-machinery",
            Self::CaptchaBox => "captcha-box",
            Self::CaptchaFrame => "captcha-frame",
            Self::PuzzleControl => "puzzle-control",
            Self::Button => "button",
            Self::Image => "image",
            Self::PersonalField => "personal-field",
            Self::Password => "password",
            Self::Landmark => "landmark",
            Self::CheckScript => "check-script",
            Self::KnownCheck => "known-check",
            Self::ProvesWork => "proof-of-work",
            Self::SetsCookie => "sets-cookie",
            Self::Reloads => "reloads",
            Self::Redirects => "redirects",
            Self::SubmitsForm => "submits-form",
            Self::Scripted => "scripted",
            Self::Computes => "computes",
            Self::Refreshes => "refreshes",
            Self::NoIndex => "no-index",
            Self::OwnContent => "own-content",
            Self::Article => "article",
            Self::Described => "described",
            Self::NamesCaptcha => "names-captcha",
            Self::DemandsCaptcha => "demands-captcha",
            Self::CaptchaIsOff => "captcha-is-off",
        }
    }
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

/// The providers of sites' own captchas: one with an answer to type or choose, a slider, and a button to hold.
pub const PICTURE: &str = "image";
pub const SLIDER: &str = "slider";
pub const HOLD: &str = "hold";

/// One pattern of the table.
#[derive(Clone, Copy, Debug)]
pub struct Sign<'a> {
    pub provider: &'a str,
    pub meaning: Meaning,
    pub place: Place,
    pub pattern: &'a str,
}

impl Sign<'_> {
    /// Whether it can matter on a page that is content. The rest are not looked for there, which saves time.
    pub fn matters_on_content(&self) -> bool {
        !matches!(self.meaning, Meaning::Wall | Meaning::BareWall | Meaning::ErrorPage | Meaning::Cue(_))
    }

    pub fn is_widget(&self) -> bool {
        matches!(self.meaning, Meaning::Widget | Meaning::Container)
    }
}
