//! Checked scripts to the IR.
//!
//! | RailScript | IR |
//! | --- | --- |
//! | INT, DECIMAL, STRING, BOOLEAN | long, float, text, bool |
//! | an enum value | its `Symbol`'s number |
//! | an object, an EVENT | an int, a long: handles that only the library can open |
//! | a script | a function of the predeclared `event` and the PARAMS |
//! | an execution | a fiber |

mod expression;
mod natives;
mod statement;

use std::path::Path;

use railyard_bytecode::{FuncId, Op, Program, Signature, Type as IrType};
use railyard_ir::{FunctionBuilder, Module, Value, Variable};
use railyard_namespace::{Outline, Property, Quote, ScriptOutline, Selector, Site, Start, Type};
use railyard_source::{Session, SourceId, Sources, Span, foreign_name};

use self::natives::{Imports, Native};
use crate::bundle::{Bundle, Member, script_name};
use crate::check::Checked;
use crate::needed_objects;
use crate::tree::{Script, StmtKind};

/// Longer source text is cut short in the monitor and the debug log.
const MAX_QUOTE_BYTES: usize = 120;

pub(crate) fn lower(
    session: &Session,
    bundle: &Bundle,
    checked: &[Checked],
    entry: Option<&Path>,
) -> Module {
    let mut module = Module::default();
    module.require_library("railscript");
    let declare =
        |member: &Member| module.declare_function(member.name, signature(&member.parsed.script));
    let bodies = bundle.members.iter().map(declare).collect();
    let scripts_by_source = bundle.members.iter().map(|member| member.source).zip(0..).collect();
    let mut unit = Unit {
        module,
        imports: Imports::default(),
        outline: Outline::default(),
        bodies,
        scripts_by_source,
        bundle,
        sources: &session.sources,
        log_statements: session.log_statements,
    };
    for (script, checked) in checked.iter().enumerate() {
        unit.script(script, checked);
    }
    for path in &session.offered {
        if let Some(script) = bundle.index_of(&script_name(path)) {
            unit.offer(script, &foreign_name(path, ""));
        }
    }
    unit.outline.entry =
        entry.and_then(|path| bundle.index_of(&script_name(path))).map(|index| index as u32);
    for needed in needed_objects(bundle, checked) {
        let site = unit.site(needed.span);
        unit.outline.selectors.push(Selector { ty: needed.ty.number(), name: needed.name, site });
    }
    unit.main();
    unit.module.add_resource(Outline::RESOURCE, unit.outline.to_bytes());
    unit.module
}

/// The module that is being filled.
struct Unit<'u, 'a> {
    module: Module,
    imports: Imports,
    outline: Outline,
    /// For each member of the bundle.
    bodies: Vec<FuncId>,
    scripts_by_source: ahash::AHashMap<SourceId, u32>,
    bundle: &'u Bundle<'a>,
    sources: &'u Sources,
    log_statements: bool,
}

/// One function of one script.
struct Lowering<'l, 'u, 'a> {
    unit: &'l mut Unit<'u, 'a>,
    f: FunctionBuilder,
    script: usize,
    variables: Vec<(Variable, Type)>,
}

impl<'u, 'a> Unit<'u, 'a> {
    fn script(&mut self, script: usize, checked: &Checked) {
        let member = &self.bundle.members[script];
        let tree = &member.parsed.script;
        self.define(script, self.bodies[script], |lowering| lowering.body(tree, checked));
        self.module.export(&Outline::body_export(member.name), self.bodies[script]);
        let can_be_armed = tree.armings().next().is_some();
        if can_be_armed {
            let arming =
                self.module.declare_function(member.name, Signature::new([], IrType::Null));
            self.define(script, arming, |lowering| lowering.arming(tree, checked));
            self.module.export(&Outline::arming_export(member.name), arming);
        }
        let start = match tree.unfillable_param() {
            Some(span) => Start::Never(self.site(span)),
            None if tree.params.is_empty() => Start::Plain,
            None => Start::WithEvent,
        };
        let (name, source) = (member.name.to_owned(), member.source.0);
        self.outline.scripts.push(ScriptOutline { name, source, can_be_armed, start });
    }

    /// Exports a function that gives a closure through which another language can CALL `script`.
    fn offer(&mut self, script: usize, export: &str) {
        let member = &self.bundle.members[script];
        let params =
            member.parsed.script.params.iter().filter(|param| param.ty.ty != Some(Type::Event));
        let params: Vec<_> = params.map(|_| IrType::Any).collect();
        let adapter =
            self.module.declare_function(member.name, Signature::new(params, IrType::Any));
        self.module.declaration_mut(adapter).is_library = true;
        self.define(script, adapter, |lowering| lowering.adapter(&member.parsed.script));
        let getter = self.module.declare_function(export, Signature::new([], IrType::Any));
        self.define(script, getter, |lowering| {
            let closure = lowering.f.op(Op::NewClosure(adapter), &[]);
            lowering.f.ret(closure);
        });
        self.module.export(export, getter);
    }

    fn main(&mut self) {
        let main = self.module.declare_function(Program::ENTRY, Signature::new([], IrType::Null));
        self.module.declaration_mut(main).is_library = true;
        self.define(0, main, |lowering| {
            lowering.native(Native::Begin, &[]);
            lowering.native(Native::Announce, &[]);
        });
        self.module.export(Program::ENTRY, main);
    }

