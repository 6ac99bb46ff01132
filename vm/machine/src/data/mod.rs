//! Text, arrays, byte strings and dictionaries, as natives and slow paths see them.

mod array;
mod bytes;
mod dict;
mod number_text;
mod text;

pub use array::Array;
pub use bytes::Bytes;
pub use dict::Dict;
pub use number_text::write_float;
pub(crate) use text::TextCursor;
pub use text::{Text, same_bytes};

/// The slots of an array, a list or a byte string.
pub mod sequence {
    /// An int.
    pub const LENGTH: usize = 0;
    /// A `Buffer` or `Raw` with room for at least that many. Null while there is no room at all.
    pub const STORAGE: usize = 1;
}

/// The slots of a dictionary.
pub mod dictionary {
    /// An int, where an array has its length.
    pub const COUNT: usize = super::sequence::LENGTH;
    /// An int: how many entries have been written, removed ones included.
    pub const USED: usize = 1;
    /// A `Buffer` of keys and values, or null.
    pub const ENTRIES: usize = 2;
    /// A `Raw` of buckets, or null.
    pub const INDEX: usize = 3;
}

/// How much room a sequence takes when it needs `wanted` and has `capacity`.
fn grown(capacity: usize, wanted: usize) -> usize {
    wanted.max(capacity * 2).max(4)
}
