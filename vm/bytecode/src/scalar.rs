//! What the operators mean on numbers. The constant folder, the interpreter and the JIT's folder
//! all compute through these.

use crate::{Arith, BitOp, Comparison};

impl Arith {
    /// Gives nothing for a zero divisor.
    #[inline(always)]
    pub fn on_ints(self, a: i32, b: i32) -> Option<i32> {
        match self {
            Arith::Add => Some(a.wrapping_add(b)),
            Arith::Sub => Some(a.wrapping_sub(b)),
            Arith::Mul => Some(a.wrapping_mul(b)),
            Arith::Div => (b != 0).then(|| a.wrapping_div(b)),
            Arith::Rem => (b != 0).then(|| a.wrapping_rem(b)),
        }
    }

    /// Gives nothing for a zero divisor or an overflow.
    pub fn on_longs(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Arith::Add => a.checked_add(b),
            Arith::Sub => a.checked_sub(b),
            Arith::Mul => a.checked_mul(b),
            Arith::Div => a.checked_div(b),
            Arith::Rem => (b != 0).then(|| a.wrapping_rem(b)),
        }
    }

    /// For singles and floats alike.
    #[inline(always)]
    pub fn on_reals<T>(self, a: T, b: T) -> T
    where
        T: std::ops::Add<Output = T>
            + std::ops::Sub<Output = T>
            + std::ops::Mul<Output = T>
            + std::ops::Div<Output = T>
            + std::ops::Rem<Output = T>,
    {
        match self {
            Arith::Add => a + b,
            Arith::Sub => a - b,
            Arith::Mul => a * b,
            Arith::Div => a / b,
            Arith::Rem => a % b,
        }
    }

    /// Also the name of the method that overloads it.
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%"][self as usize]
    }
}

impl BitOp {
    #[inline(always)]
    pub fn apply(self, a: i32, b: i32) -> i32 {
        match self {
            BitOp::And => a & b,
            BitOp::Or => a | b,
            BitOp::Xor => a ^ b,
            BitOp::ShiftLeft => a.wrapping_shl(b as u32),
            BitOp::ShiftRight => (a as u32).wrapping_shr(b as u32) as i32,
        }
    }
}

impl Comparison {
    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Comparison::Eq => a == b,
            Comparison::Ne => a != b,
            Comparison::Lt => a < b,
            Comparison::Le => a <= b,
            Comparison::Gt => a > b,
            Comparison::Ge => a >= b,
        }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Comparison::Eq | Comparison::Ne)
    }

    /// Also the name of the method that overloads it.
    pub fn symbol(self) -> &'static str {
        ["==", "!=", "<", "<=", ">", ">="][self as usize]
    }
}
