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
pub use text::Text;
pub(crate) use text::TextCursor;

/// The slots of an array, a list or a byte string.
pub mod sequence {
    /// An int.
    pub const LENGTH: usize = 0;
    /// A `Buffer` or `Raw` with room for at least that many. Null while there is no room at all.
    pub const STORAGE: usize = 1;
}

/// How much room a sequence takes when it needs `wanted` and has `capacity`.
fn grown(capacity: usize, wanted: usize) -> usize {
    wanted.max(capacity * 2).max(4)
}
