//! The text of a value, for `print`, interpolation, `+`, `join` and `asString`.
//!
//! A native cannot call an instance's own `asString`. So it leaves such an instance in its place
//! among the pieces of text, and `scripts/core/text.relay` finishes the job.

use ahash::AHashSet;
use railyard_relay::library::ARROW;
use railyard_vm::{Ctx, Interrupt, Native, Outcome, TemplateKind, Value, ValueKind};

use crate::arguments::{ANY_NUMBER, ONE, TWO, array, string};
use crate::value::is_builtin;

pub const NATIVES: &[Native] = &[
    Native::new("relay.global.print", ANY_NUMBER, print),
    Native::new("Array.join", TWO, join),
    Native::new("Value.asString", ONE, |ctx, args| joined(ctx, args.iter().copied(), "")),
    Native::new("Instance.asString", ONE, |ctx, args| {
        ctx.new_text(&plain_text(ctx, args[0], Floats::Plain))
    }),
];

/// How a whole Float is written. The guide prints `4 / 2` as `2.0`, but the game interpolates it
/// as `2`.
#[derive(Clone, Copy, PartialEq)]
enum Floats {
    Plain,
    WithPoint,
}

impl Floats {
    /// Appends the text of null, a Bool or a number, and says whether it was one of those.
    fn write(self, value: Value, out: &mut String) -> bool {
        let start = out.len();
        let is_plain = value.write_plain(out);
        let is_whole = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        if self == Floats::WithPoint && value.as_float().is_some() && is_whole(&out[start..]) {
            *out += ".0";
        }
        is_plain
    }
}

fn print<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let writer = Writer::of(ctx, args.iter().copied(), " ", Floats::WithPoint)?;
    let line = writer.text_or_call(ctx, "relay.text.printPieces")?;
    ctx.print_line(line.as_bytes())?;
    Ok(Value::NULL)
}

fn join<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (items, separator) = (array(ctx, args[0])?, string(ctx, args[1])?);
    ctx.pay_for_work(items.len())?;
    joined(ctx, items.iter(), separator)
}

fn joined<'h>(
    ctx: &mut Ctx<'h>,
    values: impl Iterator<Item = Value<'h>>,
    separator: &str,
) -> Outcome<'h> {
    // Text at the start is appended to and not copied, which keeps `+=` in a loop linear.
    let mut values = values.peekable();
    let head = values.next_if(|first| separator.is_empty() && first.as_text().is_some());
    let mut writer = Writer::of(ctx, values, separator, Floats::Plain)?;
    if !writer.pieces.is_empty() {
        writer.pieces.splice(..0, head);
    }
    let text = writer.text_or_call(ctx, "relay.text.joinPieces")?;
    let text = ctx.new_text(&text)?;
    Ok(head.map_or(Ok(None), |head| ctx.concat(&[head, text]))?.unwrap_or(text))
}

struct Writer<'h> {
    floats: Floats,
    /// What has been written since the last instance.
    text: String,
    pieces: Vec<Value<'h>>,
}

/// An array or dictionary that is being written.
struct Open<'h> {
    collection: Value<'h>,
    /// Each value, with its key if it has one.
    rest: Box<dyn Iterator<Item = (Option<Value<'h>>, Value<'h>)> + 'h>,
    is_started: bool,
    closer: &'static str,
}

impl<'h> Writer<'h> {
    fn of(
        ctx: &mut Ctx<'h>,
        values: impl Iterator<Item = Value<'h>>,
        separator: &str,
        floats: Floats,
    ) -> Result<Self, Interrupt> {
        let mut writer = Self { floats, text: String::new(), pieces: Vec::new() };
        for (index, value) in values.enumerate() {
            if index > 0 {
                writer.write(ctx, separator)?;
            }
            if let Some(open) = writer.begin(ctx, value)? {
                writer.write_nested(ctx, open)?;
            }
        }
        Ok(writer)
    }

    /// Gives the text if it is whole, and otherwise calls `export` with the pieces.
    fn text_or_call(mut self, ctx: &mut Ctx<'h>, export: &str) -> Result<String, Interrupt> {
        if self.pieces.is_empty() {
            return Ok(self.text);
        }
        self.end_piece(ctx)?;
        let pieces = ctx.new_array(&self.pieces)?.value();
        Err(ctx.tail_call_export(export, &[pieces]))
    }

