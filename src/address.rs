//! The little of URLs that the gate needs. A URL crate would cost more than the rest of the core.

use crate::secrets::mask_path;

/// Scheme, host and masked path, without the credentials, parameters, query and fragment where secrets travel. No
/// other form of an address is stored or passed on, except to the user's own handler.
pub fn without_secrets(url: &str) -> Option<String> {
    let (scheme, rest) = url.trim().split_once("://")?;
    if !scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        return None;
    }
    let rest = rest.split(['?', '#']).next()?;
    let (authority, path) = rest.split_at_checked(rest.find(['/', '\\']).unwrap_or(rest.len()))?;
    let host = authority.rsplit('@').next()?;
    let path = mask_path(path.split(';').next()?);
    Some([&scheme.to_ascii_lowercase(), "://", &host.to_ascii_lowercase(), &path].concat())
}

/// The host of an address that came from `without_secrets`.
pub fn host(address: &str) -> Option<&str> {
    let authority = address.split_once("://")?.1.split(['/', '\\']).next()?;
    let end = if authority.starts_with('[') { authority.find(']').map(|at| at + 1) } else { authority.find(':') };
    Some(authority.get(..end.unwrap_or(authority.len()))?.trim_end_matches('.'))
}

/// `example.com` matches that host alone, and `*.example.com` the hosts under it.
pub fn host_matches(pattern: &str, host: &str) -> bool {
    pattern.strip_prefix('*').map_or(pattern == host, |suffix| host.ends_with(suffix))
}
