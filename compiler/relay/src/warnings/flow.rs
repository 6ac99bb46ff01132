//! Which statements can be reached.

use crate::tree::{Block, ExprKind, Statement, StatementKind};

/// The first statement that cannot run, after the one that never ends normally.
pub(super) fn first_unreachable<'s, 'a>(
    statements: &'s [Statement<'a>],
) -> Option<(&'s Statement<'a>, &'s Statement<'a>)> {
    let (_, all_but_last) = statements.split_last()?;
    let exit = all_but_last.iter().position(never_ends)?;
    // These do nothing where they stand.
    let runs = |statement: &&Statement| {
        let kind = statement.declaration().kind;
        !matches!(kind, StatementKind::Function(..) | StatementKind::ExportNames(_))
    };
    Some((&statements[exit], statements[exit + 1..].iter().find(runs)?))
}

fn never_ends(statement: &Statement) -> bool {
    use StatementKind::*;
    match statement.kind {
        Break | Continue | Return(_) | Throw(_) => true,
        Block(block) => block_never_ends(&block),
        If { branches, otherwise } => {
            otherwise.is_some_and(block_never_ends)
                && branches.iter().all(|(_, body)| block_never_ends(body))
        }
        While { condition, body } => {
            matches!(condition.ungrouped().kind, ExprKind::Bool(true)) && !may_break(&body)
        }
        Switch { cases, .. } => {
            cases.iter().any(|case| case.patterns.is_empty())
                && cases.iter().all(|case| block_never_ends(&case.body) && !may_break(&case.body))
        }
        Try(attempt) => {
            attempt.finally.is_some_and(|finally| block_never_ends(&finally))
                || block_never_ends(&attempt.body)
                    && attempt.catch.is_none_or(|catch| block_never_ends(&catch.body))
        }
        _ => false,
    }
}

fn block_never_ends(block: &Block) -> bool {
    block.statements.iter().any(never_ends)
}

/// Whether a `break` in the block leaves the loop or switch whose body it is.
fn may_break(block: &Block) -> bool {
    block.statements.iter().any(|statement| match statement.kind {
        StatementKind::Break => true,
        StatementKind::While { .. } | StatementKind::For(_) | StatementKind::Switch { .. } => false,
        _ => {
            let mut found = false;
            statement.for_each_block(|inner| found = found || may_break(&inner));
            found
        }
    })
}
