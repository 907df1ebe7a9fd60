//! How the general rule does alone, on real walls. `--nocapture` shows the ones that it misses.

use std::path::PathBuf;

use serde_json::Value;

use crate::detect::rules::detect_by;
use crate::detect::table::sign::Meaning;
use crate::detect::{DetectionKind, Envelope, Rules};

/// Each line of each manifest, with its folder.
fn saved_pages() -> Vec<(PathBuf, Value)> {
    let folders = std::env::var_os("CAPTCHA_GATE_PAGES").expect("CAPTCHA_GATE_PAGES is not set");
    let mut pages = Vec::new();
    for folder in std::env::split_paths(&folders) {
        let manifest = std::fs::read_to_string(folder.join("manifest.jsonl")).unwrap();
        pages.extend(manifest.lines().map(|line| (folder.clone(), serde_json::from_str(line).unwrap())));
    }
    pages
}

#[test]
#[ignore = "needs the saved pages: set CAPTCHA_GATE_PAGES to their folders, and add --ignored"]
fn most_saved_walls_are_found_with_every_vendors_wall_rule_off() {
    let rules = Rules::default();
    let mut signs = rules.signs();
    signs.retain(|sign| {
        use Meaning::*;
        !matches!(sign.meaning, Wall | BareWall | WallIfDenied | CertainWall | Puzzle | Refusal | ErrorPage)
    });

    let (mut walls, mut found) = (0, 0);
    for (folder, page) in saved_pages() {
        if page["label"] == "challenge" || page["label"] == "blocked" {
            let html = std::fs::read(folder.join(page["file"].as_str().unwrap())).unwrap();
            let detection = detect_by(&signs, &html, &Envelope::default(), 0.7);
            let is_wall = matches!(detection.kind, DetectionKind::Challenge | DetectionKind::Blocked);
            if serde_json::to_value(detection.kind).unwrap() != page["label"] {
                println!("{}: {detection:?}", page["file"]);
            }
            walls += 1;
            found += usize::from(is_wall);
        }
    }
    println!("{found} of {walls} found");
    assert!(found * 4 >= walls * 3, "{found} of {walls}");
}
