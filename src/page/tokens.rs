//! How old the tokens in a page's widgets are.

use super::reading::Widget;
use crate::detect::Rules;
use crate::formats::page as stored;
use crate::model::{Ms, Provider};
use crate::storing::{Storable, stored_as};

#[derive(Clone, Debug, PartialEq)]
struct Token {
    provider: Provider,
    mark: Option<u32>,
    since: Ms,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tokens(Vec<Token>);

impl Tokens {
    pub fn update(&mut self, widgets: &[Widget], now: Ms) {
        let token = |widget: &Widget| Token {
            provider: widget.provider.clone(),
            mark: widget.token_mark,
            since: self.find(widget).map_or(now, |token| token.since),
        };
        self.0 = widgets.iter().filter(|widget| widget.solved && !widget.hidden).map(token).collect();
    }

    fn find(&self, widget: &Widget) -> Option<&Token> {
        self.0.iter().find(|token| token.provider.is(&widget.provider) && token.mark == widget.token_mark)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, provider: &Provider) -> bool {
        self.0.iter().any(|token| token.provider.is(provider))
    }

    pub fn has_expired(&self, widget: &Widget, now: Ms, rules: &Rules) -> bool {
        match (self.find(widget), rules.token_lifetime_ms(widget.provider.id())) {
            (Some(token), Some(lifetime_ms)) => widget.solved && now - token.since >= Ms::from(lifetime_ms),
            _ => false,
        }
    }

    /// Without a mark, a new token cannot be told from the old one, so a solver's success renews it.
    pub fn renew(&mut self, provider: &Provider) {
        self.0.retain(|token| token.mark.is_some() || !token.provider.may_be(provider));
    }

    pub fn save(&self) -> Vec<stored::Token> {
        self.0.save()
    }

    pub fn restore(stored: Vec<stored::Token>) -> Self {
        Self(Vec::restore(stored))
    }
}

stored_as!(struct Token => stored::Token { provider, mark, since });

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::samples::*;

    /// hCaptcha's tokens last two minutes.
    fn has_expired(tokens: &Tokens, widget: &Widget, now: Ms) -> bool {
        tokens.has_expired(widget, now, &Rules::default())
    }

    #[test]
    fn a_token_ages_from_its_first_reading_and_a_new_one_starts_afresh() {
        let [first, second] = [1, 2].map(|mark| Widget { token_mark: Some(mark), ..solved(1) });
        let mut tokens = Tokens::default();
        tokens.update(std::slice::from_ref(&first), 0);
        tokens.update(std::slice::from_ref(&first), 60_000);
        tokens.renew(&first.provider);
        assert_eq!([119_999, 120_000].map(|now| has_expired(&tokens, &first, now)), [false, true]);
        tokens.update(std::slice::from_ref(&second), 120_000);
        assert!(!has_expired(&Tokens::restore(tokens.save()), &second, 239_999));
    }

    #[test]
    fn a_solvers_success_renews_a_token_that_has_no_mark() {
        let mut tokens = Tokens::default();
        tokens.update(&[solved(1)], 0);
        tokens.renew(&provider("hcaptcha"));
        tokens.update(&[solved(1)], 100_000);
        assert!(!has_expired(&tokens, &solved(1), 200_000));
    }
}
