//! The part of CSS that rules use: one element's tag and attributes, and `:not([attribute])`, with no combinator.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Exists,
    Equals,
    HasWord,
    StartsWith,
    EndsWith,
    Contains,
}

#[derive(Clone, Copy, Debug)]
pub struct Test<'a> {
    pub attribute: &'a str,
    pub operator: Operator,
    pub value: &'a str,
    any_case: bool,
    pub negated: bool,
}

#[derive(Clone, Debug)]
pub struct Selector<'a> {
    /// Empty for any tag.
    pub tag: &'a str,
    pub tests: Vec<Test<'a>>,
}

/// Splits off a leading identifier, which may be empty.
fn identifier(text: &str) -> Option<(&str, &str)> {
    let length = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')).count();
    let starts_well =
        !matches!(text.as_bytes(), [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]) && !text.get(..length)?.eq("-");
    text.split_at_checked(length).filter(|_| starts_well)
}

fn name(text: &str) -> Option<(&str, &str)> {
    identifier(text).filter(|(name, _)| !name.is_empty())
}

/// Reads what follows a `[`.
fn attribute_test(text: &str) -> Option<(Test<'_>, &str)> {
    let (attribute, rest) = name(text)?;
    let (operator, length) = match rest.as_bytes() {
        [b']', ..] => {
            return Some((
                Test { attribute, operator: Operator::Exists, value: "", any_case: false, negated: false },
                rest.get(1..)?,
            ));
        }
        [b'=', ..] => (Operator::Equals, 1),
        [b'~', b'=', ..] => (Operator::HasWord, 2),
        [b'^', b'=', ..] => (Operator::StartsWith, 2),
        [b'$', b'=', ..] => (Operator::EndsWith, 2),
        [b'*', b'=', ..] => (Operator::Contains, 2),
        _ => return None,
    };
    let rest = rest.get(length..)?;
    let (value, rest) = match rest.as_bytes() {
        [quote @ (b'"' | b'\''), tail @ ..] => {
            let end = 1 + tail.iter().position(|byte| byte == quote)?;
            (rest.get(1..end)?, rest.get(end + 1..)?)
        }
        _ => name(rest)?,
    };
    if value.is_empty() || value.bytes().any(|byte| byte == b'\\' || byte < b' ') {
        return None;
    }
    let any_case = rest.starts_with(" i");
    let rest = rest.strip_prefix(if any_case { " i]" } else { "]" })?;
    Some((Test { attribute, operator, value, any_case, negated: false }, rest))
}

/// Reads what follows a `:`.
fn negated_test(text: &str) -> Option<(Test<'_>, &str)> {
    let (test, rest) = attribute_test(text.strip_prefix("not([")?)?;
    Some((Test { negated: true, ..test }, rest.strip_prefix(')')?))
}

impl<'a> Selector<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (tag, mut rest) = identifier(text)?;
        let mut tests = Vec::new();
        while let Some((lead, tail)) = rest.split_at_checked(1) {
            let shorthand = |attribute, operator| {
                name(tail)
                    .map(|(value, rest)| (Test { attribute, operator, value, any_case: false, negated: false }, rest))
            };
            let (test, after) = match lead {
                "#" => shorthand("id", Operator::Equals),
                "." => shorthand("class", Operator::HasWord),
                "[" => attribute_test(tail),
                ":" => negated_test(tail),
                _ => None,
            }?;
            tests.push(test);
            rest = after;
        }
        // Negations alone would match nearly every element.
        let names_something = !tag.is_empty() || tests.iter().any(|test| !test.negated);
        (rest.is_empty() && names_something).then_some(Self { tag, tests })
    }
}

impl Test<'_> {
    /// `actual` is the attribute's value, if the element has it.
    pub fn passes(&self, actual: Option<&[u8]>) -> bool {
        actual.is_some_and(|actual| self.matches(actual)) != self.negated
    }

    fn matches(&self, actual: &[u8]) -> bool {
        let wanted = self.value.as_bytes();
        let same = |part: &[u8]| if self.any_case { part.eq_ignore_ascii_case(wanted) } else { part == wanted };
        match self.operator {
            Operator::Exists => true,
            Operator::Equals => same(actual),
            Operator::HasWord => actual.split(u8::is_ascii_whitespace).any(same),
            Operator::StartsWith => actual.get(..wanted.len()).is_some_and(same),
            Operator::EndsWith => actual.get(actual.len().saturating_sub(wanted.len())..).is_some_and(same),
            Operator::Contains => {
                let lead = wanted.first().map_or(0, |byte| byte | 0x20);
                let mut rest = actual;
                while let [byte, tail @ ..] = rest {
                    if byte | 0x20 == lead && rest.get(..wanted.len()).is_some_and(same) {
                        return true;
                    }
                    rest = tail;
                }
                false
            }
        }
    }
}
