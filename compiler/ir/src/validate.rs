//! The rules of the IR. A breach is a bug in a front end or a pass, and is reported as one.

use railyard_bytecode::{Declarations, FuncId, Function, FunctionKind, Op, Type, Typing};
use railyard_source::Span;

use crate::Module;
use crate::body::{Block, Body, Definition, Exit, Inst, Value};
use crate::dominators::Dominators;
use crate::refusal::Refusal;

/// Gives each result the type that its operation gives, and checks the body. Nothing uses a value
/// of type null afterwards, so none needs a register.
pub(crate) fn validate(
    body: &mut Body,
    dominators: &Dominators,
    module: &Module,
    id: FuncId,
) -> Result<(), Refusal> {
    let mut validator = Validator { definitions: body.definitions(), body, dominators, module, id };
    validator.body.block_ids().try_for_each(|block| validator.block(block))?;
    let nulls = body.values.iter().map(|value| (value.ty == Type::Null).then_some(Value::NULL));
    body.substitute(&nulls.collect::<Vec<_>>());
    Ok(())
}

struct Validator<'a> {
    body: &'a mut Body,
    definitions: Vec<Option<Definition>>,
    dominators: &'a Dominators,
    module: &'a Module,
    id: FuncId,
}

impl Validator<'_> {
    fn block(&mut self, block: Block) -> Result<(), Refusal> {
        for index in 0..self.body[block].insts.len() {
            let inst = &self.body[block].insts[index];
            let typing = self.typing(inst)?;
            for (place, &arg) in inst.args.iter().enumerate() {
                self.operand(arg, typing.operand(place), block, index).map_err(|problem| {
                    invalid(inst.span, format!("operand {place} of {:?} {problem}", inst.op))
                })?;
            }
            let result = inst.result;
            self.body.values[result.index()].ty = typing.result.unwrap_or(Type::Null);
        }
        self.terminator(block).map_err(|problem| invalid(self.body[block].end.span, problem))
    }

    fn typing(&self, inst: &Inst) -> Result<Typing, Refusal> {
        let (op, count) = (inst.op, inst.args.len());
        if count > Function::MAX_OPERANDS {
            let limit = Function::MAX_OPERANDS;
            let problem =
                format!("one call or literal has {count} items, and the limit is {limit}");
            return Err(Refusal::TooLarge(inst.span, problem));
        }
        let is_control = !op.falls_through()
            || matches!(op, Op::Move | Op::JumpIf(_) | Op::JumpUnless(_) | Op::Switch(_));
        match op.typing(self.module, self.id).filter(|_| !is_control) {
            Some(typing) if typing.allows_count(op, count) => Ok(typing),
            Some(_) => Err(invalid(inst.span, format!("{op:?} cannot take {count} operands"))),
            None => Err(invalid(inst.span, format!("{op:?} cannot be used here"))),
        }
    }

    fn terminator(&self, block: Block) -> Result<(), String> {
        let end = &self.body[block].end;
        let declaration = self.module.declaration(self.id);
        let wanted = match end.exit {
            Exit::Yield if declaration.kind == FunctionKind::Plain => {
                return Err("only a generator can yield".to_owned());
            }
            Exit::Return => declaration.signature.result,
            Exit::Switch(_) => Type::Int,
            _ => Type::Any,
        };
        self.operand(end.operand, wanted, block, usize::MAX)
            .map_err(|problem| format!("the operand of {:?} {problem}", end.exit))?;
        for edge in &end.edges {
            let params = &self.body[edge.target].params;
            if edge.target == Block::ENTRY || params.len() != edge.args.len() {
                return Err("an edge leads to the entry, or lacks arguments".to_owned());
            }
            for (&arg, &param) in edge.args.iter().zip(params) {
                if arg != Value::RECORD || end.exit != Exit::Try {
                    self.operand(arg, self.body.type_of(param.into()), block, usize::MAX)
                        .map_err(|problem| format!("the value of a variable {problem}"))?;
                }
            }
        }
        Ok(())
    }

    /// Checks a use by instruction `at` of `block`.
    fn operand(&self, value: Value, wanted: Type, block: Block, at: usize) -> Result<(), String> {
        let is_defined = value.id().is_none_or(|id| match self.definitions[id.index()] {
            Some(Definition::Result(home, index)) if home == block => (index as usize) < at,
            Some(Definition::Result(home, _) | Definition::Param(home, _)) => {
                self.dominators.dominates(home, block)
            }
            None => false,
        });
        let actual = self.body.type_of(value);
        if !is_defined {
            Err("is not defined on every path to its use".to_owned())
        } else if !self.module.is_subtype(actual, wanted) {
            Err(format!("is of type {actual:?}, where it needs {wanted:?}"))
        } else {
            Ok(())
        }
    }
}

fn invalid(span: Option<Span>, problem: String) -> Refusal {
    Refusal::Invalid(span, problem)
}
