//! What the standard library offers a script: its globals, modules and types.
//!
//! Compiled programs import these by name and parameter count, so neither may ever change.

use railyard_bytecode::Test;

/// The name of this library in a compiled program.
pub const LIBRARY: &str = "relay";

/// The name of every arrow function.
pub const ARROW: &str = "<closure>";

/// A module that is built in.
#[derive(Debug, PartialEq)]
pub struct NativeModule {
    pub name: &'static str,
    pub members: &'static [Builtin],
}

/// A global, or a member of a module or of a built-in type.
#[derive(Debug, PartialEq)]
pub struct Builtin {
    pub name: &'static str,
    /// The name under which a program imports it.
    pub import: &'static str,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// The counts leave out any receiver.
    Function {
        required: usize,
        params: usize,
    },
    Variadic {
        required: usize,
    },
    /// A property. For a global or a module, the import is a function that gives the value.
    Value,
    /// A Float that the compiler writes in place.
    Constant(f64),
}

/// A name that has a meaning after `is` and `as`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BuiltinType {
    Primitive(Test),
    /// A class of the library.
    Class(&'static Builtin),
}

macro_rules! builtins {
    ($($owner:literal: $($name:ident $(($($count:tt)*))?),* $(,)?);*) => {
        &[$($(Builtin {
            name: stringify!($name),
            import: concat!("relay.", $owner, ".", stringify!($name)),
            shape: builtins!(@shape $(($($count)*))?),
        },)*)*]
    };
    (@shape (= $value:expr)) => { Shape::Constant($value) };
    (@shape) => { Shape::Value };
    (@shape ($required:literal ..)) => { Shape::Variadic { required: $required } };
    (@shape ($count:literal)) => { builtins!(@shape ($count, $count)) };
    (@shape ($required:literal, $params:literal)) => {
        Shape::Function { required: $required, params: $params }
    };
}

pub const GLOBALS: &[Builtin] = builtins!(
    "global": print(0..), assert(1, 2), pcall(1..), length(1), realtimeSinceStartup(0), parameters;
    "coroutine": Coroutine(1);
    "vector": Vector3
);

const CLASSES: &[Builtin] = builtins!("range": Range; "vector": Vector3);

pub const TYPES: [(&str, BuiltinType); 10] = [
    ("String", BuiltinType::Primitive(Test::Text)),
    ("Integer", BuiltinType::Primitive(Test::Int)),
    ("Float", BuiltinType::Primitive(Test::Float)),
    ("Bool", BuiltinType::Primitive(Test::Bool)),
    ("Array", BuiltinType::Primitive(Test::Array)),
    ("Dictionary", BuiltinType::Primitive(Test::Dict)),
    ("Closure", BuiltinType::Primitive(Test::Function)),
    ("Generator", BuiltinType::Primitive(Test::Generator)),
    ("Range", BuiltinType::Class(&CLASSES[0])),
    ("Vector3", BuiltinType::Class(&CLASSES[1])),
];

pub static MODULES: [&NativeModule; 6] = [&MATH, &LOG, &JSON, &REGEX, &RAILROADER, &SIM];

static MATH: NativeModule = NativeModule {
    name: "math",
    members: builtins!("math":
        abs(1), floor(1), ceil(1), round(1), sqrt(1), isNaN(1), isFinite(1), isInteger(1),
        min(2), max(2), clamp(3), sign(1), pow(2), exp(1), log(1), lerp(3),
        sin(1), cos(1), tan(1), asin(1), acos(1), atan(1), atan2(2), random(0),
        pi(= std::f64::consts::PI),
    ),
};

static LOG: NativeModule = NativeModule {
    name: "log",
    members: builtins!("log": debug(1), info(1), warning(1), error(1)),
};

/// The import behind `load` takes one more argument first: the number of the caller's root.
pub static JSON: NativeModule = NativeModule { name: "json", members: builtins!("json": load(1)) };

/// The game has this module, but its members are not public.
pub static REGEX: NativeModule = NativeModule { name: "regex", members: &[] };

pub static RAILROADER: NativeModule = NativeModule {
    name: "railroader",
    members: builtins!("railroader":
        world, ui, Location, WindowPosition, CarEnd, MaterialConfiguration,
    ),
};

pub static SIM: NativeModule = NativeModule {
    name: "sim",
    members: builtins!("sim":
        advance(1), open(1), setHost(1), addCar(3), couple(1), setSpeed(2),
        addSwitch(1), addBlock(1), addSignal(1), isOccupied(1), setOccupied(2),
        getAspect(1), setAspect(2), observe(3), command(1), render(2), definitions(1), map(1),
    ),
};

/// What every value but null has.
pub const VALUE_MEMBERS: &[Builtin] = builtins!("value": asString(0));

pub const NUMBER_MEMBERS: &[Builtin] = builtins!("math":
    abs(0), floor(0), ceil(0), round(0), sqrt(0), isNaN(0), isFinite(0), isInteger(0),
);

pub const STRING_MEMBERS: &[Builtin] = builtins!("string":
    count, isEmpty, contains(1), startsWith(1), endsWith(1), substring(1, 2), replace(2),
    split(1), trim(0), toLowerCase(0), toUpperCase(0),
);

pub const ARRAY_MEMBERS: &[Builtin] = builtins!("array":
    count, isEmpty, add(1), insertAt(2), removeAt(1), clear(0), contains(1), indexOf(1),
    first(0), last(0), slice(1, 2), join(1), copy(0), deepCopy(0),
    sorted(0, 1), sortedBy(1), reversed(0), map(1), filter(1),
);

pub const DICTIONARY_MEMBERS: &[Builtin] = builtins!("dictionary":
    count, isEmpty, has(1), keys(0), values(0), add(2), remove(1), clear(0),
    merge(1), merging(1), copy(0), deepCopy(0),
);

pub const GENERATOR_MEMBERS: &[Builtin] = builtins!("generator": next(0), isDone);

pub const RANGE_MEMBERS: &[Builtin] =
    builtins!("range": start, end, inclusive, isEmpty, contains(1));

pub const VECTOR_MEMBERS: &[Builtin] = builtins!("vector": x, y, z, magnitude);

/// The functions that a host calls by name, and which may therefore look unused.
pub const HOOKS: [&str; 8] = [
    "onWorldLoad",
    "onWorldUnload",
    "modifyDefinitions",
    "modifyMap",
    "onObjectLoad",
    "onObjectUnload",
    "onModelLoad",
    "onModelUnload",
];

/// The export of a compiled program that calls its `onWorldUnload`.
pub const UNLOAD_EXPORT: &str = "relay.unload";

pub fn find(members: &'static [Builtin], name: &str) -> Option<&'static Builtin> {
    members.iter().find(|member| member.name == name)
}

impl Shape {
    /// How many operands a call with `count` arguments has, if that count is right.
    pub fn operands_for(self, count: usize) -> Option<usize> {
        match self {
            Shape::Function { required, params } => {
                (required..=params).contains(&count).then_some(params)
            }
            Shape::Variadic { required } => (count >= required).then_some(count),
            Shape::Value | Shape::Constant(_) => None,
        }
    }
}

pub fn unknown_regex_member(name: &str) -> String {
    format!("'regex.{name}' is not simulated: the members of the game's regex module are not known")
}
