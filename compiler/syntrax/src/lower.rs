//! From a checked tree to IR.
//!
//! The last two operands of every word's native are its line and column. The JSON format prints
//! them, so they must outlive the debug tables.

use std::path::Path;

use railyard_bytecode::{
    Arith, Comparison, Constant, FuncId, Numeric, Op, Program, Signature, Type,
};
use railyard_ir::{FunctionBuilder, Module, Value};
use railyard_source::{Sources, Span, foreign_name};

use crate::MAX_NESTING;
use crate::check::Checked;
use crate::tree::{Amount, AmountValue, Atom, Item, Tree};

const LIBRARY: &str = "syntrax";

/// A function that runs the whole program, from a fresh start.
pub fn program(module: &mut Module, sources: &Sources, checked: &Checked<'_>) -> FuncId {
    let tree = &checked.tree;
    let file_name = sources[tree.source].path.file_name().unwrap_or_default().to_string_lossy();
    let first_word = tree.items.first().map_or(Span::new(tree.source, 0..0), |item| item.span);
    let mut this = Lowerer { writer: Writer::new(module, Program::ENTRY, []), sources, nesting: 0 };
    let operands = [this.writer.text(&file_name), this.writer.text(checked.dialect.unwrap_or(""))];
    this.word("begin", &operands, first_word);
    this.items(tree.items);
    this.writer.native("end", &[], Type::Null);
    this.writer.finish()
}

/// Its errors belong to the `$NAME` that called it, so it counts as library code.
pub fn fragment(sources: &Sources, tree: &Tree<'_>) -> Module {
    let mut module = Module::default();
    let mut this =
        Lowerer { writer: Writer::new(&mut module, "fragment", []), sources, nesting: 0 };
    this.writer.native("enterFragment", &[int(tree.nesting), int(MAX_NESTING)], Type::Null);
    this.items(tree.items);
    this.writer.native("leaveFragment", &[], Type::Null);
    let entry = this.writer.finish();
    module.declaration_mut(entry).is_library = true;
    module.export(Program::ENTRY, entry);
    module
}

/// Lets another language call `program`, with optional variables and start, for its entities.
pub fn offer(module: &mut Module, path: &Path, program: FuncId) {
    let name = foreign_name(path, "");
    let mut call = Writer::new(module, name.trim_end_matches(':'), [Type::Any; 2]);
    let operands = [0, 1].map(|index| (call.code.param(index), Type::Any));
    call.native("beginAsGuest", &operands, Type::Null);
    call.code.op(Op::Call(program), &[]);
    let entities = call.native("entities", &[], Type::Any);
    call.code.ret(entities);
    let call = call.finish();
    let declaration = module.declaration_mut(call);
    (declaration.required, declaration.is_library) = (0, true);

    let getter = module.declare_function(&name, Signature::new([], Type::Any));
    let mut code = module.build(getter);
    let closure = code.op(Op::NewClosure(call), &[]);
    code.ret(closure);
    module.define(code);
    module.export(&name, getter);
}

/// The entry of a module that only has guests.
pub fn nothing(module: &mut Module) -> FuncId {
    Writer::new(module, Program::ENTRY, []).finish()
}

struct Lowerer<'m> {
    writer: Writer<'m>,
    sources: &'m Sources,
    /// How many groups are open.
    nesting: usize,
}

impl Lowerer<'_> {
    fn items(&mut self, items: &[Item<'_>]) {
        for item in items {
            match item.count.map(|count| self.amount(count)) {
                // Time must follow the moves made, however large the count of an empty group.
                Some((count, _)) if !item.atom.is_idle() => self.repeat(item, count),
                _ => self.atom(item),
            }
        }
    }

    /// No count is zero, so the test comes last.
    fn repeat(&mut self, item: &Item<'_>, count: Value) {
        let code = &mut self.writer.code;
        let (left, body, after) = (code.variable(Type::Long), code.block(), code.block());
        code.set(left, count);
        code.enter(body);
        self.atom(item);

        let code = &mut self.writer.code;
        code.set_span(item.span);
        let before = code.get(left);
        let now = code.op(Op::Arith(Numeric::Long, Arith::Sub), &[before, long(1).0]);
        code.set(left, now);
        let more = code.op(Op::Compare(Numeric::Long, Comparison::Gt), &[now, long(0).0]);
        code.branch(more, body, after);
        code.switch_to(after);
    }

    fn atom(&mut self, item: &Item<'_>) {
        let span = item.span;
        match item.atom {
            Atom::Group { items, .. } => {
                self.nesting += 1;
                self.items(items);
                self.nesting -= 1;
            }
            Atom::Word(native) => self.word(native, &[], span),
            Atom::Signals(left, right) => {
                self.word("signals", &[int(left as usize), int(right as usize)], span)
            }
            Atom::SetRef(native, name) => {
                let name = self.writer.text(name.text);
                self.word(native, &[name], span)
            }
            Atom::GoToRef(name) => {
                let name = self.writer.text(name.text);
                self.word("goToRef", &[name], span)
            }
            Atom::Fragment(name) => {
                let name = self.writer.text(name.text);
                self.word("fragment", &[name, int(self.nesting)], span)
            }
            Atom::Sized(native, distance) => {
                let distance = self.amount(distance);
                self.word(native, &[distance], span)
            }
            Atom::Error => unreachable!("a tree with errors is not lowered"),
        }
    }

    fn amount(&mut self, amount: Amount<'_>) -> Operand {
        match amount.value {
            AmountValue::Digits(digits) => {
                long(amount.range.value_of(digits).expect("the checker saw to the range"))
            }
            AmountValue::Variable(name) => {
                let (step, most) = amount.range.step_and_most();
                let (name_text, rule) =
                    (self.writer.text(name.text), self.writer.text(amount.range.rule()));
                self.writer.code.set_span(name.span);
                let operands = [name_text, long(step), long(most), rule];
                (self.writer.native("amount", &operands, Type::Long), Type::Long)
            }
        }
    }

    fn word(&mut self, native: &str, operands: &[Operand], span: Span) {
        let at = self.sources.line_column(span);
        self.writer.code.set_span(span);
        let operands = [operands, &[int(at.line as usize), int(at.column as usize)]].concat();
        self.writer.native(native, &operands, Type::Null);
    }
}

/// A value, and the type of the parameter that it fills.
type Operand = (Value, Type);

fn int(value: usize) -> Operand {
    (Value::int(value as i32), Type::Int)
}

fn long(value: u32) -> Operand {
    (Constant::Long(value.into()).into(), Type::Long)
}

/// One function that calls the library.
struct Writer<'m> {
    module: &'m mut Module,
    code: FunctionBuilder,
}

impl<'m> Writer<'m> {
    fn new(module: &'m mut Module, name: &str, params: impl Into<Vec<Type>>) -> Self {
        module.require_library(LIBRARY);
        let id = module.declare_function(name, Signature::new(params, Type::Any));
        Writer { code: module.build(id), module }
    }

    fn text(&mut self, text: &str) -> Operand {
        (self.module.text(text), Type::Text)
    }

    fn native(&mut self, name: &str, operands: &[Operand], result: Type) -> Value {
        let (values, types): (Vec<_>, Vec<_>) = operands.iter().copied().unzip();
        let import = self.module.import(&[LIBRARY, name].join("."), Signature::new(types, result));
        self.code.op(Op::CallImport(import), &values)
    }

    fn finish(self) -> FuncId {
        self.module.define(self.code)
    }
}
