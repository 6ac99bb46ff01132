//! `try`, and the ways of leaving a block early.
//!
//! A `finally` block is written once. Whatever leads to it first notes what is pending, and the
//! block ends by going on with that. The note is in ordinary variables, so it survives a `yield`.

use railyard_bytecode::{Op, Type};
use railyard_ir::{Block, Value, Variable};

use super::Lowerer;
use crate::tree::{self, Catch, Try};

/// A statement that an early exit may end at, or pass through.
pub(super) enum Enclosing {
    Loop { next: Block, end: Block },
    Switch { end: Block },
    Finally(Finally),
}

pub(super) struct Finally {
    entry: Block,
    /// An [`Exit`] as a number, or zero when the block simply ended.
    pending: Variable,
    /// The value to return, or the record of the error.
    payload: Variable,
    exits: Vec<Exit>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    Break = 1,
    Continue,
    Return,
    Error,
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn leave(&mut self, exit: Exit, payload: Value) {
        let code = &mut self.frame.code;
        for enclosing in self.frame.enclosing.iter_mut().rev() {
            match (enclosing, exit) {
                (Enclosing::Loop { end, .. } | Enclosing::Switch { end }, Exit::Break) => {
                    return code.jump(*end);
                }
                (Enclosing::Loop { next, .. }, Exit::Continue) => return code.jump(*next),
                (Enclosing::Finally(finally), _) => {
                    if !finally.exits.contains(&exit) {
                        finally.exits.push(exit);
                    }
                    code.set(finally.pending, Value::int(exit as i32));
                    code.set(finally.payload, payload);
                    return code.jump(finally.entry);
                }
                _ => {}
            }
        }
        code.ret(payload);
    }

    pub(super) fn attempt(&mut self, attempt: &Try<'a>) {
        let guarded = |this: &mut Self| match &attempt.catch {
            Some(catch) => this.try_catch(attempt.body, catch),
            None => this.statements(attempt.body.statements),
        };
        match attempt.finally {
            Some(finally) => self.try_finally(guarded, finally),
            None => guarded(self),
        }
    }

    fn try_catch(&mut self, body: tree::Block<'a>, catch: &Catch<'a>) {
        let [end] = self.blocks();
        let record = self.guard(|this| {
            this.statements(body.statements);
            this.frame.code.jump(end);
        });
        if let Some(name) = catch.variable {
            let thrown = self.op_at(name.span, Op::Thrown, &[record]);
            self.declare(self.variable(name), thrown);
        }
        self.statements(catch.body.statements);
        self.frame.code.enter(end);
    }

    fn try_finally(&mut self, guarded: impl FnOnce(&mut Self), body: tree::Block<'a>) {
        let [entry, end] = self.blocks();
        let [pending, payload] = [Type::Int, Type::Any].map(|ty| self.frame.code.variable(ty));
        let finally = Finally { entry, pending, payload, exits: Vec::new() };
        self.frame.enclosing.push(Enclosing::Finally(finally));
        let record = self.guard(|this| {
            guarded(this);
            this.frame.code.set(pending, Value::int(0));
            this.frame.code.set(payload, Value::NULL);
            this.frame.code.jump(entry);
        });
        self.leave(Exit::Error, record);
        let Some(Enclosing::Finally(Finally { exits, .. })) = self.frame.enclosing.pop() else {
            unreachable!("each statement pops what it pushes");
        };

        self.frame.code.switch_to(entry);
        self.statements(body.statements);
        let (pending, payload) = (self.frame.code.get(pending), self.frame.code.get(payload));
        let cases: Vec<_> =
            exits.iter().map(|&exit| (exit as i32, self.frame.code.block())).collect();
        self.frame.code.switch(pending, &cases, end);
        for (exit, (_, block)) in exits.into_iter().zip(cases) {
            self.frame.code.switch_to(block);
            match exit {
                Exit::Error => self.frame.code.throw(payload),
                _ => self.leave(exit, payload),
            }
        }
        self.frame.code.switch_to(end);
    }

    /// Writes `body`, which ends in a jump, under a new handler. Goes on in that handler, and gives
    /// the record of the error.
    fn guard(&mut self, body: impl FnOnce(&mut Self)) -> Value {
        let [handler] = self.blocks();
        let outer = self.frame.code.set_handler(Some(handler));
        body(self);
        self.frame.code.set_handler(outer);
        self.frame.code.switch_to(handler);
        self.frame.code.error_record(handler)
    }
}