    fn define(&mut self, script: usize, id: FuncId, write: impl FnOnce(&mut Lowering<'_, 'u, 'a>)) {
        let mut lowering =
            Lowering { f: self.module.build(id), unit: self, script, variables: Vec::new() };
        write(&mut lowering);
        lowering.unit.module.define(lowering.f);
    }

    fn site(&self, span: Span) -> Site {
        let at = self.sources.line_column(span);
        Site { script: self.scripts_by_source[&span.source], line: at.line, column: at.column }
    }
}

impl<'a> Lowering<'_, '_, 'a> {
    fn body(&mut self, tree: &Script<'a>, checked: &Checked) {
        for variable in &checked.variables {
            let (name, ty) = (self.unit.module.string(variable.name), sure(variable.ty));
            self.variables.push((self.f.named_variable(ir_type(ty), name), ty));
        }
        for index in 0..=tree.params.len() {
            self.f.set(self.variables[index].0, self.f.param(index));
        }
        self.block(tree.body);
    }

    fn arming(&mut self, tree: &Script<'a>, checked: &Checked) {
        let mut listen = None;
        for stmt in tree.armings() {
            match stmt.kind {
                StmtKind::Listen(condition) => listen = Some((stmt.span, condition)),
                StmtKind::Trigger(triggers) => {
                    for trigger in triggers {
                        let (object, event) =
                            (self.value(trigger.object), sure(trigger.event.get()));
                        self.native(
                            Native::Trigger,
                            &[self.own_number(), object, Value::int(event as i32)],
                        );
                    }
                }
                _ => {}
            }
        }
        if let Some((whole, condition)) = listen {
            // Even an object behind an AND that is not reached yet must exist now.
            for &(ty, name) in &checked.selectors {
                if condition.span.range().contains(&name.span.range().start) {
                    let text = self.unit.module.text(name.text);
                    self.f.set_span(name.span);
                    self.select(ty, text);
                }
            }
            let again = self.watch(whole);
            let holds = self.value_as(condition, Type::Boolean);
            self.native(Native::Listen, &[self.own_number(), holds]);
            self.f.jump(again);
        }
    }

    /// Objects cross between languages as their names, and every EVENT is that of a start by hand.
    fn adapter(&mut self, tree: &Script) {
        let event = self.native(Native::ManualEvent, &[self.own_number()]);
        let (mut arguments, mut given) = (vec![event], 0..);
        for param in tree.params {
            let mut next = || self.f.param(sure(given.next()));
            arguments.push(match sure(param.ty.ty) {
                Type::Event => event,
                ty => {
                    let value = next();
                    self.import_value(value, ty)
                }
            });
        }
        // The other language may catch an error, and then the script is no longer running.
        let (depth, failed) = (self.native(Native::Enter, &[self.own_number()]), self.f.block());
        self.f.set_handler(Some(failed));
        let mut result = self.f.op(Op::Call(self.unit.bodies[self.script]), &arguments);
        self.f.set_handler(None);
        self.native(Native::Leave, &[depth]);
        if let Some(returns) = tree.returns {
            result = self.printable(result, sure(returns.ty));
        }
        self.f.ret(result);
        self.f.switch_to(failed);
        self.native(Native::Leave, &[depth]);
        let record = self.f.error_record(failed);
        self.f.throw(record);
    }

    fn native(&mut self, native: Native, arguments: &[Value]) -> Value {
        let import = self.unit.imports.get(&mut self.unit.module, native);
        self.f.op(Op::CallImport(import), arguments)
    }

    fn read(&mut self, native: Native, owner: Value, property: Property) -> Value {
        self.native(native, &[owner, Value::int(property as i32)])
    }

    fn member(&self) -> &Member<'a> {
        &self.unit.bundle.members[self.script]
    }

    fn own_number(&self) -> Value {
        Value::int(self.script as i32)
    }

    /// Adds source text to the outline, without its comments, and gives its number.
    fn quote(&mut self, span: Span) -> Value {
        let quote = Quote {
            text: crate::lexer::one_line(&self.member().text[span.range()], MAX_QUOTE_BYTES),
            site: self.unit.site(span),
        };
        self.unit.outline.quotes.push(quote);
        Value::int(self.unit.outline.quotes.len() as i32 - 1)
    }
}

fn signature(script: &Script) -> Signature {
    let params = script.params.iter().map(|param| sure(param.ty.ty));
    let params: Vec<_> = [Type::Event].into_iter().chain(params).map(ir_type).collect();
    Signature::new(params, script.returns.map_or(IrType::Null, |returns| ir_type(sure(returns.ty))))
}

fn ir_type(ty: Type) -> IrType {
    match ty {
        Type::Int | Type::Event => IrType::Long,
        Type::Decimal => IrType::Float,
        Type::Text => IrType::Text,
        Type::Boolean => IrType::Bool,
        Type::Enum | Type::Object(_) => IrType::Int,
        Type::Any => IrType::Any,
    }
}

/// What the checker has settled for every script without errors.
#[track_caller]
fn sure<T>(checked: Option<T>) -> T {
    checked.expect("only scripts without errors are lowered")
}
