//! The two kinds of class: declared ones, whose fields have types, and open ones, which a
//! program makes from templates as it runs and whose instances can gain fields.

use serde::{Deserialize, Serialize};

use crate::{ClassId, FuncId, GlobalId, Signature, StringId, Type};

/// A declared class. Code names a member by class and index, and the loader lays it out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Class {
    pub name: StringId,
    /// Each comes before this class in the program, and no ancestor is reached by two paths.
    pub parents: Vec<ClassId>,
    pub fields: Vec<Field>,
    /// The virtual methods that this class introduces.
    pub methods: Vec<Method>,
    /// A virtual call runs the first override found in the receiver's class and then, depth
    /// first and from the left, in its ancestors. With none, it runs the method's own body.
    pub overrides: Vec<Override>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: StringId,
    /// A type that has a zero value.
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub name: StringId,
    /// The first parameter is the receiver.
    pub signature: Signature,
    pub body: FuncId,
}

/// Replaces method `method` of the ancestor `class`. The body has that method's signature, but
/// for its receiver, which may be the overriding class or any ancestor of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Override {
    pub class: ClassId,
    pub method: u32,
    pub body: FuncId,
}

/// What `DefineClass` makes an open class from. Each function named here is plain, takes the
/// receiver first, and has only parameters of any type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Template {
    pub name: StringId,
    pub kind: TemplateKind,
    /// Operators are methods named `+`, `<=`, `[]`, `[]=` and so on.
    pub members: Vec<Member>,
    /// Calling the class calls the nearest `init` with the class as its receiver. That starts
    /// with `Instantiate`, and returns the instance.
    pub init: Option<FuncId>,
    /// Gives a new instance its stored properties, starting with `InitParent`, and returns it.
    pub initializer: Option<FuncId>,
    /// How many fields the class is likely to add to its parent's. They lie inside the object.
    pub expected_fields: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TemplateKind {
    Class,
    /// Cannot be inherited from, and only `InitMember` gives an instance a new field.
    Enum,
    /// As sealed as an enum, but stands for a type of the library.
    Builtin,
    /// Only its static members matter, and none can be assigned through it.
    Module,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub name: StringId,
    pub kind: MemberKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum MemberKind {
    /// A stored property. Only `InitMember` writes a constant one.
    Field {
        constant: bool,
    },
    Method(FuncId),
    Property {
        get: FuncId,
        set: Option<FuncId>,
    },
    /// Reached through the class or a subclass. The global is its storage.
    Static(GlobalId),
    /// The receiver of its accessors is the class.
    StaticProperty {
        get: FuncId,
        set: Option<FuncId>,
    },
}
