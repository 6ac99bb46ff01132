//! A body as text, for `disasm --ir`.

use std::fmt::{self, Formatter};

use railyard_bytecode::{Names, Type};

use crate::body::{Body, Edge, Exit, Terminator, Value, ValueId};

pub(crate) struct Printer<'a> {
    pub body: &'a Body,
    pub names: Names<'a>,
}

impl fmt::Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (number, block) in self.body.blocks.iter().enumerate() {
            let params: Vec<_> = block.params.iter().map(|&param| self.defined(param)).collect();
            writeln!(f, "  b{number}{}:", in_brackets(&params))?;
            for inst in &block.insts {
                let result = match self.body.type_of(inst.result.into()) {
                    Type::Null => String::new(),
                    _ => self.defined(inst.result) + " = ",
                };
                let args = self.values(&inst.args).join(", ");
                writeln!(
                    f,
                    "    {}",
                    format!("{result}{} {args}", self.names.op(inst.op)).trim_end()
                )?;
            }
            writeln!(f, "    {}", self.terminator(&block.end))?;
        }
        Ok(())
    }
}

impl Printer<'_> {
    fn terminator(&self, end: &Terminator) -> String {
        let operand = self.value(end.operand);
        let edge = |index: usize| self.edge(&end.edges[index]);
        match &end.exit {
            Exit::Jump => format!("jump {}", edge(0)),
            Exit::Branch => format!("if {operand} then {} else {}", edge(0), edge(1)),
            Exit::Switch(keys) => {
                let cases =
                    keys.iter().enumerate().map(|(at, key)| format!("{key}: {}, ", edge(at)));
                format!("switch {operand}, {}else {}", cases.collect::<String>(), edge(keys.len()))
            }
            Exit::Try => format!("try {} catch {}", edge(0), edge(1)),
            Exit::Yield => format!("yield {operand} then {}", edge(0)),
            Exit::Return | Exit::Open => format!("return {operand}"),
            Exit::Throw => format!("throw {operand}"),
        }
    }

    fn edge(&self, edge: &Edge) -> String {
        format!("b{}{}", edge.target.0, in_brackets(&self.values(&edge.args)))
    }

    fn defined(&self, id: ValueId) -> String {
        format!("{}: {}", self.value(id.into()), self.names.ty(self.body.type_of(id.into())))
    }

    fn values(&self, values: &[Value]) -> Vec<String> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn value(&self, value: Value) -> String {
        match value {
            Value::Const(constant) => self.names.constant(constant),
            Value::RECORD => "error".to_owned(),
            Value::Ssa(id) => match self.body.values[id.index()].name {
                Some(name) => format!("{}.{}", self.names.string(name), id.0),
                None => format!("v{}", id.0),
            },
        }
    }
}

fn in_brackets(items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!("({})", items.join(", ")) }
}
