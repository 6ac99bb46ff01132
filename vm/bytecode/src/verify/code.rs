//! The rules for one function.

use super::{Check, check_signature, check_string, check_types, require};
use crate::{
    Constant, Declarations, FuncId, Function, FunctionKind, Instr, Liveness, Op, Operand, Program,
    Reg, Type,
};

/// What other functions and the classes rely on.
pub(super) fn check_header(program: &Program, function: &Function) -> Check {
    let Function { signature, captures, registers, .. } = function;
    check_string(program, function.name)?;
    check_signature(program, signature)?;
    check_types(program, captures)?;
    check_types(program, registers)?;
    require!(!signature.variadic, "only an import can be variadic");
    require!(captures.len() <= Function::MAX_OPERANDS, "it has too many captures");
    require!(registers.len() <= Function::MAX_REGISTERS, "it has too many registers");
    require!(
        registers.starts_with(&signature.params),
        "its parameters are not its first registers"
    );
    let optional = signature.params.get(function.required as usize..);
    let optional = optional.ok_or("it requires more arguments than it takes")?;
    require!(optional.iter().all(|&ty| ty == Type::Any), "an optional parameter has a fixed type");
    if function.kind == FunctionKind::Generator {
        let is_step = signature.params == [Type::Int] && signature.result == Type::Any;
        require!(is_step, "a generator must take an int and give any value");
        let has_slots = captures.starts_with(&[Type::Int, Type::Any]);
        require!(has_slots, "a generator must have slots for its state and result");
    }
    Ok(())
}

/// A problem comes with its instruction, if it has one.
pub(super) fn check_code(
    program: &Program,
    id: FuncId,
    function: &Function,
) -> Result<(), (Option<usize>, String)> {
    let mut checker =
        Checker { program, id, function, switch_is_used: vec![false; function.switches.len()] };
    for (pc, instr) in function.code.iter().enumerate() {
        let checked = checker.immediates(pc, instr.op).and_then(|()| checker.types(instr));
        checked.map_err(|problem| (Some(pc), problem))?;
    }
    (checker.tables().and_then(|()| checker.flow())).map_err(|problem| (None, problem))
}

struct Checker<'a> {
    program: &'a Program,
    id: FuncId,
    function: &'a Function,
    switch_is_used: Vec<bool>,
}

impl Checker<'_> {
    /// Those that [`Op::typing`] leaves to its caller.
    fn immediates(&mut self, pc: usize, op: Op) -> Check {
        if let Some(name) = op.member_name() {
            check_string(self.program, name)?;
        }
        match op {
            Op::NewBytes(id) => {
                require!(id.index() < self.program.blobs.len(), "there is no blob {}", id.0);
            }
            Op::DefineClass(id) => {
                let exists = id.index() < self.program.templates.len();
                require!(exists, "there is no template {}", id.0);
            }
            Op::Switch(table) => {
                let is_used = self.switch_is_used.get_mut(table as usize);
                let is_used = is_used.ok_or("its table does not exist")?;
                require!(!std::mem::replace(is_used, true), "its table is another's");
            }
            _ => {}
        }
        for &target in self.function.jump_targets(pc) {
            require!((target as usize) < self.function.code.len(), "it jumps out of the function");
            require!(target as usize > pc || matches!(op, Op::Jump(_)), "it branches backwards");
        }
        Ok(())
    }

    fn types(&self, instr: &Instr) -> Check {
        let typing = instr.op.typing(self.program, self.id);
        let typing =
            typing.ok_or("it names something that does not exist, or that it cannot use")?;
        let count = instr.args.len();
        let allowed = count <= Function::MAX_OPERANDS && typing.allows_count(instr.op, count);
        require!(allowed, "it cannot take {count} operands");
        for (index, &arg) in instr.args.iter().enumerate() {
            let (actual, wanted) = (self.operand(arg)?, typing.operand(index));
            let fits = self.program.is_subtype(actual, wanted);
            require!(fits, "operand {index} is of type {actual}, where it needs {wanted}");
        }
        if let Some(dst) = instr.dst {
            let result = match instr.op {
                Op::Move => self.operand(instr.args[0])?,
                _ => typing.result.ok_or("it has a destination but no result")?,
            };
            let holds = self.register(dst)?;
            let fits = self.program.is_subtype(result, holds);
            require!(fits, "its result is of type {result}, in a register of type {holds}");
        }
        Ok(())
    }

    fn tables(&self) -> Check {
        let Function { code, switches, handlers, positions, local_names, .. } = self.function;
        require!(self.switch_is_used.iter().all(|&used| used), "a switch table is unused");
        for table in switches {
            let end = i64::from(table.low) + table.targets.len() as i64;
            require!(end <= 1 << 31, "a switch table goes past the largest int");
        }
        let mut covered = 0;
        for handler in handlers {
            let in_order = covered <= handler.start && handler.start < handler.end;
            require!(in_order, "its handlers are empty, overlap or are out of order");
            let lies_ahead =
                (handler.end as usize..code.len()).contains(&(handler.target as usize));
            require!(lies_ahead, "a handler's target does not follow what it covers");
            require!(self.register(handler.record)? == Type::Any, "a record has a fixed type");
            covered = handler.end;
        }
        let complete = positions.is_empty() || positions.len() == code.len();
        require!(complete, "only some instructions have positions");
        let sources = self.program.sources.len();
        let in_sources = positions.iter().all(|position| (position.source as usize) < sources);
        require!(in_sources, "a position is in a source that does not exist");
        for local in local_names {
            check_string(self.program, local.name)?;
            self.register(local.register)?;
            let inside = local.start <= local.end && local.end as usize <= code.len();
            require!(inside, "a local's range is outside the code");
        }
        Ok(())
    }

    fn flow(&self) -> Check {
        let function = self.function;
        let stops = function.code.last().is_some_and(|last| !last.op.falls_through());
        require!(stops, "it can run off its end");
        let liveness = Liveness::within_limits(function);
        let liveness = liveness.ok_or("it has too many branches for so many registers")?;
        let params = function.signature.params.len();
        match liveness.before(function, 0).iter().find(|reg| reg.index() >= params) {
            Some(reg) => Err(format!("register {} may be read before it is written", reg.0)),
            None => Ok(()),
        }
    }

    fn operand(&self, operand: Operand) -> Check<Type> {
        match operand {
            Operand::Reg(reg) => self.register(reg),
            Operand::Const(Constant::Text(id)) => {
                check_string(self.program, id).map(|()| Type::Text)
            }
            Operand::Const(constant) => Ok(constant.ty()),
        }
    }

    fn register(&self, reg: Reg) -> Check<Type> {
        let ty = self.function.registers.get(reg.index());
        ty.copied().ok_or_else(|| format!("there is no register {}", reg.0))
    }
}
