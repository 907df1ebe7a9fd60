//! Converts the gate's own types to and from the stored ones in `formats`.

mod plain;

use crate::model::{Basis, Decision, HandledBy, ReasonCode, TabId};
use std::collections::HashMap;
use std::num::{NonZeroU32, NonZeroU64};

pub trait Storable {
    type Stored;

    fn save(&self) -> Self::Stored;
    fn restore(stored: Self::Stored) -> Self;
}

/// Pairs a type with a stored one, by listing the fields or variants that they have in common. The list must be whole,
/// so a new field doesn't compile until it is stored or is named after `without`. Those come back as their default.
macro_rules! stored_as {
    (struct $live:ty => $stored:ty { $($field:ident),* $(,)? } $(without { $($unsaved:ident),* $(,)? })?) => {
        impl $crate::storing::Storable for $live {
            type Stored = $stored;

            fn save(&self) -> Self::Stored {
                type Stored = $stored;
                Stored { $($field: $crate::storing::Storable::save(&self.$field)),* }
            }

            fn restore(stored: Self::Stored) -> Self {
                Self {
                    $($field: $crate::storing::Storable::restore(stored.$field),)*
                    $($($unsaved: Default::default(),)*)?
                }
            }
        }
    };
    (enum $live:ty => $stored:ty { $($variant:ident $(($item:ident))? $({ $($field:ident),* })?),* $(,)? }) => {
        impl $crate::storing::Storable for $live {
            type Stored = $stored;

            fn save(&self) -> Self::Stored {
                type Stored = $stored;
                match self {
                    $(Self::$variant $(($item))? $({ $($field),* })? => Stored::$variant
                        $(($crate::storing::Storable::save($item)))?
                        $({ $($field: $crate::storing::Storable::save($field)),* })?,)*
                }
            }

            fn restore(stored: Self::Stored) -> Self {
                type Stored = $stored;
                match stored {
                    $(Stored::$variant $(($item))? $({ $($field),* })? => Self::$variant
                        $(($crate::storing::Storable::restore($item)))?
                        $({ $($field: $crate::storing::Storable::restore($field)),* })?,)*
                }
            }
        }
    };
}
pub(crate) use stored_as;

macro_rules! stored_as_they_are {
    ($($plain:ty),*) => {$(
        impl Storable for $plain {
            type Stored = Self;

            fn save(&self) -> Self {
                Clone::clone(self)
            }

            fn restore(stored: Self) -> Self {
                stored
            }
        }
    )*};
}

stored_as_they_are!(bool, u8, u32, u64, i64, f64, NonZeroU32, NonZeroU64, String);
stored_as_they_are!(HashMap<String, u64>, HashMap<String, HashMap<String, u64>>);
stored_as_they_are!(Basis, Decision, HandledBy, ReasonCode, TabId);

impl<T: Storable> Storable for Option<T> {
    type Stored = Option<T::Stored>;

    fn save(&self) -> Self::Stored {
        self.as_ref().map(T::save)
    }

    fn restore(stored: Self::Stored) -> Self {
        stored.map(T::restore)
    }
}

impl<T: Storable> Storable for Vec<T> {
    type Stored = Vec<T::Stored>;

    fn save(&self) -> Self::Stored {
        convert_each(self.iter(), T::save)
    }

    fn restore(stored: Self::Stored) -> Self {
        convert_each(stored.into_iter(), T::restore)
    }
}

/// `collect` would add its own code for reusing the allocation to the module, for each pair of types.
fn convert_each<A, B>(items: impl ExactSizeIterator<Item = A>, convert: impl Fn(A) -> B) -> Vec<B> {
    let mut converted = Vec::with_capacity(items.len());
    for item in items {
        converted.push(convert(item));
    }
    converted
}

impl<A: Storable, B: Storable> Storable for (A, B) {
    type Stored = (A::Stored, B::Stored);

    fn save(&self) -> Self::Stored {
        (self.0.save(), self.1.save())
    }

    fn restore((first, second): Self::Stored) -> Self {
        (A::restore(first), B::restore(second))
    }
}
