//! The text of a float.

use std::fmt::Write;

/// Appends the fewest digits that read back as `value`: plainly for zero and from 0.0001 up to
/// 10^15, with no point if it is whole, and otherwise as in `2.5E-07`.
pub fn write_float(out: &mut String, value: f64) {
    if value.is_nan() {
        out.push_str("NaN");
    } else if value.is_infinite() {
        out.push_str(if value < 0.0 { "-Infinity" } else { "Infinity" });
    } else if value == 0.0 || (1e-4..1e15).contains(&value.abs()) {
        write!(out, "{value}").expect("a string takes any text");
    } else {
        let scientific = format!("{value:e}");
        let (digits, exponent) = scientific.split_once('e').expect("that format has an exponent");
        let (sign, exponent) = exponent.strip_prefix('-').map_or(('+', exponent), |it| ('-', it));
        write!(out, "{digits}E{sign}{exponent:0>2}").expect("a string takes any text");
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn switches_to_an_exponent_at_both_ends() {
        let texts = [2.0, -0.0, 0.0001, 2.5e-7, 999_999_999_999_999.0, 1e15, 1e100].map(|value| {
            let mut text = String::new();
            super::write_float(&mut text, value);
            text
        });
        assert_eq!(texts, ["2", "-0", "0.0001", "2.5E-07", "999999999999999", "1E+15", "1E+100"]);
    }
}
