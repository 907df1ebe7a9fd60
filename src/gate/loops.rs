//! Notices a wall that keeps coming back after a person has worked on it.

use crate::formats::state as stored;
use crate::model::Ms;
use crate::text::hash;

/// After this many returns, nobody is asked.
const MAX_RETURNS: u32 = 3;
/// A wall that stays away for this long did admit the browser.
const RETURN_WITHIN_MS: Ms = 120_000;
/// After this long, a person may try again.
const REMEMBER_MS: Ms = 600_000;
const MAX_WALLS: usize = 64;

#[derive(Clone, Debug)]
struct Wall {
    /// The hash of its address.
    address: u32,
    /// When it was last passed, or came back.
    at: Ms,
    passed: bool,
    returns: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Loops(Vec<Wall>);

fn key(address: Option<&str>) -> u32 {
    hash(&[address.unwrap_or("").as_bytes()]) as u32
}

impl Loops {
    fn take(&mut self, address: u32, now: Ms) -> Option<Wall> {
        self.0.retain(|wall| now - wall.at < REMEMBER_MS);
        let index = self.0.iter().position(|wall| wall.address == address)?;
        Some(self.0.remove(index))
    }

    fn record(&mut self, address: Option<&str>, passed: bool, now: Ms) {
        let address = key(address);
        let returns = self.take(address, now).map_or(0, |wall| wall.returns).saturating_add((!passed).into());
        if self.0.len() >= MAX_WALLS {
            self.0.remove(0);
        }
        self.0.push(Wall { address, at: now, passed, returns });
    }

    /// A person got past the wall.
    pub fn note_pass(&mut self, address: Option<&str>, now: Ms) {
        self.record(address, true, now);
    }

    /// The wall loaded again while a person was working on it.
    pub fn note_return(&mut self, address: Option<&str>, now: Ms) {
        self.record(address, false, now);
    }

    /// An episode begins at a wall.
    pub fn note_wall(&mut self, address: Option<&str>, now: Ms) {
        match self.0.iter().find(|wall| wall.address == key(address) && wall.passed) {
            Some(wall) if now - wall.at < RETURN_WITHIN_MS => self.note_return(address, now),
            Some(_) => _ = self.take(key(address), now),
            None => {}
        }
    }

    pub fn is_loop(&self, address: Option<&str>, now: Ms) -> bool {
        self.0
            .iter()
            .any(|wall| wall.address == key(address) && wall.returns >= MAX_RETURNS && now - wall.at < REMEMBER_MS)
    }

    pub fn save(&self) -> Vec<stored::Loop> {
        self.0
            .iter()
            .map(|&Wall { address, at, passed, returns }| stored::Loop { address, at, passed, returns })
            .collect()
    }

    pub fn restore(stored: &[stored::Loop]) -> Self {
        Self(
            stored
                .iter()
                .map(|&stored::Loop { address, at, passed, returns }| Wall { address, at, passed, returns })
                .collect(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SITE: Option<&str> = Some("https://shop.test/");

    fn after_three_passes(away_ms: Ms) -> Loops {
        let mut loops = Loops::default();
        for round in 0..3 {
            loops.note_pass(SITE, round * away_ms);
            loops.note_wall(SITE, (round + 1) * away_ms);
        }
        Loops::restore(&loops.save())
    }

    #[test]
    fn three_quick_returns_are_a_loop_on_that_site_and_for_a_time() {
        let loops = after_three_passes(1_000);
        assert_eq!([3_000, 3_000 + REMEMBER_MS].map(|now| loops.is_loop(SITE, now)), [true, false]);
        assert!(!loops.is_loop(Some("https://other.test/"), 3_000));
    }

    #[test]
    fn a_wall_that_stays_away_did_admit_the_browser() {
        assert!(!after_three_passes(RETURN_WITHIN_MS).is_loop(SITE, 3 * RETURN_WITHIN_MS));
    }

    #[test]
    fn the_walls_that_are_remembered_are_bounded() {
        let mut loops = Loops::default();
        (0..200).for_each(|site| loops.note_pass(Some(&site.to_string()), 0));
        assert_eq!(loops.0.len(), MAX_WALLS);
    }
}
