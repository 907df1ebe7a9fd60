//! Compares the paths of elements: a number for each ancestor from the root down, then the element's own.

pub fn shared_levels(one: &[u32], other: &[u32]) -> usize {
    one.iter().zip(other).take_while(|(one, other)| one == other).count()
}

/// Paths share long beginnings, so the end is compared first.
pub fn is_within(inner: &[u32], outer: &[u32]) -> bool {
    inner.get(..outer.len()).is_some_and(|start| start.last() == outer.last() && start == outer)
}

pub fn is_same(one: &[u32], other: &[u32]) -> bool {
    one.len() == other.len() && is_within(one, other)
}
