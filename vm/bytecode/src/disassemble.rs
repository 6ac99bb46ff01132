//! A program as text for people. Operations keep the names that they have in [`Op`].

use std::fmt::{self, Display, Formatter};

use crate::{
    ClassId, Constant, Element, FuncId, Function, FunctionKind, MemberKind, Op, Operand, Program,
    Signature, StringId, Type,
};

/// Needs a program that the compiler made, or that has been verified.
pub fn disassemble(program: &Program) -> String {
    let names = Names(program);
    let functions = program.functions.iter().map(|function| names.function(function));
    let parts: Vec<_> = std::iter::once(names.tables()).chain(functions).collect();
    parts.join("\n").trim_start().to_owned()
}

/// Writes the parts of a program with names in place of indexes.
#[derive(Clone, Copy)]
pub struct Names<'a>(pub &'a Program);

impl Names<'_> {
    /// All but the functions.
    pub fn tables(self) -> String {
        fmt::from_fn(|f| self.write_tables(f)).to_string()
    }

    pub fn function(self, function: &Function) -> String {
        fmt::from_fn(|f| self.write_function(f, function)).to_string()
    }

    /// The first line of a function.
    pub fn heading(self, function: &Function) -> String {
        let mut heading = format!(
            "{}{} {}{}",
            if function.is_library { "library " } else { "" },
            if function.kind == FunctionKind::Generator { "generator" } else { "function" },
            self.string(function.name),
            self.signature(&function.signature)
        );
        if function.required as usize != function.signature.params.len() {
            heading += &format!(", requires {}", function.required);
        }
        if !function.captures.is_empty() {
            heading += &format!(", captures ({})", self.types(&function.captures));
        }
        heading
    }

    pub fn op(self, op: Op) -> String {
        let program = self.0;
        let plain = format!("{op:?}");
        let detail = match op {
            Op::Cast(ty) => self.ty(ty),
            Op::GetGlobal(id) | Op::SetGlobal(id) | Op::InitGlobal(id) | Op::HasGlobal(id) => {
                self.string(program.globals[id.index()].name)
            }
            Op::Call(id) | Op::NewClosure(id) | Op::NewGenerator(id) => self.function_name(id),
            Op::CallImport(id) | Op::ImportValue(id) => {
                printable(&program.imports[id.index()].name)
            }
            Op::NewObject(class) | Op::AsObject(class) => self.class(class),
            Op::GetField(class, index) | Op::SetField(class, index) => {
                self.member(class, program.classes[class.index()].fields[index as usize].name)
            }
            Op::CallMethod(class, index) => self.method(class, index),
            Op::NewList(of) | Op::ListLength(of) | Op::ListGet(of) | Op::ListSet(of) => {
                self.ty(of.into())
            }
            Op::NewBytes(id) => format!("\"{}\"", program.blobs[id.index()].escape_ascii()),
            Op::DefineClass(id) => self.string(program.templates[id.index()].name),
            Op::Convert { from, to } => return format!("Convert({from:?}, {to:?})"),
            _ => match op.member_name() {
                Some(name) => self.string(name),
                None => return plain,
            },
        };
        format!("{}({detail})", plain.split_once('(').map_or(&*plain, |parts| parts.0))
    }

    pub fn constant(self, constant: Constant) -> String {
        match constant {
            Constant::Null => "null".to_owned(),
            Constant::Absent => "absent".to_owned(),
            Constant::Bool(value) => value.to_string(),
            Constant::Int(value) => value.to_string(),
            Constant::Long(value) => format!("{value}L"),
            Constant::Single(bits) => format!("{:?}f", f32::from_bits(bits)),
            Constant::Float(bits) => format!("{:?}", f64::from_bits(bits)),
            Constant::Text(id) => format!("{:?}", self.0.strings[id.index()]),
        }
    }

    pub fn ty(self, ty: Type) -> String {
        match ty {
            Type::Object(class) => self.class(class),
            Type::List(Element::Object(class)) => self.class(class) + "[]",
            _ => ty.to_string(),
        }
    }

    pub fn string(self, id: StringId) -> String {
        printable(&self.0.strings[id.index()])
    }

    fn write_tables(self, f: &mut Formatter) -> fmt::Result {
        let program = self.0;
        for library in &program.libraries {
            writeln!(f, "library {}", printable(library))?;
        }
        for source in &program.sources {
            writeln!(f, "source {}", printable(source))?;
        }
        for import in &program.imports {
            writeln!(f, "import {}{}", printable(&import.name), self.signature(&import.signature))?;
        }
        for (name, id) in &program.exports {
            writeln!(f, "export {} = {}", printable(name), self.function_name(*id))?;
        }
        for resource in &program.resources {
            writeln!(f, "resource {}, {} bytes", printable(&resource.name), resource.bytes.len())?;
        }
        for global in &program.globals {
            let kind = if global.constant { "constant" } else { "global" };
            writeln!(f, "{kind} {}", self.string(global.name))?;
        }
        self.write_classes(f)?;
        self.write_templates(f)
    }

    fn write_classes(self, f: &mut Formatter) -> fmt::Result {
        for class in &self.0.classes {
            let parents = list(class.parents.iter().map(|&parent| self.class(parent)));
            writeln!(f, "class {}({parents})", self.string(class.name))?;
            for field in &class.fields {
                writeln!(f, "  field {}: {}", self.string(field.name), self.ty(field.ty))?;
            }
            for method in &class.methods {
                let body = self.function_name(method.body);
                writeln!(f, "  method {} = {body}", self.string(method.name))?;
            }
            for replacement in &class.overrides {
                let method = self.method(replacement.class, replacement.method);
                writeln!(f, "  override {method} = {}", self.function_name(replacement.body))?;
            }
        }
        Ok(())
    }

    fn write_templates(self, f: &mut Formatter) -> fmt::Result {
        for template in &self.0.templates {
            writeln!(f, "template {}: {:?}", self.string(template.name), template.kind)?;
            for member in &template.members {
                let kind = match member.kind {
                    MemberKind::Field { constant: true } => "constant field",
                    MemberKind::Field { constant: false } => "field",
                    MemberKind::Method(_) => "method",
                    MemberKind::Property { .. } => "property",
                    MemberKind::Static(_) => "static",
                    MemberKind::StaticProperty { .. } => "static property",
                };
                writeln!(f, "  {kind} {}", self.string(member.name))?;
            }
        }
        Ok(())
    }

    fn write_function(self, f: &mut Formatter, function: &Function) -> fmt::Result {
        writeln!(f, "{}", self.heading(function))?;
        if !function.registers.is_empty() {
            let registers = function.registers.iter().enumerate();
            let registers = registers.map(|(reg, &ty)| format!("r{reg}: {}", self.ty(ty)));
            writeln!(f, "  registers {}", list(registers))?;
        }
        let mut last_line = None;
        for (pc, instr) in function.code.iter().enumerate() {
            let dst = instr.dst.map(|reg| format!("r{} = ", reg.0)).unwrap_or_default();
            let args = list(instr.args.iter().map(|&arg| match arg {
                Operand::Reg(reg) => format!("r{}", reg.0),
                Operand::Const(constant) => self.constant(constant),
            }));
            let text = format!("{pc:5}  {dst}{} {args}", self.op(instr.op));
            let line = function.positions.get(pc).map(|position| position.line);
            match line.filter(|&number| number > 0 && line != last_line) {
                Some(number) => writeln!(f, "{text:55} ; line {number}")?,
                None => writeln!(f, "{}", text.trim_end())?,
            }
            last_line = line;
        }
        for (index, table) in function.switches.iter().enumerate() {
            writeln!(f, "  switch {index} from {}: {}", table.low, list(&table.targets))?;
        }
        for handler in &function.handlers {
            let crate::Handler { start, end, target, record } = handler;
            writeln!(f, "  handler {start}..{end}: {target}, record in r{}", record.0)?;
        }
        for local in &function.local_names {
            let name = self.string(local.name);
            writeln!(f, "  local {name} {}..{}: r{}", local.start, local.end, local.register.0)?;
        }
        Ok(())
    }

    fn signature(self, signature: &Signature) -> String {
        let params = signature.params.iter().map(|&ty| self.ty(ty));
        let params = list(params.chain(signature.variadic.then(|| "...".to_owned())));
        format!("({params}) -> {}", self.ty(signature.result))
    }

    fn types(self, types: &[Type]) -> String {
        list(types.iter().map(|&ty| self.ty(ty)))
    }

    fn class(self, id: ClassId) -> String {
        self.string(self.0.classes[id.index()].name)
    }

    fn method(self, class: ClassId, index: u32) -> String {
        self.member(class, self.0.classes[class.index()].methods[index as usize].name)
    }

    fn member(self, class: ClassId, name: StringId) -> String {
        format!("{}.{}", self.class(class), self.string(name))
    }

    fn function_name(self, id: FuncId) -> String {
        self.string(self.0.functions[id.index()].name)
    }
}

/// A name from a file must not reach a terminal as control codes.
fn printable(name: &str) -> String {
    name.escape_debug().to_string()
}

fn list(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
