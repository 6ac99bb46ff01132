//! Changed bytecode behind a correct checksum. Whatever the verifier accepts is run.
//!
//! Most changes keep to the types, because the ones that matter get past the verifier: they give
//! the VM and the natives operands that no compiler would.

use fastrand::Rng;
use railyard::DebugTables;
use railyard_bytecode::{
    Constant, Declarations, FuncId, Function, HEADER_LENGTH, Import, ImportId, Instr, Op, Operand,
    Program, Reg, StringId, Type, decode, encode, seal, verify,
};

use crate::run::{Tier, run_untrusted};
use crate::{Fuzzer, Reach, corpus};

pub struct Bytecode {
    examples: Vec<Vec<u8>>,
    /// Every native that some example calls, by the libraries of that example.
    imports: Vec<(Vec<String>, Import)>,
}

impl Bytecode {
    pub fn new() -> Self {
        let build = |(name, bytes): (std::path::PathBuf, _)| {
            let built = railyard::Program::from_source(name.to_str()?, bytes).ok()?;
            Some(built.to_rbc(DebugTables::Keep))
        };
        let examples: Vec<_> = corpus::files(|_| true).into_iter().filter_map(build).collect();
        let mut imports = Vec::new();
        for program in examples.iter().map(|file| decode(file).expect("the compiler made it")) {
            imports.extend(program.imports.into_iter().map(|it| (program.libraries.clone(), it)));
        }
        Self { examples, imports }
    }

    /// Makes a few changes to the code, and keeps those that the verifier accepts.
    fn with_changed_code(&self, file: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
        let mut accepted = verify(decode(file).ok()?).ok()?;
        let akin = self.imports.iter().filter(|(libraries, _)| *libraries == accepted.libraries);
        let imports: Vec<_> = akin.map(|(_, import)| import).collect();
        for _ in 0..rng.usize(1..8) {
            let mut program = accepted.program().clone();
            let id = FuncId(rng.choice(0..program.functions.len() as u32)?);
            let at = rng.choice(0..program.functions[id.index()].code.len())?;
            Mutator { program: &mut program, id, at, imports: &imports, rng }.mutate();
            accepted = verify(program).unwrap_or(accepted);
        }
        Some(encode(&accepted, DebugTables::Keep))
    }
}

impl Fuzzer for Bytecode {
    fn examples(&self) -> &[Vec<u8>] {
        &self.examples
    }

    fn mutate(&self, input: &mut Vec<u8>, rng: &mut Rng) {
        if let Some(changed) = self.with_changed_code(input, rng) {
            *input = changed;
        }
        while rng.u8(..4) == 0
            && let Some(at) = rng.choice(0..input.len())
        {
            input[at] = [rng.u8(..), rng.u8(..4), input[at] ^ 1 << rng.u8(..8)][rng.usize(..3)];
        }
    }

    fn mend(&self, input: &mut Vec<u8>) {
        if let Some(payload) = input.get(HEADER_LENGTH..) {
            *input = seal(payload);
        }
    }

    fn judge(&self, input: &[u8]) -> Result<Reach, String> {
        let Ok(program) = railyard::Program::from_rbc(input) else { return Ok(Reach::Refused) };
        program.disassemble();
        run_untrusted(&program, Tier::COMPILED)
    }
}

/// Changes instruction `at` of function `id`, or something near it.
struct Mutator<'a> {
    program: &'a mut Program,
    id: FuncId,
    at: usize,
    imports: &'a [&'a Import],
    rng: &'a mut Rng,
}

