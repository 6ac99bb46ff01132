//! The types of expressions, where they are certain, and the operations that must fail on them.

use railyard_bytecode::Arith;
use railyard_source::{Diagnostic, Span};

use super::Inspector;
use crate::check::{Binding, Declared, Known, VariableId};
use crate::library::{self, Builtin, Shape};
use crate::tree::{
    Assign, Expr, ExprKind, Function, Name, Operation, Operator, Step, StepKind, Target,
};

#[derive(Clone, Copy)]
pub(super) enum Type<'a> {
    Unknown,
    Bool,
    Integer,
    Float,
    String,
    Array,
    Dictionary,
    Range,
    Vector,
    Generator,
    /// A function or a method, with its name.
    Function(&'a str, &'a Function<'a>),
    Builtin(&'static Builtin),
    /// `self` may be of a subclass, so its class is not exact.
    Instance {
        class: VariableId,
        is_exact: bool,
    },
    /// A class, an enum or a module.
    Known(Known<'a>),
}

impl<'a> Inspector<'a, '_> {
    pub(super) fn type_of(&mut self, expression: &Expr<'a>) -> Type<'a> {
        let ty = match expression.kind {
            ExprKind::Name(name) => return self.type_of_name(name),
            ExprKind::Group(inner) => return self.type_of(inner),
            ExprKind::Chain(base, steps) => {
                let base = self.type_of(base);
                return steps.iter().fold(base, |owner, step| self.step(owner, step));
            }
            ExprKind::Binary(first, rest) => {
                let first = self.type_of(first);
                return rest.iter().fold(first, |left, next| self.operation(left, next));
            }
            ExprKind::Assign(assign) => return self.assignment(assign),
            ExprKind::Arrow(function) => {
                self.function(function);
                Type::Function("this closure", function)
            }
            ExprKind::Bool(_) | ExprKind::Not(_) | ExprKind::Is(..) => Type::Bool,
            ExprKind::Integer(_) => Type::Integer,
            ExprKind::Float(_) => Type::Float,
            ExprKind::Text(_) | ExprKind::Interpolation(_) => Type::String,
            ExprKind::Array(_) => Type::Array,
            ExprKind::Dictionary(_) => Type::Dictionary,
            _ => Type::Unknown,
        };
        expression.for_each_child(|child| _ = self.type_of(child));
        ty
    }

    pub(super) fn type_of_name(&mut self, name: Name<'a>) -> Type<'a> {
        match self.names.binding(self.script, name) {
            Binding::Global(global) if global.name == "parameters" => Type::Dictionary,
            Binding::Global(global) => Type::Builtin(global),
            Binding::Variable(id) => {
                self.check_order(id, name);
                self.type_of_variable(id)
            }
            _ => Type::Unknown,
        }
    }

    pub(super) fn type_of_variable(&self, id: VariableId) -> Type<'a> {
        match (self.names.known(id), self.names[id].declared) {
            (Some(Known::Function(id, function)), _) => {
                Type::Function(self.names[id].name, function)
            }
            (Some(Known::Builtin(builtin, _)), _) => Type::Builtin(builtin),
            (Some(known), _) => Type::Known(known),
            (_, Declared::Receiver(class)) => Type::Instance { class, is_exact: false },
            _ => self.types.get(&id).copied().unwrap_or(Type::Unknown),
        }
    }

    /// For top-level code that uses a name above its declaration.
    fn check_order(&mut self, id: VariableId, name: Name) {
        let variable = &self.names[id];
        let ready_at = match variable.declared {
            Declared::Var(Some(value)) | Declared::Let(Some(value)) => value.span.end,
            _ => variable.span.start,
        };
        if self.is_in_function || name.span.start >= ready_at {
            return;
        }
        if let Declared::Function(_) = variable.declared {
            let what = format!("a use of '{}' above its declaration", name.text);
            return self.doubt(name.span, &what, "move the function up");
        }
        let message = format!("'{}' is used before it has a value", name.text);
        let warning = Diagnostic::warning(name.span, message);
        self.found.push(warning.label(variable.span, "it gets its value here"));
    }

    fn step(&mut self, owner: Type<'a>, step: &Step<'a>) -> Type<'a> {
        match step.kind {
            StepKind::Member(member) => self.member(owner, member, false),
            StepKind::Invoke(member, arguments) => {
                let callee = self.member(owner, member, true);
                self.call(callee, arguments, member.span)
            }
            StepKind::Call(arguments) => self.call(owner, arguments, step.span),
            StepKind::Index(index) => {
                self.index(owner, index);
                if matches!(owner, Type::String) { Type::String } else { Type::Unknown }
            }
        }
    }

    fn call(&mut self, callee: Type<'a>, arguments: &[Expr<'a>], span: Span) -> Type<'a> {
        arguments.iter().for_each(|argument| _ = self.type_of(argument));
        let shape_of = |function: &Function| Shape::Function {
            required: function.required(),
            params: function.params.len(),
        };
        let (name, shape, result) = match callee {
            Type::Function(name, function) => {
                let result = if function.is_generator { Type::Generator } else { Type::Unknown };
                (name, shape_of(function), result)
            }
            Type::Builtin(Builtin { name: "Vector3", .. }) => {
                ("Vector3", Shape::Function { required: 3, params: 3 }, Type::Vector)
            }
            Type::Builtin(builtin)
                if matches!(builtin.shape, Shape::Function { .. } | Shape::Variadic { .. }) =>
            {
                (builtin.name, builtin.shape, result_of(builtin))
            }
            Type::Known(Known::Type(class, declaration)) if !declaration.is_enum() => {
                let instance = Type::Instance { class, is_exact: true };
                let Some(init) = self.census.init_of(class) else { return instance };
                let shape = init.map_or(Shape::Function { required: 0, params: 0 }, shape_of);
                (declaration.name.text, shape, instance)
            }
            _ => {
                if let Some(found) = callee.described() {
                    self.warn(span, format!("{found} cannot be called"));
                }
                return Type::Unknown;
            }
        };
        if shape.operands_for(arguments.len()).is_none() {
            let quote = if name.contains(' ') { "" } else { "'" };
            let (wanted, given) = (arguments_of(shape), arguments.len());
            self.warn(span, format!("{quote}{name}{quote} takes {wanted}, but is given {given}"));
        }
        result
    }

    fn index(&mut self, owner: Type<'a>, index: &Expr<'a>) {
        let key = self.type_of(index);
        match (owner, owner.described(), key.described()) {
            (Type::Array | Type::String, _, Some(found)) if !matches!(key, Type::Integer) => {
                self.want_integer("an index", key, found, index.span);
            }
            (Type::Array | Type::String, ..) if matches!(index.kind, ExprKind::Integer(..0)) => {
                self.warn(
                    index.span,
                    "an index cannot be negative; 'last()' gives the last element",
                );
            }
            (Type::Array | Type::String | Type::Dictionary, ..) | (_, None, _) => {}
            (_, Some(found), _) => self.warn(index.span, format!("{found} cannot be indexed")),
        }
    }

    fn want_integer(&mut self, what: &str, ty: Type, found: &str, span: Span) {
        let warning = Diagnostic::warning(span, format!("{what} must be an Integer, not {found}"));
        self.found.push(match ty {
            Type::Float => warning.help("'/' always gives a Float; use 'floor()' or 'as Integer'"),
            _ => warning,
        });
    }

    fn operation(&mut self, left: Type<'a>, operation: &Operation<'a>) -> Type<'a> {
        let right = self.type_of(&operation.operand);
        let both_numbers = left.is_number() && right.is_number();
        let (symbol, fits, result) = match (operation.operator, left, right) {
            (Operator::Range { .. }, ..) => {
                for bound in [left, right].into_iter().filter(|ty| !matches!(ty, Type::Integer)) {
                    if let Some(found) = bound.described() {
                        self.want_integer("a range's bound", bound, found, operation.span);
                    }
                }
                return Type::Range;
            }
            (Operator::Arith(Arith::Add), Type::String, _) => return Type::String,
            (_, Type::Vector, _) | (Operator::Arith(Arith::Add), _, Type::String) => {
                return Type::Unknown;
            }
            (Operator::Arith(Arith::Div), ..) if left.is_number() => {
                ("/", both_numbers, Type::Float)
            }
            (Operator::Arith(op), Type::Integer, Type::Integer) => {
                (op.symbol(), true, Type::Integer)
            }
            (Operator::Arith(op), ..) => {
                (op.symbol(), both_numbers, if both_numbers { Type::Float } else { Type::Unknown })
            }
            (Operator::Compare(_), Type::String, Type::String) => return Type::Bool,
            (Operator::Compare(op), ..) if !op.is_equality() => {
                (op.symbol(), both_numbers, Type::Unknown)
            }
            _ => return Type::Unknown,
        };
        if let (false, Some(left), Some(right)) = (fits, left.described(), right.described()) {
            self.warn(operation.span, format!("'{symbol}' cannot take {left} and {right}"));
        }
        result
    }

    fn assignment(&mut self, assign: &Assign<'a>) -> Type<'a> {
        match &assign.target {
            Target::Name(name) => drop(self.type_of_name(*name)),
            Target::Member(owner, member) => {
                let owner = self.type_of(owner);
                self.check_write(owner, *member);
            }
            Target::Index(owner, index, _) => {
                let owner = self.type_of(owner);
                self.index(owner, index);
                if let Type::String = owner {
                    self.warn(index.span, "a string cannot be changed; make a new one");
                }
            }
        }
        self.type_of(&assign.value);
        Type::Unknown
    }

    pub(super) fn check_loop(&mut self, subject: Type, span: Span) {
        match (subject, subject.described()) {
            (Type::String, _) => {
                self.doubt(span, "'for' over a string", "split it into an array first")
            }
            (Type::Generator, _) => {
                self.doubt(span, "'for' over a generator", "return an array instead")
            }
            (Type::Array | Type::Dictionary | Type::Range, _) | (_, None) => {}
            (_, Some(found)) => self.warn(span, format!("'for' cannot loop over {found}")),
        }
    }
}

