//! Numbers as TrainzScript writes and reads them.

use std::io::Write;

const SIGNIFICANT_DIGITS: i32 = 6;

/// Appends `value` as C's `%g` does.
pub fn write_float(out: &mut impl Extend<u8>, value: f32) {
    let mut write = |bytes: &[u8]| out.extend(bytes.iter().copied());
    if value.is_nan() {
        return write(b"nan");
    }
    if value.is_sign_negative() {
        write(b"-");
    }
    if value.is_infinite() {
        return write(b"inf");
    }
    let (digits, exponent) = significant_digits(value.abs());
    let count = digits.iter().rposition(|&digit| digit != b'0').map_or(1, |last| last + 1);
    if (-4..0).contains(&exponent) {
        write(&b"0.000"[..(1 - exponent) as usize]);
        return write(&digits[..count]);
    }
    let is_plain = (0..SIGNIFICANT_DIGITS).contains(&exponent);
    let whole = if is_plain { exponent as usize + 1 } else { 1 };
    write(&digits[..whole]);
    if count > whole {
        write(b".");
        write(&digits[whole..count]);
    }
    if !is_plain {
        write(format!("e{exponent:+03}").as_bytes());
    }
}

/// The rounded digits of a magnitude, and the power of ten of the first.
fn significant_digits(magnitude: f32) -> ([u8; SIGNIFICANT_DIGITS as usize], i32) {
    let mut buffer = [b' '; 12];
    write!(&mut buffer[..], "{magnitude:.5e}").expect("d.ddddde-dd fits the buffer");
    let [first, _point, b, c, d, e, f, _e, exponent @ ..] = buffer;
    ([first, b, c, d, e, f], read_int(&exponent).map_or(0, |(exponent, _)| exponent))
}

pub const WHITE_SPACE: &[u8] = b" \t\r\n";

pub(crate) fn is_space(byte: u8) -> bool {
    WHITE_SPACE.contains(&byte)
}

/// The whole number that `text` starts with, after any white space, and where it ends. A number
/// too large for an int gives the nearest int.
pub fn read_int(text: &[u8]) -> Option<(i32, usize)> {
    let (start, first_digit) = sign(text);
    let end = digits_end(text, first_digit);
    let magnitude = (text[first_digit..end].iter())
        .fold(0i64, |sum, digit| (sum * 10 + i64::from(digit - b'0')).min(1 << 32));
    let value = if text.get(start) == Some(&b'-') { -magnitude } else { magnitude };
    (end > first_digit).then_some((value.clamp(i32::MIN.into(), i32::MAX.into()) as i32, end))
}

/// As [`read_int`], with a fraction and an exponent if there are any.
pub fn read_float(text: &[u8]) -> Option<(f32, usize)> {
    let (start, first_digit) = sign(text);
    let mut end = digits_end(text, first_digit);
    if text.get(end) == Some(&b'.') {
        end = digits_end(text, end + 1);
    }
    if matches!(text.get(end), Some(b'e' | b'E')) {
        let exponent = end + 1 + usize::from(matches!(text.get(end + 1), Some(b'+' | b'-')));
        if text.get(exponent).is_some_and(u8::is_ascii_digit) {
            end = digits_end(text, exponent);
        }
    }
    Some((str::from_utf8(&text[start..end]).ok()?.parse().ok()?, end))
}

/// Where a number starts, and where its digits do.
fn sign(text: &[u8]) -> (usize, usize) {
    let start = text.iter().take_while(|&&byte| is_space(byte)).count();
    (start, start + usize::from(matches!(text.get(start), Some(b'+' | b'-'))))
}

fn digits_end(text: &[u8], from: usize) -> usize {
    from + text[from..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_written_as_by_printf() {
        for (value, expected) in [
            (0.99, "0.99"),
            (10.0, "10"),
            (1.0 / 3.0, "0.333333"),
            (100_000.0, "100000"),
            (999_999.5, "1e+06"),
            (1_234_567.0, "1.23457e+06"),
            (100_000.5, "100000"),
            (0.0001, "0.0001"),
            (1.5e-5, "1.5e-05"),
            (-1e-45, "-1.4013e-45"),
            (-0.0, "-0"),
            (f32::NEG_INFINITY, "-inf"),
            (-f32::NAN, "nan"),
        ] {
            let mut text = Vec::new();
            write_float(&mut text, value);
            assert_eq!(String::from_utf8_lossy(&text), expected);
        }
    }

    #[test]
    fn the_longest_number_is_read() {
        assert_eq!(read_int(b" -12.5"), Some((-12, 4)));
        assert_eq!(read_int(b"99999999999999999999"), Some((i32::MAX, 20)));
        assert_eq!(read_int(b"- 1"), None);
        assert_eq!(read_float(b"\t2.5e2m"), Some((250.0, 6)));
        assert_eq!(read_float(b".5e"), Some((0.5, 2)));
        assert_eq!(read_float(b"-."), None);
    }
}
