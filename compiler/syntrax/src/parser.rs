//! Tokens to a tree. Open groups are kept in a list, so no input deepens the stack.

mod messages;

use bumpalo::Bump;
use railyard_source::{Diagnostic, SourceId, Span};

use crate::MAX_NESTING;
use crate::lexer::{self, Bracket, Token, TokenKind};
use crate::tree::{Amount, AmountValue, Atom, Item, Name, Tree};
use crate::words::{Keyword, Range, Signal};

/// Always gives a tree, in which each mistake is an [`Atom::Error`].
pub fn parse<'a>(
    arena: &'a Bump,
    source: SourceId,
    text: &'a str,
    problems: &mut Vec<Diagnostic>,
) -> Tree<'a> {
    let tokens = lexer::tokens(source, text);
    let (items, groups) = Default::default();
    let mut parser = Parser { arena, text, rest: &tokens, items, groups, nesting: 0, problems };
    while let Some(token) = parser.take_if(|_| true) {
        parser.item(token);
    }
    while let Some(group) = parser.groups.last() {
        messages::not_closed(group.opener, group.bracket).add_to(parser.problems);
        let item = parser.close_group(Span::new(source, text.len()..text.len()));
        parser.items.push(item);
    }
    let (items, nesting) = (arena.alloc_slice_copy(&parser.items), parser.nesting);
    Tree { source, text, tokens, items, nesting }
}

struct Parser<'a, 'p> {
    arena: &'a Bump,
    text: &'a str,
    rest: &'p [Token],
    /// Those of the program and of every open group, in order.
    items: Vec<Item<'a>>,
    groups: Vec<OpenGroup>,
    nesting: usize,
    problems: &'p mut Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
struct OpenGroup {
    bracket: Bracket,
    opener: Span,
    first_item: usize,
}

impl<'a> Parser<'a, '_> {
    fn item(&mut self, first: Token) {
        let mut item = match first.kind {
            TokenKind::Open(bracket) => return self.open_group(bracket, first.span),
            TokenKind::Close(bracket) => self.closer(bracket, first.span),
            TokenKind::Ampersand => self.signal_pair(first, first),
            _ => match self.take(TokenKind::Ampersand) {
                Some(ampersand) => self.signal_pair(first, ampersand),
                None => self.atom(first),
            },
        };
        if let Some(times) = self.take(TokenKind::Word(Keyword::Times)) {
            item.count = self.count(times);
        }
        self.items.push(item);
    }

    fn open_group(&mut self, bracket: Bracket, opener: Span) {
        self.groups.push(OpenGroup { bracket, opener, first_item: self.items.len() });
        if self.groups.len() == MAX_NESTING + 1 {
            messages::too_deep(opener).add_to(self.problems);
        }
        self.nesting = self.nesting.max(self.groups.len());
    }