impl Type<'_> {
    fn is_number(self) -> bool {
        matches!(self, Type::Integer | Type::Float)
    }

    /// For a type that no script can give more members or operators.
    pub fn described(self) -> Option<&'static str> {
        Some(self.closed()?.0)
    }

    pub fn closed(self) -> Option<(&'static str, &'static [Builtin])> {
        Some(match self {
            Type::Bool => ("a Bool", &[]),
            Type::Integer => ("an Integer", library::NUMBER_MEMBERS),
            Type::Float => ("a Float", library::NUMBER_MEMBERS),
            Type::String => ("a string", library::STRING_MEMBERS),
            Type::Array => ("an array", library::ARRAY_MEMBERS),
            Type::Dictionary => ("a dictionary", library::DICTIONARY_MEMBERS),
            Type::Range => ("a range", library::RANGE_MEMBERS),
            Type::Vector => ("a Vector3", library::VECTOR_MEMBERS),
            Type::Generator => ("a generator", library::GENERATOR_MEMBERS),
            Type::Function(..) => ("a function", &[]),
            Type::Known(Known::Type(_, declaration)) if declaration.is_enum() => ("an enum", &[]),
            _ => return None,
        })
    }
}

/// What a built-in function or property gives.
pub(super) fn result_of(builtin: &Builtin) -> Type<'static> {
    match (builtin.import.split('.').nth(1).unwrap_or_default(), builtin.name) {
        (_, "count" | "indexOf") | ("global", "length") => Type::Integer,
        (_, "isEmpty" | "isDone" | "contains" | "has" | "startsWith" | "endsWith") => Type::Bool,
        (_, "split" | "keys" | "values" | "pcall") => Type::Array,
        (_, "join" | "asString") | ("string", _) => Type::String,
        ("array", "slice" | "copy" | "deepCopy" | "reversed") => Type::Array,
        ("array", "sorted" | "sortedBy" | "map" | "filter") => Type::Array,
        ("dictionary", "merging" | "copy" | "deepCopy") => Type::Dictionary,
        ("math", "sqrt" | "pow" | "random") | ("vector", _) => Type::Float,
        _ => Type::Unknown,
    }
}

fn arguments_of(shape: Shape) -> String {
    let counted = |count| match count {
        0 => "no arguments".to_owned(),
        1 => "1 argument".to_owned(),
        _ => format!("{count} arguments"),
    };
    match shape {
        Shape::Function { required, params } if required == params => counted(params),
        Shape::Function { required: 0, params } => format!("at most {}", counted(params)),
        Shape::Function { required, params } => format!("{required} to {}", counted(params)),
        Shape::Variadic { required } => format!("at least {}", counted(required)),
        Shape::Value | Shape::Constant(_) => counted(0),
    }
}
