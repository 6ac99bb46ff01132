//! A message's major or minor string. Nearly all are short, and then compare and hash as a number.

use std::ops::Deref;

/// The last byte of a short name is its length.
const LONGEST_SHORT: usize = 15;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Name {
    Short([u8; LONGEST_SHORT + 1]),
    Long(Box<[u8]>),
}

impl Name {
    /// It sorts first.
    pub const EMPTY: Name = Name::Short([0; _]);

    #[inline]
    pub fn of(bytes: &[u8]) -> Self {
        // Two loads cover it from both ends, which is several times quicker than calling `memcpy`.
        fn both_ends<const WIDTH: usize>(bytes: &[u8]) -> u128 {
            let load = |at: usize| {
                let mut word = [0; 8];
                word[..WIDTH].copy_from_slice(&bytes[at..at + WIDTH]);
                u128::from(u64::from_le_bytes(word)) << (8 * at)
            };
            load(0) | load(bytes.len() - WIDTH)
        }
        let content = match bytes.len() {
            0 => 0,
            1 => bytes[0].into(),
            2..4 => both_ends::<2>(bytes),
            4..8 => both_ends::<4>(bytes),
            8..=LONGEST_SHORT => both_ends::<8>(bytes),
            _ => return Name::Long(bytes.into()),
        };
        Name::Short((content | (bytes.len() as u128) << (8 * LONGEST_SHORT)).to_le_bytes())
    }
}

impl Deref for Name {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Name::Short(bytes) => &bytes[..bytes[LONGEST_SHORT].into()],
            Name::Long(bytes) => bytes,
        }
    }
}

impl std::hash::Hash for Name {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        match self {
            Name::Short(bytes) => hasher.write_u128(u128::from_le_bytes(*bytes)),
            Name::Long(bytes) => hasher.write(bytes),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Name;

    #[test]
    fn a_name_of_any_length_reads_back_and_differs_from_its_prefixes() {
        let all = b"a\0cdefghijklmno\0qrs";
        for length in 1..=all.len() {
            assert_eq!(&*Name::of(&all[..length]), &all[..length]);
            assert!(Name::of(&all[..length]) != Name::of(&all[..length - 1]));
            assert!(Name::EMPTY < Name::of(&all[..length]));
        }
    }
}
