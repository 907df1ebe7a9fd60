//! Reads how long a response asks its client to wait.

/// A day. A longer wait is told as this.
const MAX_WAIT_MS: u32 = 86_400_000;

fn header<'a>(headers: &'a str, wanted: &str) -> Option<&'a str> {
    let mut fields = headers.split('\n').filter_map(|line| line.split_once(':'));
    fields.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim())
}

/// From `Retry-After`, in seconds or as a date. A date counts from the `Date` header, so no clock is needed.
pub fn retry_after_ms(headers: &str) -> Option<u32> {
    let value = header(headers, "retry-after")?;
    let ms = seconds_as_ms(value).or_else(|| {
        let sent = httpdate::parse_http_date(header(headers, "date")?).ok()?;
        let wait = httpdate::parse_http_date(value).ok()?.duration_since(sent).ok()?;
        Some(wait.as_secs().saturating_mul(1000))
    })?;
    Some(ms.min(MAX_WAIT_MS.into()) as u32)
}

/// Some servers send a fraction, which is rounded up.
fn seconds_as_ms(value: &str) -> Option<u64> {
    let (whole, fraction) = value.split_once('.').unwrap_or((value, ""));
    if whole.is_empty() || !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let has_fraction = fraction.bytes().any(|digit| digit != b'0');
    let seconds = whole.parse().unwrap_or(u64::MAX);
    Some(seconds.saturating_add(has_fraction.into()).saturating_mul(1000))
}
