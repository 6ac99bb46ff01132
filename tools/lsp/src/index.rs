//! What a front end found in one script and in those that it uses.

use ahash::AHashMap;
use railyard_source::{Session, Severity, SourceId, Sources, Span};

pub struct Index {
    pub sources: Sources,
    /// The script that was asked about.
    pub source: SourceId,
    pub errors: usize,
    pub found: Found,
}

#[derive(Default)]
pub struct Found {
    pub symbols: Vec<Symbol>,
    /// Each name, declarations included, with its symbol's number.
    pub mentions: Vec<(Span, usize)>,
    /// The keywords, literals and comments of the script that was asked about.
    pub lexemes: Vec<(Span, Kind)>,
    /// What could be typed at the cursor, if one was given.
    pub offers: Vec<Symbol>,
    by_declaration: AHashMap<Span, usize>,
}

#[derive(Clone)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// One line, as the language would declare it.
    pub heading: String,
    /// For what has no comment above it to say so.
    pub meaning: &'static str,
    /// Its name in its declaration, unless it is built in.
    pub declared: Option<Span>,
    /// All of its declaration, if it belongs in an outline.
    pub extent: Option<Span>,
    /// The declaration of the method that it overrides in the end, and must be renamed with.
    pub family: Option<Span>,
    /// Why it cannot be renamed.
    pub fixed: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Module,
    Class,
    Enum,
    Item,
    Function,
    Method,
    Property,
    Event,
    Variable,
    Constant,
    Keyword,
    Text,
    Number,
    Comment,
}

impl Index {
    pub fn new(session: Session<'_>, source: SourceId, found: Found) -> Index {
        let errors = session.diagnostics.iter().filter(|it| it.severity == Severity::Error).count();
        Index { sources: session.sources, source, errors, found }
    }

    /// The name that `offset` is in or just after.
    pub fn mention_at(&self, offset: u32) -> Option<(Span, &Symbol)> {
        let is_around = |span: Span| span.source == self.source && touches(span, offset);
        self.mentions().filter(|(span, _)| is_around(*span)).max_by_key(|(span, _)| span.start)
    }

    pub fn mentions(&self) -> impl Iterator<Item = (Span, &Symbol)> {
        self.found.mentions.iter().map(|&(span, symbol)| (span, &self.found.symbols[symbol]))
    }

    pub fn text(&self, source: SourceId) -> &[u8] {
        &self.sources[source].bytes
    }
}

impl Found {
    /// Adds a symbol and the mention that declares it, unless they are there already.
    pub fn declare(&mut self, symbol: Symbol) {
        let Some(span) = symbol.declared.filter(|it| !self.by_declaration.contains_key(it)) else {
            return;
        };
        self.by_declaration.insert(span, self.symbols.len());
        self.mention_anew(span, symbol);
    }

    pub fn declared_at(&self, declared: Span) -> Option<&Symbol> {
        Some(&self.symbols[*self.by_declaration.get(&declared)?])
    }

    /// Notes that the name at `span` means what was declared at `declared`.
    pub fn mention(&mut self, span: Span, declared: Span) {
        let symbol = self.by_declaration.get(&declared).filter(|_| span != declared);
        self.mentions.extend(symbol.map(|&symbol| (span, symbol)));
    }

    /// For what is built in.
    pub fn mention_anew(&mut self, span: Span, symbol: Symbol) {
        self.mentions.push((span, self.symbols.len()));
        self.symbols.push(symbol);
    }
}

impl Symbol {
    pub fn built_in(name: &str, kind: Kind, heading: impl Into<String>) -> Symbol {
        let (declared, extent, family) = (None, None, None);
        let (name, heading, fixed) = (name.to_owned(), heading.into(), Some("it is built in"));
        Symbol { name, kind, heading, meaning: "", declared, extent, family, fixed }
    }

    pub fn keyword(name: &str) -> Symbol {
        Symbol::built_in(name, Kind::Keyword, "")
    }

    pub fn declared(name: &str, span: Span, kind: Kind, heading: impl Into<String>) -> Symbol {
        Symbol { declared: Some(span), fixed: None, ..Symbol::built_in(name, kind, heading) }
    }

    #[must_use]
    pub fn meaning(self, meaning: &'static str) -> Symbol {
        Symbol { meaning, ..self }
    }

    #[must_use]
    pub fn in_outline(self, extent: Span) -> Symbol {
        Symbol { extent: Some(extent), ..self }
    }
}

pub fn touches(span: Span, offset: u32) -> bool {
    (span.start..=span.end).contains(&offset)
}
