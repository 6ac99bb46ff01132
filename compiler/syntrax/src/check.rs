//! What the grammar cannot settle: the dialect, and whether each number is in range.

use railyard_source::{Diagnostic, Span};

use crate::lexer::{Token, TokenKind};
use crate::tree::{Amount, AmountValue, Atom, Item, Tree};
use crate::words::is_shipped_only;

const DIALECTS: [&str; 2] = ["shipped", "proposal"];

pub struct Checked<'a> {
    pub tree: Tree<'a>,
    /// The dialect that the file states, or that its words imply.
    pub dialect: Option<&'static str>,
}

pub fn check<'a>(tree: Tree<'a>, problems: &mut Vec<Diagnostic>) -> Checked<'a> {
    amounts(tree.items, problems);
    let implies_shipped = |token: &Token| is_shipped_only(&tree.text[token.span.range()]);
    let implied = || tree.tokens.iter().any(implies_shipped).then_some("shipped");
    let dialect = stated_dialect(&tree, problems).or_else(implied);
    Checked { tree, dialect }
}

pub(crate) fn amounts(items: &[Item<'_>], problems: &mut Vec<Diagnostic>) {
    for item in items {
        match item.atom {
            Atom::Group { items, .. } => amounts(items, problems),
            Atom::Sized(_, distance) => check_range(distance, problems),
            _ => {}
        }
        item.count.into_iter().for_each(|count| check_range(count, problems));
    }
}

fn check_range(amount: Amount<'_>, problems: &mut Vec<Diagnostic>) {
    out_of_range(amount).into_iter().for_each(|problem| problem.add_to(problems));
}

fn out_of_range(amount: Amount<'_>) -> Option<Diagnostic> {
    let AmountValue::Digits(digits) = amount.value else { return None };
    amount.range.value_of(digits).is_none().then(|| {
        Diagnostic::error(
            amount.owner,
            format!("this number is out of range: {}", amount.range.rule()),
        )
    })
}

fn stated_dialect(tree: &Tree<'_>, problems: &mut Vec<Diagnostic>) -> Option<&'static str> {
    let mut stated = None;
    for (index, token) in tree.tokens.iter().enumerate() {
        let Some(name) = dialect_comment(tree.text, *token) else { continue };
        let known = DIALECTS.into_iter().find(|known| *known == name);
        if index == 0 && !tree.text[..token.span.start as usize].contains('\n') {
            stated = known;
            problems.extend(known.is_none().then(|| unknown_dialect(token.span, name)));
        } else if known.is_some() {
            let message = "this comment does not choose the dialect";
            let problem = Diagnostic::warning(token.span, message);
            problem.help("make it the whole of the first line").add_to(problems);
        }
    }
    stated
}

/// The name in a comment of the form `-- dialect: NAME`.
pub fn dialect_comment(text: &str, token: Token) -> Option<&str> {
    let comment = (token.kind == TokenKind::LineComment).then(|| &text[token.span.range()][2..])?;
    Some(comment.trim().strip_prefix("dialect:")?.trim())
}

fn unknown_dialect(span: Span, name: &str) -> Diagnostic {
    Diagnostic::error(span, format!("unknown dialect '{name}'"))
        .help("the dialects are shipped and proposal")
        .suggest(name, DIALECTS)
}
