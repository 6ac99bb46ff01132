//! The railway's objects, properties and events, as RailScript names them.
//!
//! The checker, the layout, the editor and the manual all read these tables. The crate stands
//! alone so that the compiler need not know the runtime.
//!
//! Compiled programs hold the numbers of [`Domain`], [`Symbol`], [`Event`] and [`Property`], so
//! a new row goes at the end of its table.

/// Declares an enum whose variants are the rows of a table. `row` gives a variant's columns.
macro_rules! table {
    ($(#[$doc:meta])* $name:ident: $row:ty { $($variant:ident = $columns:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant,)*];

            pub fn from_number(number: i32) -> Option<Self> {
                Self::ALL.get(usize::try_from(number).ok()?).copied()
            }

            fn row(self) -> &'static $row {
                static ROWS: &[$row] = &[$($columns,)*];
                &ROWS[self as usize]
            }
        }
    };
}

mod domain;
mod event;
mod keyword;
mod outline;
mod property;
mod symbol;

pub use domain::{Domain, ObjectType};
pub use event::Event;
pub use keyword::{Keyword, Tongue};
pub use outline::{AnswerKind, Outline, Quote, ScriptOutline, Selector, Site, Start};
pub use property::{Cadence, Owner, Property, PropertyInfo, Type};
pub use symbol::Symbol;
