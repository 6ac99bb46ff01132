//! Typed reading of TOML, where every complaint names the key and its place.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::rc::Rc;

use railyard_source::{Diagnostic, Session, SourceId, Span};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::words::alternatives;
use crate::{Domain, Layout, Named, Object, Scalar, Word};

/// After this many problems the rest add nothing, and suggestions for them would take long.
const MOST_PROBLEMS: usize = 100;

/// Parses a file and hands its top-level table to `read`. Gives nothing if there was a problem.
pub(super) fn read_file<T>(
    session: &mut Session,
    path: &Path,
    what: &str,
    read: impl FnOnce(&Fields, &Session) -> T,
) -> Option<T> {
    let (source, text) = session.load_text(path, None)?;
    let file = File { source, problems: RefCell::default() };
    let result = match DeTable::parse(&text) {
        Ok(table) => {
            let fields = Fields::new(&file, what.into(), table.get_ref(), 0..0);
            let result = read(&fields, session);
            fields.finish();
            Some(result)
        }
        Err(error) => {
            file.report(|| toml_error(source, &text, &error));
            None
        }
    };
    let mut problems = file.problems.take();
    problems.sort_by_key(|problem| problem.span);
    let result = result.filter(|_| problems.is_empty());
    problems.into_iter().for_each(|problem| session.report(problem));
    result
}

/// Says why `text` is not the TOML that was wanted, naming any character pasted from a web page.
pub fn toml_error(source: SourceId, text: &str, error: &toml::de::Error) -> Diagnostic {
    let range = error.span().unwrap_or(0..0);
    let start = text.floor_char_boundary(range.start);
    let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let span = Span::new(source, range.clone());
    if let Some(stray) = pasted_character(line) {
        return Diagnostic::stray_character(span, stray);
    }
    if let ("duplicate key", Some(key)) = (error.message(), text.get(range)) {
        return Diagnostic::error(span, format!("the key '{key}' is given twice"));
    }
    let key = line.split_once('=').map(|(key, _)| key.trim());
    let key = key.filter(|key| !key.is_empty() && key.chars().all(char::is_alphanumeric));
    let place = key.map_or("this".to_owned(), |key| format!("the value of '{key}'"));
    Diagnostic::error(span, format!("{place} is not valid TOML: {}", error.message()))
}

/// A curly quote or the like. Inside a text or a comment it is harmless, so those are passed over.
fn pasted_character(line: &str) -> Option<char> {
    let mut rest = line;
    loop {
        let is_notable = |c: char| "\"'#".contains(c) || !(c.is_ascii() || c.is_alphanumeric());
        let (place, character) = rest.char_indices().find(|&(_, c)| is_notable(c))?;
        rest = match character {
            '#' => return None,
            '"' | '\'' => rest[place + 1..]
                .split_once(character)
                .map_or(&rest[place + 1..], |(_, after)| after),
            stray => return Some(stray),
        };
    }
}

struct File {
    source: SourceId,
    problems: RefCell<Vec<Diagnostic>>,
}

impl File {
    fn report(&self, problem: impl FnOnce() -> Diagnostic) {
        let mut problems = self.problems.borrow_mut();
        if problems.len() < MOST_PROBLEMS {
            problems.push(problem());
        }
    }
}

/// A table. Keys that nobody has asked for by [`Fields::finish`] are unknown.
pub(super) struct Fields<'f> {
    file: &'f File,
    /// What the table describes, such as "block 'Yard'".
    pub owner: Rc<str>,
    pub span: Span,
    entries: Vec<Entry<'f>>,
    asked: RefCell<Vec<&'static str>>,
}

struct Entry<'f> {
    key: &'f str,
    key_span: Span,
    value: &'f Spanned<DeValue<'f>>,
    is_used: Cell<bool>,
}