    fn closer(&mut self, bracket: Bracket, closer: Span) -> Item<'a> {
        let Some(&group) = self.groups.last() else {
            return self.fail(closer, messages::no_opener(closer, bracket));
        };
        if group.bracket != bracket {
            messages::wrong_closer(closer, bracket, group.opener, group.bracket)
                .add_to(self.problems);
        }
        self.close_group(closer)
    }

    fn close_group(&mut self, closer: Span) -> Item<'a> {
        let group = self.groups.pop().expect("the caller saw an open group");
        let items = &*self.arena.alloc_slice_fill_iter(self.items.drain(group.first_item..));
        let atom = match self.groups.len() {
            MAX_NESTING.. => Atom::Error,
            _ => Atom::Group { items, is_idle: items.iter().all(|item| item.atom.is_idle()) },
        };
        once(atom, group.opener.to(closer))
    }

    fn atom(&mut self, token: Token) -> Item<'a> {
        let (span, text) = (token.span, self.text_of(token));
        match token.kind {
            TokenKind::Word(keyword) => self.word(keyword, token),
            TokenKind::Variable => once(Atom::Fragment(self.name(token)), span),
            TokenKind::Ref => once(Atom::GoToRef(self.name(token)), span),
            _ => {
                self.report_mistake(token);
                // In `sx 5` and `-1`, the number is part of the one mistake.
                if token.kind != TokenKind::Number {
                    self.take_on_line(token, |kind| kind == TokenKind::Number);
                } else {
                    messages::lone_number(span, text).add_to(self.problems);
                }
                once(Atom::Error, span)
            }
        }
    }

    fn word(&mut self, keyword: Keyword, token: Token) -> Item<'a> {
        let (span, text) = (token.span, self.text_of(token));
        match keyword {
            Keyword::Plain(native) => once(Atom::Word(native), span),
            Keyword::Signals(left, right) => once(Atom::Signals(left, right), span),
            Keyword::Side { signal, stands_alone: true } => {
                once(Atom::Signals(signal, signal), span)
            }
            Keyword::Side { .. } => self.fail(span, messages::lone_side(span, text)),
            Keyword::SetRef(native) => self.set_ref(native, token),
            Keyword::Sized(native, range) => self.sized(native, range, token),
            Keyword::Times => {
                self.amount(Range::Count, token);
                self.fail(span, messages::nothing_to_repeat(span))
            }
        }
    }

    /// `first` is the ampersand itself when nothing comes before it.
    fn signal_pair(&mut self, first: Token, ampersand: Token) -> Item<'a> {
        let second = self.take_if(|kind| side(kind).is_some()).or_else(|| {
            self.take_on_line(ampersand, |kind| {
                matches!(kind, TokenKind::Word(_) | TokenKind::Unknown)
            })
        });
        let span = first.span.to(second.unwrap_or(ampersand).span);
        if let (Some(left), Some(right)) = (side(first.kind), second.and_then(|it| side(it.kind))) {
            return once(Atom::Signals(left, right), span);
        }
        let mut sides = [Some(first), second].into_iter().flatten();
        let unknown = sides.find(|token| token.kind == TokenKind::Unknown);
        if first.kind != TokenKind::Unknown {
            self.report_mistake(first);
        }
        self.fail(span, messages::bad_side(first.span, unknown.map(|token| self.text_of(token))))
    }

    fn set_ref(&mut self, native: &'static str, word: Token) -> Item<'a> {
        if let Some(name) = self.take(TokenKind::Ref) {
            return once(Atom::SetRef(native, self.name(name)), word.span.to(name.span));
        }
        use TokenKind::{Nameless, Unknown, Variable};
        self.take_on_line(word, |kind| matches!(kind, Nameless | Unknown | Variable));
        self.fail(word.span, messages::ref_without_name(word.span, self.text_of(word)))
    }

    fn sized(&mut self, native: &'static str, range: Range, word: Token) -> Item<'a> {
        let no_distance = messages::no_distance;
        let Some(opener) = self.take(TokenKind::Open(Bracket::Round)) else {
            self.amount(range, word);
            return self.fail(word.span, no_distance(word.span, self.text_of(word), range));
        };
        let mut amount = self.amount(range, word);
        let is_bracket =
            |token: &&Token| matches!(token.kind, TokenKind::Open(_) | TokenKind::Close(_));
        let next_bracket = self.rest.iter().find(is_bracket).copied();
        match next_bracket.map(|token| token.kind) {
            Some(TokenKind::Close(Bracket::Round)) => {
                while let Some(extra) = self.take_if(|kind| !matches!(kind, TokenKind::Close(_))) {
                    self.report_mistake(extra);
                    amount = None;
                }
            }
            // A later square bracket belongs to a group around this word.
            Some(TokenKind::Close(Bracket::Square)) if self.peek() == next_bracket => {}
            _ => return self.fail(word.span, messages::not_closed(opener.span, Bracket::Round)),
        }
        let closer = self.take_if(|_| true).unwrap_or(opener);
        if closer.kind == TokenKind::Close(Bracket::Square) {
            let (wrong, right) = (Bracket::Square, Bracket::Round);
            messages::wrong_closer(closer.span, wrong, opener.span, right).add_to(self.problems);
        }
        let span = word.span.to(closer.span);
        match amount {
            Some(amount) => once(Atom::Sized(native, amount), span),
            None => self.fail(span, no_distance(word.span, self.text_of(word), range)),
        }
    }

    fn count(&mut self, times: Token) -> Option<Amount<'a>> {
        let amount = self.amount(Range::Count, times);
        if amount.is_none() && self.peek().is_none_or(|next| next.kind != TokenKind::Nameless) {
            messages::no_count(times.span).add_to(self.problems);
        }
        amount
    }

    fn amount(&mut self, range: Range, owner: Token) -> Option<Amount<'a>> {
        let token = self.take_if(|kind| matches!(kind, TokenKind::Number | TokenKind::Variable))?;
        let value = match token.kind {
            TokenKind::Number => AmountValue::Digits(self.text_of(token)),
            _ => AmountValue::Variable(self.name(token)),
        };
        Some(Amount { value, range, owner: owner.span })
    }

    /// Reports `token` if it would be wrong anywhere.
    fn report_mistake(&mut self, token: Token) {
        let (span, text) = (token.span, self.text_of(token));
        let problem = match token.kind {
            TokenKind::Unknown => Some(messages::unknown_word(span, text)),
            TokenKind::Stray => Some(messages::stray(span, text)),
            TokenKind::Nameless => Some(messages::nameless(span, text)),
            TokenKind::UnclosedComment => Some(messages::comment_not_closed(span)),
            _ => None,
        };
        problem.into_iter().for_each(|problem| problem.add_to(self.problems));
    }

    fn fail(&mut self, span: Span, problem: Diagnostic) -> Item<'a> {
        problem.add_to(self.problems);
        once(Atom::Error, span)
    }

    fn peek(&mut self) -> Option<Token> {
        while self.rest.first()?.kind.is_comment() {
            self.rest = &self.rest[1..];
        }
        self.rest.first().copied()
    }

    fn take_if(&mut self, wanted: impl FnOnce(TokenKind) -> bool) -> Option<Token> {
        let token = self.peek().filter(|token| wanted(token.kind))?;
        self.rest = &self.rest[1..];
        Some(token)
    }

    fn take(&mut self, wanted: TokenKind) -> Option<Token> {
        self.take_if(|kind| kind == wanted)
    }

    /// For recovery, which must not swallow a mistake on a later line.
    fn take_on_line(&mut self, after: Token, wanted: fn(TokenKind) -> bool) -> Option<Token> {
        let between = after.span.end as usize..self.peek()?.span.start as usize;
        if self.text[between].contains('\n') { None } else { self.take_if(wanted) }
    }

    fn text_of(&self, token: Token) -> &'a str {
        &self.text[token.span.range()]
    }

    fn name(&self, token: Token) -> Name<'a> {
        Name { text: &self.text_of(token)[1..], span: token.span }
    }
}

fn once(atom: Atom<'_>, span: Span) -> Item<'_> {
    Item { atom, span, count: None }
}

fn side(kind: TokenKind) -> Option<Signal> {
    match kind {
        TokenKind::Word(Keyword::Side { signal, .. }) => Some(signal),
        _ => None,
    }
}
