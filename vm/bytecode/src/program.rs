//! A whole program, as a `.rbc` file holds it.

use serde::{Deserialize, Serialize};

use crate::{Class, Function, Signature, Template};

/// Tables refer to each other by index. Nothing here is trusted until it has been verified.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// The libraries that a host must install before loading, such as `relay`.
    pub libraries: Vec<String>,
    /// Relative paths, with `/` between folders.
    pub sources: Vec<String>,
    /// Words that go before the VM's message when this program's code faults, such as
    /// `ER_NullReference`.
    pub fault_labels: Vec<(FaultKind, String)>,
    /// Member names and text constants.
    pub strings: Vec<String>,
    /// The contents of byte-string literals.
    pub blobs: Vec<Vec<u8>>,
    pub globals: Vec<Global>,
    pub classes: Vec<Class>,
    pub templates: Vec<Template>,
    pub imports: Vec<Import>,
    pub functions: Vec<Function>,
    /// Functions that a host, a native or a later program can find by name. A run starts by
    /// calling [`Program::ENTRY`] with no arguments.
    pub exports: Vec<(String, FuncId)>,
    pub resources: Vec<Resource>,
}

impl Program {
    pub const ENTRY: &str = "main";
}

macro_rules! indexes {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

indexes! {
    /// An index into [`Program::strings`].
    StringId,
    /// An index into [`Program::blobs`].
    BlobId,
    /// An index into [`Program::globals`].
    GlobalId,
    /// An index into [`Program::classes`].
    ClassId,
    /// An index into [`Program::templates`].
    TemplateId,
    /// An index into [`Program::imports`].
    ImportId,
    /// An index into [`Program::functions`].
    FuncId,
}

/// The errors that the VM itself raises, and that natives may raise too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FaultKind {
    NullReference,
    OutOfBounds,
    DivideByZero,
    Overflow,
    StackOverflow,
    /// An operand, argument or member is not what the operation needs.
    Misuse,
}

/// A variable of the whole program. It holds any value, and none until `InitGlobal`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Global {
    pub name: StringId,
    /// A constant is given its value once, so compiled code may rely on it.
    pub constant: bool,
}

/// A native function, or an export of a library, bound by name and signature at load.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Import {
    pub name: String,
    pub signature: Signature,
}

/// A file or table that a program carries for its library to read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    pub name: String,
    pub bytes: Vec<u8>,
}