    /// Keeps its own stack, so that no depth of nesting can overflow Rust's.
    fn write_nested(&mut self, ctx: &mut Ctx<'h>, outermost: Open<'h>) -> Result<(), Interrupt> {
        let mut further_out = AHashSet::from([outermost.collection]);
        let mut stack = vec![outermost];
        while let Some(open) = stack.last_mut() {
            let Some((key, value)) = open.rest.next() else {
                self.text += open.closer;
                further_out.remove(&open.collection);
                stack.pop();
                continue;
            };
            if std::mem::replace(&mut open.is_started, true) {
                self.write(ctx, ", ")?;
            }
            if let Some(key) = key {
                self.begin(ctx, key)?;
                self.text += ": ";
            }
            match self.begin(ctx, value)? {
                Some(inner) if further_out.insert(value) => stack.push(inner),
                Some(repeated) => self.text.extend(["...", repeated.closer]),
                None => {}
            }
        }
        Ok(())
    }

    /// Writes a value, or only the opening bracket of a collection.
    #[inline]
    fn begin(
        &mut self,
        ctx: &mut Ctx<'h>,
        value: Value<'h>,
    ) -> Result<Option<Open<'h>>, Interrupt> {
        if let Some(text) = value.as_str() {
            return self.write(ctx, text).map(|()| None);
        }
        if self.floats.write(value, &mut self.text) {
            return Ok(None);
        }
        self.begin_object(ctx, value)
    }

    fn begin_object(
        &mut self,
        ctx: &mut Ctx<'h>,
        value: Value<'h>,
    ) -> Result<Option<Open<'h>>, Interrupt> {
        ctx.pay_steps(1)?;
        let (brackets, count, rest): (_, _, Box<dyn Iterator<Item = _>>) =
            if let Some(items) = value.as_array() {
                ("[]", items.len(), Box::new(items.iter().map(|item| (None, item))))
            } else if let Some(entries) = value.as_dict() {
                ("{}", entries.len(), Box::new(entries.iter().map(|(key, item)| (Some(key), item))))
            } else if ctx.has_method(value, "asString") {
                self.end_piece(ctx)?;
                self.pieces.push(value);
                return Ok(None);
            } else {
                return self.write(ctx, &plain_text(ctx, value, self.floats)).map(|()| None);
            };
        ctx.pay_for_work(count)?;
        let (opener, closer) = brackets.split_at(1);
        self.text += opener;
        Ok(Some(Open { collection: value, rest, is_started: false, closer }))
    }

    /// A few arrays that hold each other many times can have more text than memory has room for.
    #[inline]
    fn write(&mut self, ctx: &mut Ctx<'h>, text: &str) -> Result<(), Interrupt> {
        const LONGEST_NUMBER: usize = 32;
        if self.text.capacity() - self.text.len() < text.len() + LONGEST_NUMBER {
            ctx.check_memory(2 * (self.text.len() + text.len()))?;
            self.text.reserve(text.len() + 2 * LONGEST_NUMBER);
        }
        self.text += text;
        Ok(())
    }

    fn end_piece(&mut self, ctx: &mut Ctx<'h>) -> Result<(), Interrupt> {
        self.pieces.push(ctx.new_text(&self.text)?);
        self.text.clear();
        Ok(())
    }
}

/// The text of an object that is no collection, and has no `asString` of its own.
fn plain_text<'h>(ctx: &Ctx<'h>, value: Value<'h>, floats: Floats) -> String {
    match (value.kind(), ctx.class_info(value)) {
        (ValueKind::Instance, Some(class)) if class.kind == TemplateKind::Enum => {
            let item = ctx.instance_field(value, "name").and_then(Value::as_str);
            format!("{}.{}", class.name, item.unwrap_or_default())
        }
        _ if is_builtin(ctx, value, "Vector3") => {
            let coordinates = ["x", "y", "z"].map(|axis| {
                let mut text = String::new();
                floats.write(ctx.instance_field(value, axis).unwrap_or(Value::NULL), &mut text);
                text
            });
            format!("({})", coordinates.join(", "))
        }
        (ValueKind::Instance, Some(class)) => format!("<{} instance>", class.name),
        (_, Some(class)) => match class.kind {
            TemplateKind::Enum => format!("<enum {}>", class.name),
            TemplateKind::Module => format!("<module {}>", class.name),
            TemplateKind::Class | TemplateKind::Builtin => format!("<class {}>", class.name),
        },
        (ValueKind::Generator, _) => "<generator>".to_owned(),
        _ => match ctx.function_name(value) {
            Some(ARROW) => ARROW.to_owned(),
            Some(name) => format!("<func {name}>"),
            None => format!("<{}>", ctx.describe(value)),
        },
    }
}
