//! A payload's first byte says how the rest is packed.

use std::borrow::Cow;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

use super::DecodeError;
use super::wire::MALFORMED;

pub(super) const PLAIN: u8 = 0;
const DEFLATED: u8 = 1;

/// So a small file still cannot make the loader do much.
const GREATEST_RATIO: usize = 16;

/// Deflates a plain payload, if that makes it smaller but not too much so.
pub(super) fn shrink(plain: Vec<u8>) -> Vec<u8> {
    let contents = &plain[1..];
    let deflated = compress_to_vec(contents, 9);
    let is_fit =
        deflated.len() < contents.len() && contents.len() <= deflated.len() * GREATEST_RATIO;
    if is_fit { [&[DEFLATED], &deflated[..]].concat() } else { plain }
}

pub(super) fn unpack(payload: &[u8]) -> Result<Cow<'_, [u8]>, DecodeError> {
    match payload {
        [PLAIN, contents @ ..] => Ok(contents.into()),
        [DEFLATED, deflated @ ..] => {
            let inflated = decompress_to_vec_with_limit(deflated, deflated.len() * GREATEST_RATIO);
            inflated.map(Cow::from).map_err(|_| MALFORMED)
        }
        _ => Err(MALFORMED),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_would_inflate_too_far_is_neither_written_nor_read() {
        let zeros = vec![PLAIN; 100_000];
        assert_eq!(shrink(zeros.clone()), zeros);
        assert_eq!(
            unpack(&[&[DEFLATED], &compress_to_vec(&zeros, 9)[..]].concat()),
            Err(MALFORMED)
        );

        let numbers: Vec<u8> = (0..1000).flat_map(|number: u32| number.to_le_bytes()).collect();
        let packed = shrink(numbers.clone());
        assert!(packed.len() < numbers.len() / 2);
        assert_eq!(unpack(&packed).unwrap(), &numbers[1..]);
    }
}
