//! Where variables live.
//!
//! A closure holds a copy of each variable that it captures. Only a variable that can change
//! after that is kept in a cell, and then the closure holds the cell.

use railyard_bytecode::{GlobalId, Op, Type};
use railyard_ir::Value;

use super::Lowerer;
use crate::check::{Declared, VariableId};
use crate::project::ScriptId;
use crate::tree::Name;

/// The rest stay globals, so that a huge script does not run out of registers.
const MAX_TOP_LEVEL_REGISTERS: usize = 1000;

impl Lowerer<'_, '_> {
    /// For an entry that no other script can see into.
    pub(super) fn keep_in_registers(&mut self, entry: ScriptId) {
        let is_private = |&id: &VariableId| {
            let variable = &self.names[id];
            matches!(variable.declared, Declared::Var(_) | Declared::Let(_))
                && !(variable.is_captured || variable.is_exported || variable.is_used_early)
        };
        let private = self.names.scripts[entry.0].top_level.values().copied().filter(is_private);
        self.in_registers = private.take(MAX_TOP_LEVEL_REGISTERS).collect();
    }

    pub(super) fn variable(&self, name: Name) -> VariableId {
        self.names.variable_of(self.script, name).expect("checking bound this name to a variable")
    }

    /// Gives a variable its first value. In a loop, each pass makes a new variable.
    pub(super) fn declare(&mut self, id: VariableId, value: Value) {
        if self.is_global(id) {
            let global = self.global(id);
            self.op(Op::InitGlobal(global), &[value]);
        } else if self.names[id].needs_cell() {
            let cell = self.op(Op::NewCell, &[value]);
            self.add_local(id, cell);
        } else {
            self.add_local(id, value);
        }
    }

    pub(super) fn add_local(&mut self, id: VariableId, stored: Value) {
        let (name, ty) = (self.module.string(self.names[id].name), self.storage_type(id));
        let local = self.frame.code.named_variable(ty, name);
        self.frame.locals.insert(id, local);
        self.frame.code.set(local, stored);
    }

    pub(super) fn read(&mut self, id: VariableId) -> Value {
        if self.is_global(id) {
            let global = self.global(id);
            return self.op(Op::GetGlobal(global), &[]);
        }
        let stored = self.storage(id);
        if self.names[id].needs_cell() { self.op(Op::GetCell, &[stored]) } else { stored }
    }

    pub(super) fn write(&mut self, id: VariableId, value: Value) {
        if self.is_global(id) {
            let global = self.global(id);
            self.op(Op::SetGlobal(global), &[value]);
        } else if self.names[id].needs_cell() {
            let cell = self.storage(id);
            self.op(Op::SetCell, &[cell, value]);
        } else {
            self.frame.code.set(self.frame.locals[&id], value);
        }
    }

    /// A local's value, or its cell if it has one. An outer function's local is captured.
    pub(super) fn storage(&mut self, id: VariableId) -> Value {
        if let Some(&local) = self.frame.locals.get(&id) {
            return self.frame.code.get(local);
        }
        if self.frame.own_name == Some(id) {
            self.frame.uses_itself = true;
            return self.op(Op::CurrentClosure, &[]);
        }
        let (slot, is_new) = self.frame.captures.insert_full(id);
        if is_new {
            self.frame.code.add_capture(self.storage_type(id));
        }
        self.op(Op::GetCapture(slot as u32), &[])
    }

    pub(super) fn global(&mut self, id: VariableId) -> GlobalId {
        if let Some(global) = self.globals[id.0 as usize] {
            return global;
        }
        let variable = &self.names[id];
        let global = self.module.add_global(variable.name, !variable.is_assigned);
        self.globals[id.0 as usize] = Some(global);
        if let Declared::Function(function) = variable.declared {
            let function = self.top_level_function(id, function);
            self.closures.push((global, function));
        }
        global
    }

    /// Whether another function could assign to the variable.
    pub(super) fn is_shared(&self, id: VariableId) -> bool {
        self.names[id].is_assigned && (self.is_global(id) || self.names[id].needs_cell())
    }

    fn is_global(&self, id: VariableId) -> bool {
        self.names[id].is_top_level && !self.in_registers.contains(&id)
    }

    fn storage_type(&self, id: VariableId) -> Type {
        if self.names[id].needs_cell() { Type::Cell } else { Type::Any }
    }
}
