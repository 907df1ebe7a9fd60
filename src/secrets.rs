//! Tells the parts of a path, or of an error's text, that may be a secret or name a person.

use crate::text::hash;

const MASK: &str = "masked-";
/// What follows a segment with one of these words is a secret, whatever it looks like.
const LEADS_TO_SECRET: &str = "reset password passwords forgot recover recovery token tokens invite invites invitation \
    invitations join verify verification confirm confirmation activate activation unlock magic otp unsubscribe share \
    shared secret session sessions key";
/// Unless it is only these.
const STEPS: &str = "new edit set change accept done complete success sent expired form request link email phone \
    account user code login signin signup register html php";

/// Replaces each such segment with `masked-` and 16 bits of its hash: too few to give it away, and enough to tell two
/// pages apart. Masking twice changes nothing.
pub fn mask_path(path: &str) -> String {
    let mut is_led_to = false;
    let mut mask = |segment: &str| {
        let text = decode(segment);
        let is_listed = |list: &str, word: &str| list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word));
        let leads = |word: &&str| is_listed(LEADS_TO_SECRET, word);
        let words: Vec<&str> = pieces(&text).flat_map(runs).collect();
        let is_step = text.is_ascii() && words.iter().all(|word| leads(word) || is_listed(STEPS, word));
        let is_masked = segment.strip_prefix(MASK).is_some_and(|mark| mark.len() == 4 && is_hex(mark));
        let is_secret = !is_masked && ((is_led_to && !is_step) || looks_secret(&text));
        is_led_to |= !is_secret && words.iter().any(leads);
        if is_secret { format!("{MASK}{:04x}", (hash(&[segment.as_bytes()]) >> 32) as u16) } else { segment.into() }
    };
    path.split(['/', '\\']).map(&mut mask).collect::<Vec<_>>().join("/")
}

/// Percent-decodes ASCII, also where it was encoded twice. Any other byte becomes a letter that no rule counts.
fn decode(segment: &str) -> String {
    let once = segment.replace("%25", "%");
    let mut parts = once.split('%');
    let mut text = String::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.split_at_checked(2).and_then(|(code, rest)| Some((u8::from_str_radix(code, 16).ok()?, rest))) {
            Some((byte, rest)) => text.extend([char::from(byte)].into_iter().chain(rest.chars())),
            None => text.extend(['%'].into_iter().chain(part.chars())),
        }
    }
    text
}

fn looks_secret(text: &str) -> bool {
    let is_email = text.split_once('@').is_some_and(|(name, host)| !name.is_empty() && host.contains('.'));
    let is_phone = text.starts_with('+') && text.bytes().filter(u8::is_ascii_digit).count() >= 7;
    // Random text keeps switching between digits, capitals and small letters, and so falls apart into scraps.
    let mixed = pieces(text).map(runs).filter(|runs| runs.len() >= 3);
    let scraps = mixed.flatten().filter(|run| !is_word(run)).count();
    let is_random = (scraps >= 3 && text.len() >= 7) || (text.len() >= 12 && is_jumble(text));
    is_email || is_phone || text.contains('=') || is_random || pieces(text).any(is_opaque)
}

/// Where letter cases or digits mix, a quarter of the whole text is in runs that are no words.
fn is_jumble(text: &str) -> bool {
    let is_plain = |run: &str| is_word(run) && run.bytes().filter(u8::is_ascii_uppercase).count() < 2;
    let mixed = pieces(text).filter(|piece| piece.len() >= 7 && piece.bytes().skip(1).any(|b| !b.is_ascii_lowercase()));
    let odd = mixed.filter(|piece| !is_hex(piece)).flat_map(runs).filter(|run| !is_plain(run));
    odd.map(str::len).sum::<usize>() * 4 >= text.len()
}

fn is_opaque(piece: &str) -> bool {
    let has_digit = piece.bytes().any(|byte| byte.is_ascii_digit());
    let is_unspeakable = |run: &&str| run.len() > 20 || run.split(is_vowel).any(|consonants| consonants.len() >= 7);
    match piece.len() {
        ..12 => false,
        16.. if has_digit => true,
        _ => is_hex(piece) || runs(piece).iter().any(is_unspeakable),
    }
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_vowel(letter: char) -> bool {
    "aeiouy".contains(letter.to_ascii_lowercase())
}

fn is_word(run: &str) -> bool {
    run.len() >= 3
        && run.ends_with(|letter: char| letter.is_ascii_lowercase())
        && run.split(is_vowel).all(|consonants| consonants.len() < run.len().min(5))
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|piece| !piece.is_empty())
}

/// `resetPassword2` has the runs `reset`, `Password` and `2`.
fn runs(mut piece: &str) -> Vec<&str> {
    let starts_run = |pair: &[u8]| match *pair {
        [last, next] if last.is_ascii_lowercase() => !next.is_ascii_lowercase(),
        [last, next] => last.is_ascii_digit() != next.is_ascii_digit(),
        _ => false,
    };
    let mut runs = Vec::new();
    while let Some((run, rest)) =
        piece.as_bytes().windows(2).position(starts_run).and_then(|at| piece.split_at_checked(at + 1))
    {
        runs.push(run);
        piece = rest;
    }
    runs.push(piece);
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_the_rest_of_the_path_stays() {
        for (before, secret, after) in [
            ("/reset-password/", "hunter", ""),
            ("/accounts/resetPassword/confirm/", "483920", "/done"),
            ("/i/", "0b9d5c1e-7a42-4f6b-9c3d-5e1f00c4a7d2", "/accept"),
            ("/i/", "aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee", ""),
            ("/users/", "ada@example.com", "/profile"),
            ("/users/", "ada%40example.com", ""),
            ("/users/", "ada%2540example.com", ""),
            ("/call/", "%2B15550100123", ""),
            ("/t/", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln", ""),
            ("/s/", "Xk3Pq9Z", ""),
            ("/d/", "qwhzkxptbrmdlsvn", "/view"),
            ("/pay/", "4242424242424242", ""),
            ("/app/", "(S(lit3py55t21z5v55vlm25s55))", "/form.aspx"),
        ] {
            let masked = mask_path(&[before, secret, after].concat());
            let mark = masked.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)?.strip_prefix(MASK));
            assert_eq!(mark.map(str::len), Some(4), "{masked}");
            assert_eq!(mask_path(&masked), masked);
        }
    }

    #[test]
    fn ordinary_paths_stay() {
        for path in [
            "",
            "/",
            "/index.php/Special:CreateAccount",
            "/blog/2026/01/how-to-do-it-in-10-steps.html",
            "/api/v2/orders/1234567/GetUserById",
            "/accounts/password/reset/done/",
            "/@ada/iPhone15Pro",
            "/wiki/%D0%9C%D0%BE%D1%81%D0%BA%D0%B2%D0%B0",
            "/de/datenschutzhinweise/100%",
        ] {
            assert_eq!(mask_path(path), path);
        }
    }

    #[test]
    fn random_tokens_are_nearly_always_masked_and_stay_apart() {
        let digits = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
        let digit = |seed: u32, at: u8| digits.get((hash(&[&seed.to_le_bytes(), &[at; 8]]) >> 40) as usize % 64);
        let token = |seed| (0..22).filter_map(|at| digit(seed, at)).map(|byte| char::from(*byte)).collect::<String>();
        let masked: std::collections::BTreeSet<_> = (0..1_000).map(|seed| mask_path(&token(seed))).collect();
        assert!(masked.iter().filter(|segment| !segment.starts_with(MASK)).count() <= 3);
        assert!(masked.len() > 980);
    }
}