impl<'f> Fields<'f> {
    fn new(file: &'f File, owner: Rc<str>, table: &'f DeTable<'f>, range: Range<usize>) -> Self {
        let entry = |(key, value): (&'f Spanned<toml::de::DeString<'f>>, _)| Entry {
            key: key.get_ref(),
            key_span: Span::new(file.source, key.span()),
            value,
            is_used: Cell::new(false),
        };
        let mut entries: Vec<_> = table.iter().map(entry).collect();
        entries.sort_by_key(|entry| entry.key_span);
        Self {
            file,
            owner,
            span: Span::new(file.source, range),
            entries,
            asked: RefCell::default(),
        }
    }

    pub fn get(&self, key: &'static str) -> Option<Value<'f>> {
        self.asked.borrow_mut().push(key);
        self.entries.iter().find(|entry| entry.key == key).map(|entry| self.take(entry))
    }

    pub fn need(&self, key: &'static str) -> Option<Value<'f>> {
        let value = self.get(key);
        if value.is_none() {
            self.refuse(format_args!("needs the key '{key}'"));
        }
        value
    }

    /// For a table whose keys are the user's own.
    pub fn all(&self) -> impl Iterator<Item = Value<'f>> {
        self.entries.iter().map(|entry| self.take(entry))
    }

    fn take(&self, entry: &Entry<'f>) -> Value<'f> {
        entry.is_used.set(true);
        Value { file: self.file, owner: self.owner.clone(), key: entry.key, value: entry.value }
    }

    pub fn refuse(&self, complaint: impl Display) {
        self.file.report(|| Diagnostic::error(self.span, format!("{} {complaint}", self.owner)));
    }

    pub fn finish(&self) {
        let asked = self.asked.borrow();
        for entry in self.entries.iter().filter(|entry| !entry.is_used.get()) {
            self.file.report(|| {
                let message = format!("{} has an unknown key, '{}'", self.owner, entry.key);
                Diagnostic::error(entry.key_span, message)
                    .help(format!("a key here can be {}", alternatives(asked.iter())))
                    .suggest(entry.key, asked.iter().copied())
            });
        }
    }

    pub fn flag(&self, key: &'static str) -> bool {
        self.get(key).and_then(|value| value.boolean()).unwrap_or(false)
    }

    pub fn word_or<W: Word>(&self, key: &'static str, default: W) -> W {
        self.get(key).and_then(|value| value.word()).unwrap_or(default)
    }

    pub fn number<N: Number>(&self, key: &'static str, range: RangeInclusive<N>) -> Option<N> {
        self.get(key)?.number(range)
    }

    pub fn list(&self, key: &'static str) -> Vec<Value<'f>> {
        self.get(key).and_then(|value| value.list()).unwrap_or_default()
    }
}

pub(super) trait Number: Copy + Display + PartialOrd + TryFrom<i64> {}
impl<N: Copy + Display + PartialOrd + TryFrom<i64>> Number for N {}

/// A key's value, or one element of it. Each reading gives nothing after it has complained.
#[derive(Clone)]
pub(super) struct Value<'f> {
    file: &'f File,
    owner: Rc<str>,
    pub key: &'f str,
    value: &'f Spanned<DeValue<'f>>,
}

impl<'f> Value<'f> {
    pub fn span(&self) -> Span {
        Span::new(self.file.source, self.value.span())
    }

    pub fn refuse<T>(&self, complaint: impl Display) -> Option<T> {
        self.file.report(|| self.problem(complaint));
        None
    }

    /// Refuses a value that clashes with an `earlier` one.
    pub fn refuse_beside(&self, complaint: impl Display, earlier: Span) {
        self.file.report(|| self.problem(complaint).label(earlier, "the other is here"));
    }

    fn problem(&self, complaint: impl Display) -> Diagnostic {
        Diagnostic::error(self.span(), format!("'{}' of {} {complaint}", self.key, self.owner))
    }

    fn must_be<T>(&self, wanted: &str) -> Option<T> {
        let found = match self.value.get_ref() {
            DeValue::String(_) => "text",
            DeValue::Integer(_) => "a whole number",
            DeValue::Float(_) => "a decimal number",
            DeValue::Boolean(_) => "true or false",
            DeValue::Datetime(_) => "a date or time",
            DeValue::Array(_) => "a list",
            DeValue::Table(_) => "a table",
        };
        self.refuse(format_args!("must be {wanted}, not {found}"))
    }

    pub fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn text(&self) -> Option<&'f str> {
        self.value.get_ref().as_str().or_else(|| self.must_be("text in quotes"))
    }

    pub fn boolean(&self) -> Option<bool> {
        self.value.get_ref().as_bool().or_else(|| self.must_be("true or false"))
    }

    pub fn integer(&self) -> Option<i64> {
        let digits =
            self.value.get_ref().as_integer().or_else(|| self.must_be("a whole number"))?;
        let number = i64::from_str_radix(digits.as_str(), digits.radix());
        number.ok().or_else(|| self.refuse("is outside the range of a 64-bit number"))
    }

    pub fn number<N: Number>(&self, range: RangeInclusive<N>) -> Option<N> {
        let number = self.integer()?;
        N::try_from(number).ok().filter(|number| range.contains(number)).or_else(|| {
            let (low, high) = range.into_inner();
            self.refuse(format_args!("is {number}, outside its range of {low} to {high}"))
        })
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match self.value.get_ref() {
            DeValue::String(text) => Some(Scalar::Text(text.to_string())),
            DeValue::Integer(_) => self.integer().map(Scalar::Int),
            DeValue::Float(digits) => {
                let number = digits.as_str().parse().ok().filter(|number: &f64| number.is_finite());
                number.map(Scalar::Decimal).or_else(|| self.refuse("must be a finite number"))
            }
            DeValue::Boolean(flag) => Some(Scalar::Boolean(*flag)),
            _ => self.must_be("a number, text, true or false"),
        }
    }

    pub fn word<W: Word>(&self) -> Option<W> {
        self.word_in(self.text()?)
    }

    /// Reads `text`, which is this value or its key, as a word.
    pub fn word_in<W: Word>(&self, text: &str) -> Option<W> {
        W::parse(text).or_else(|| {
            let known = alternatives(W::ALL.iter().map(|word| word.word()));
            self.refuse(format_args!("must be {known}, not '{text}'"))
        })
    }

    pub fn reference<I: Named>(&self, layout: &Layout) -> Option<I> {
        self.object(I::DOMAIN, self.text()?, layout)?.id()
    }

    /// Reads `name`, which is this value or its key, as the name of an object.
    pub fn object(&self, domain: Domain, name: &str, layout: &Layout) -> Option<Object> {
        let found = layout.find_in(domain, name);
        if found.is_none() {
            self.file.report(|| {
                self.problem(format_args!("names '{name}', but no {} has that name", domain.noun()))
                    .suggest(name, layout.all(domain).map(|object| layout.name(object)))
            });
        }
        found
    }

    pub fn list(&self) -> Option<Vec<Value<'f>>> {
        let elements = self.value.get_ref().as_array().or_else(|| self.must_be("a list"))?;
        Some(elements.iter().map(|value| Value { value, ..self.clone() }).collect())
    }

    pub fn table(&self, owner: impl Into<Rc<str>>) -> Option<Fields<'f>> {
        let table = self.value.get_ref().as_table().or_else(|| self.must_be("a table"))?;
        Some(Fields::new(self.file, owner.into(), table, self.value.span()))
    }

    /// A table that is part of its owner, such as a link's `set`.
    pub fn inner_table(&self) -> Option<Fields<'f>> {
        self.table(format!("'{}' of {}", self.key, self.owner))
    }

    /// The tables of a top-level key, each known as "this KEY".
    pub fn tables(&self) -> Vec<Fields<'f>> {
        if self.is_table() {
            let key = self.key;
            self.refuse::<()>(format_args!(
                "must be a list of tables: write [[{key}]], with two brackets"
            ));
            return Vec::new();
        }
        let owner: Rc<str> = format!("this {}", self.key).into();
        self.list().iter().flatten().filter_map(|element| element.table(owner.clone())).collect()
    }
}