impl Mutator<'_> {
    fn mutate(&mut self) -> Option<()> {
        let (at, instr) = (self.at, self.function().code[self.at].clone());
        match self.rng.u8(..12) {
            0..3 => self.replace_operand(None)?,
            3..7 => {
                let op = self.any_op();
                self.insert(op)?;
            }
            7..9 => {
                self.program.imports.push((*self.rng.choice(self.imports)?).clone());
                let id = ImportId(self.program.imports.len() as u32 - 1);
                let op =
                    if self.rng.u8(..4) > 0 { Op::CallImport(id) } else { Op::ImportValue(id) };
                self.insert(op)?;
            }
            9 => self.insert(instr.op)?,
            10 => {
                let target = self.rng.u32(..self.function().code.len() as u32);
                self.insert(Op::Jump(target))?;
            }
            _ => self.function_mut().code[at].op = self.any_op(),
        }
        Some(())
    }

    /// Puts `op` before the instruction, which then uses its result if it can.
    fn insert(&mut self, op: Op) -> Option<()> {
        let typing = op.typing(self.program, self.id)?;
        let count = typing.operands.len() + if typing.variadic { self.rng.usize(..4) } else { 0 };
        let args = (0..count).map(|index| self.operand(typing.operand(index)));
        let args = args.collect::<Option<_>>()?;

        let (at, function) = (self.at, self.function_mut());
        let dst = typing.result.map(|_| Reg(function.registers.len() as u16));
        function.registers.extend(typing.result);
        make_room(function, at);
        function.code.insert(at, Instr { op, dst, args });
        self.at += 1;
        self.replace_operand(Some(dst?))
    }

    fn replace_operand(&mut self, by: Option<Reg>) -> Option<()> {
        let instr = &self.function().code[self.at];
        let (typing, count) = (instr.op.typing(self.program, self.id)?, instr.args.len());
        let index = self.rng.choice(0..count)?;
        let operand = match by {
            Some(reg) => Some(Operand::Reg(reg)).filter(|&it| self.fits(it, typing.operand(index))),
            None => self.operand(typing.operand(index)),
        };
        let at = self.at;
        self.function_mut().code[at].args[index] = operand?;
        Some(())
    }

    /// A register that has probably been written, or a constant at the edge of its type.
    fn operand(&mut self, wanted: Type) -> Option<Operand> {
        let function = self.function();
        let params = (0..function.signature.params.len() as u16).map(Reg);
        let written = function.code[..self.at].iter().rev().take(12).filter_map(|instr| instr.dst);
        let mut choices: Vec<_> = params.chain(written).map(Operand::Reg).collect();
        choices.retain(|&operand| self.fits(operand, wanted));
        if choices.is_empty() || self.rng.u8(..3) == 0 {
            let text =
                Constant::Text(StringId(self.rng.choice(0..self.program.strings.len() as u32)?));
            let ints = [0, 1, -1, 2, 100, 1 << 20, i32::MIN, i32::MAX].map(Constant::Int);
            let reals = [0.5, -0.0, 1e300, f64::INFINITY].map(Constant::float);
            let others = [Constant::Null, Constant::Absent, Constant::Bool(true), text];
            let nans = [Constant::Float(!self.rng.u64(..1 << 51)), Constant::Single(u32::MAX)];
            let wide = [Constant::Long(i64::MIN), Constant::Long(1), Constant::single(-2.5)];
            let all = [&ints[..], &reals, &others, &nans, &wide].concat();
            choices =
                all.into_iter().map(Operand::Const).filter(|&c| self.fits(c, wanted)).collect();
        }
        self.rng.choice(choices)
    }

    fn fits(&self, operand: Operand, wanted: Type) -> bool {
        let actual = match operand {
            Operand::Reg(reg) => self.function().registers[reg.index()],
            Operand::Const(constant) => constant.ty(),
        };
        self.program.is_subtype(actual, wanted)
    }

    /// Decoding makes it, so that no operation is left out.
    fn any_op(&mut self) -> Op {
        loop {
            let mut small = || self.rng.u8(..24).min(self.rng.u8(..24)) >> self.rng.u8(..3);
            let [first, second, third] = [small(), small(), small()];
            if let Ok(op) = postcard::from_bytes(&[self.rng.u8(..128), first, second, third]) {
                return op;
            }
        }
    }

    fn function(&self) -> &Function {
        &self.program.functions[self.id.index()]
    }

    fn function_mut(&mut self) -> &mut Function {
        &mut self.program.functions[self.id.index()]
    }
}

/// Moves every reference to an instruction after `at` on by one.
fn make_room(function: &mut Function, at: usize) {
    let jumps = function.code.iter_mut().filter_map(|instr| match &mut instr.op {
        Op::Jump(target) | Op::JumpIf(target) | Op::JumpUnless(target) => Some(target),
        _ => None,
    });
    let cases = function.switches.iter_mut().flat_map(|table| &mut table.targets);
    let covers =
        function.handlers.iter_mut().flat_map(|h| [&mut h.start, &mut h.end, &mut h.target]);
    jumps.chain(cases).chain(covers).for_each(|pc| *pc += u32::from(*pc as usize > at));
    if let Some(&position) = function.positions.get(at) {
        function.positions.insert(at, position);
    }
}
