//! The proof that lets the VM run a program without checking it again.
//!
//! Of a [`Verified`] program this much is known:
//!
//! - Every index names an entry of its table, and every type names a class that exists.
//! - Every operand has the type that its operation takes, and every result fits its register.
//! - No register is read before it is written, on any path, the paths of errors included.
//! - Control stays inside its function, and only `Jump` goes backwards. So each loop pays a step.
//! - Whatever a virtual call or a template can reach has the signature that its caller assumes.
//! - The sizes in [`limits`] hold, so that loading takes time and memory in step with the file.
//!
//! This much is not, and is the VM's to check: that imports and libraries exist; that a reference
//! is not null; that an index is in bounds; what an `any` holds, such as an error's record, a
//! class, a generator or the arguments of a dynamic call; that a template is used once; that a
//! generator keeps its protocol; that a NaN constant has an ordinary payload; that the program ends.

mod classes;
mod code;

use std::ops::Deref;

use crate::{Declarations, FuncId, Function, FunctionKind, Program, Signature, StringId, Type};

/// Proves what the [module](self) describes, or names the first rule that `program` breaks.
pub fn verify(program: Program) -> Result<Verified, VerifyError> {
    check_program(&program)?;
    Ok(Verified(program))
}

/// A program that has passed [`verify`], and cannot be changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Verified(Program);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct VerifyError {
    /// Such as "function 3, instruction 12".
    pub place: String,
    pub problem: String,
}

/// Sizes past which a program is refused. [`Function`] has two more.
pub mod limits {
    /// Of one class.
    pub const MAX_ANCESTORS: usize = 1_000;
    /// Of one class and its ancestors together, or expected by one template.
    pub const MAX_FIELDS: usize = 59_999;
    /// The ancestors, fields, methods and overrides of every class, inherited ones counted again.
    pub const MAX_CLASS_LAYOUT: usize = 1 << 23;
    /// The registers of one function times its branches: the bits that its liveness takes.
    pub const MAX_LIVENESS_BITS: usize = 1 << 29;
}

impl Verified {
    pub fn program(&self) -> &Program {
        &self.0
    }

    pub fn into_program(self) -> Program {
        self.0
    }
}

impl Deref for Verified {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.0
    }
}

/// A rule that holds, or the words for how it is broken.
type Check<T = ()> = Result<T, String>;

macro_rules! require {
    ($rule:expr, $($problem:tt)+) => {{
        let holds: bool = $rule;
        if !holds {
            return Err(format!($($problem)+));
        }
    }};
}
use require;

/// Each stage relies on those before it. Subtyping, above all, needs a sound hierarchy.
fn check_program(program: &Program) -> Result<(), VerifyError> {
    let mut hierarchy = classes::Hierarchy::default();
    each("class", &program.classes, |_, class| hierarchy.add(program, class))?;
    each("global", &program.globals, |_, global| check_string(program, global.name))?;
    each("import", &program.imports, |_, import| check_signature(program, &import.signature))?;
    each("function", &program.functions, |_, function| code::check_header(program, function))?;
    each("class", &program.classes, |index, class| classes::check_methods(program, index, class))?;
    each("template", &program.templates, |_, template| classes::check_template(program, template))?;
    each("export", &program.exports, |_, export| plain_function(program, export.1).map(drop))?;
    (0..).zip(&program.functions).try_for_each(|(index, function)| {
        code::check_code(program, FuncId(index), function).map_err(|(pc, problem)| {
            let name = program.strings[function.name.index()].escape_debug();
            let instruction = pc.map(|pc| format!(", instruction {pc}")).unwrap_or_default();
            VerifyError { place: format!("function {index} ('{name}'){instruction}"), problem }
        })
    })
}

fn each<T>(
    kind: &str,
    table: &[T],
    mut check: impl FnMut(u32, &T) -> Check,
) -> Result<(), VerifyError> {
    (0..).zip(table).try_for_each(|(index, entry)| {
        check(index, entry)
            .map_err(|problem| VerifyError { place: format!("{kind} {index}"), problem })
    })
}

fn check_string(program: &Program, id: StringId) -> Check {
    require!(id.index() < program.strings.len(), "there is no string {}", id.0);
    Ok(())
}

fn check_types(program: &Program, types: &[Type]) -> Check {
    require!(types.iter().all(|&ty| program.knows(ty)), "a type names a class that does not exist");
    Ok(())
}

fn check_signature(program: &Program, signature: &Signature) -> Check {
    require!(signature.params.len() <= Function::MAX_OPERANDS, "it has too many parameters");
    check_types(program, &signature.params)?;
    check_types(program, &[signature.result])
}

/// The signature of a function that can be called with no closure.
fn plain_function(program: &Program, id: FuncId) -> Check<&Signature> {
    match program.function(id) {
        Some((FunctionKind::Plain, signature, [])) => Ok(signature),
        Some(_) => Err(format!("function {} is a generator or has captures", id.0)),
        None => Err(format!("there is no function {}", id.0)),
    }
}
