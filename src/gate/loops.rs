//! Notices a wall that a person works on and never gets past.

use crate::address::host;
use crate::formats::state as stored;
use crate::model::Ms;
use crate::text::hash;

/// After this many returns, nobody is asked.
const MAX_RETURNS: u32 = 3;
/// After this long, a person may try again.
const REMEMBER_MS: Ms = 600_000;
const MAX_WALLS: usize = 64;

#[derive(Clone, Debug)]
struct Wall {
    /// The hash of its site's host. A snapshot of version 2 has that of its address.
    place: u32,
    /// When it last came back.
    at: Ms,
    returns: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Loops(Vec<Wall>);

fn key(text: Option<&str>) -> u32 {
    hash(&[text.unwrap_or("").as_bytes()]) as u32
}

impl Wall {
    /// A wall may come back at a new address each time.
    fn is_at(&self, address: Option<&str>) -> bool {
        self.place == key(address.and_then(host)) || self.place == key(address)
    }
}

impl Loops {
    fn returns(&self, address: Option<&str>, now: Ms) -> u32 {
        self.0.iter().find(|wall| wall.is_at(address) && now - wall.at < REMEMBER_MS).map_or(0, |wall| wall.returns)
    }

    /// The wall loaded again after a person had worked on it.
    pub fn note_return(&mut self, address: Option<&str>, now: Ms) {
        let returns = self.returns(address, now).saturating_add(1);
        self.note_page(address);
        if self.0.len() >= MAX_WALLS {
            self.0.remove(0);
        }
        self.0.push(Wall { place: key(address.and_then(host)), at: now, returns });
    }

    /// The site has shown one of its pages.
    pub fn note_page(&mut self, address: Option<&str>) {
        self.0.retain(|wall| !wall.is_at(address));
    }

    pub fn is_loop(&self, address: Option<&str>, now: Ms) -> bool {
        self.returns(address, now) >= MAX_RETURNS
    }

    pub fn save(&self) -> Vec<stored::Loop> {
        self.0.iter().map(|&Wall { place, at, returns }| stored::Loop { address: place, at, returns }).collect()
    }

    pub fn restore(stored: &[stored::Loop]) -> Self {
        Self(stored.iter().map(|&stored::Loop { address, at, returns }| Wall { place: address, at, returns }).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SITE: Option<&str> = Some("https://shop.test/");

    fn after_three_returns() -> Loops {
        let mut loops = Loops::default();
        for round in 1..=3 {
            loops.note_return(Some(&format!("https://shop.test/wall/{round}")), round * 1_000);
        }
        Loops::restore(&loops.save())
    }

    #[test]
    fn three_returns_are_a_loop_on_that_site_and_for_a_time() {
        let loops = after_three_returns();
        assert_eq!([3_000, 3_000 + REMEMBER_MS].map(|now| loops.is_loop(SITE, now)), [true, false]);
        assert!(!loops.is_loop(Some("https://other.test/"), 3_000));
    }

    #[test]
    fn a_page_of_the_site_ends_the_count() {
        let mut loops = after_three_returns();
        loops.note_page(Some("https://shop.test/hours"));
        assert!(!loops.is_loop(SITE, 3_000));
    }

    #[test]
    fn the_walls_that_are_remembered_are_bounded() {
        let mut loops = Loops::default();
        (0..200).for_each(|site| loops.note_return(Some(&format!("https://{site}.test/")), 0));
        assert_eq!(loops.0.len(), MAX_WALLS);
    }
}
