//! The values of constants and of functions without captures. Each is made once, at first use,
//! and never moves, so that code may hold its address.

use railyard_bytecode::{Constant, FuncId, StringId, Type};

use crate::call::Callable;
use crate::heap::Kind;
use crate::{Ctx, Outcome, Value};

impl<'h> Ctx<'h> {
    pub(crate) fn callable_value(&mut self, callable: Callable) -> Outcome<'h> {
        match callable {
            Callable::Function(id) => self.function_value(id),
            Callable::Native(id) => self.native_value(id),
        }
    }

    /// For a function without captures.
    pub(super) fn function_value(&mut self, id: FuncId) -> Outcome<'h> {
        if let Some(&value) = self.image.function_values.get(&id) {
            return Ok(value);
        }
        let value = self.permanent_token(Kind::Function, self.image.routines[id.index()].shape)?;
        self.image.function_values.insert(id, value);
        Ok(value)
    }

    /// A constant's value, which never moves.
    #[inline]
    pub(crate) fn constant(&mut self, constant: Constant) -> Outcome<'h> {
        match constant {
            Constant::Text(symbol) => self.symbol_text(symbol),
            Constant::Long(long) if i32::try_from(long).is_err() => self.boxed_long(long),
            _ => Ok(Value::immediate(constant).expect("the rest need no object")),
        }
    }

    fn boxed_long(&mut self, long: i64) -> Outcome<'h> {
        if let Some(&value) = self.image.longs.get(&long) {
            return Ok(value);
        }
        let boxed = self.heap.long(long)?.as_object().expect("it does not fit an int");
        let value = self.make_permanent(boxed);
        self.image.longs.insert(long, value);
        Ok(value)
    }

    fn symbol_text(&mut self, symbol: StringId) -> Outcome<'h> {
        let (name, known) = &self.image.symbols[symbol.index()];
        if let Some(text) = *known {
            return Ok(text);
        }
        let text = self.heap.text(&[name], name.chars().count())?;
        let text = self.make_permanent(text);
        self.image.symbols[symbol.index()].1 = Some(text);
        Ok(text)
    }

    /// Text of one character. For ASCII it is the same object as a constant with that content.
    #[inline]
    pub fn char_text(&mut self, character: char) -> Outcome<'h> {
        if let Some(&text) =
            self.image.ascii_texts.get(character as usize).filter(|text| !text.is_null())
        {
            return Ok(text);
        }
        let mut buffer = [0; 4];
        let content = character.encode_utf8(&mut buffer);
        if !character.is_ascii() {
            return self.new_text(content);
        }
        let symbol = self.image.intern(content);
        let text = self.symbol_text(symbol)?;
        self.image.ascii_texts.resize(128, Value::NULL);
        self.image.ascii_texts[character as usize] = text;
        Ok(text)
    }
}

impl Value<'_> {
    /// The value of a constant that needs no object.
    pub(crate) fn immediate(constant: Constant) -> Option<Self> {
        Some(match constant {
            Constant::Null => Value::NULL,
            Constant::Absent => Value::ABSENT,
            Constant::Bool(flag) => Value::bool(flag),
            Constant::Int(int) => Value::int(int),
            Constant::Long(long) => Value::int(long.try_into().ok()?),
            Constant::Single(bits) => Value::single(f32::from_bits(bits)),
            Constant::Float(bits) => Value::float(f64::from_bits(bits)),
            Constant::Text(_) => return None,
        })
    }

    /// What a field of this type starts as.
    pub(crate) fn zero_of(ty: Type) -> Self {
        ty.zero().and_then(Value::immediate).unwrap_or(Value::NULL)
    }
}
