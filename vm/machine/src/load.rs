//! Loading: a verified program joins the machine's one image, with its indexes moved to suit.
//!
//! From here on a `StringId` is an interned symbol, an `ImportId` is a `NativeId`, and every
//! other id counts across all the programs loaded. An import of an export becomes a plain call.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

use ahash::AHashMap;
use railyard_bytecode::{
    BlobId, Class, ClassId, Constant, Declarations, Element, FuncId, Function, FunctionKind,
    GlobalId, Import, ImportId, MemberKind, Op, Operand, Program, Signature, SourceFile, StringId,
    Template, TemplateId, Type, Verified,
};

use crate::call::Callable;
use crate::declared::Layout;
use crate::heap::Kind;
use crate::members::BuiltinMembers;
use crate::open_class::OpenClass;
use crate::routine::Routine;
use crate::shape::Shape;
use crate::{Ctx, Outcome, Root, Value};

/// What loading gives. Nothing of the program has run yet.
pub struct Loaded {
    /// Its [`Program::ENTRY`], as a function.
    pub entry: Option<Root>,
}

#[derive(Debug)]
pub struct LoadError(String);

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for LoadError {}

#[derive(Default)]
pub(crate) struct Image<'h> {
    pub(crate) routines: Vec<Rc<Routine>>,
    /// Each in an allocation of its own, because code holds its address.
    pub(crate) globals: Vec<Rc<Global<'h>>>,
    pub(crate) classes: Vec<Layout<'h>>,
    /// Taken when the class is made.
    pub(crate) templates: Vec<Option<Template>>,
    pub(crate) open_classes: Vec<OpenClass<'h>>,
    pub(crate) blobs: Vec<Rc<[u8]>>,
    pub(crate) sources: Vec<SourceFile>,
    pub(crate) exports: AHashMap<String, FuncId>,
    pub(crate) builtin_members: BuiltinMembers,
    /// The first function and first source of each program that has a source.
    homes: Vec<(FuncId, usize)>,
    resources: AHashMap<String, Rc<[u8]>>,
    symbols: Vec<(Rc<str>, Option<Value<'h>>)>,
    symbol_ids: AHashMap<Rc<str>, StringId>,
    function_values: AHashMap<FuncId, Value<'h>>,
    /// By code. Null for one that has not been wanted yet.
    pub(crate) ascii_texts: Vec<Value<'h>>,
}

pub(crate) struct Global<'h> {
    /// Absent until it is initialised.
    pub(crate) value: Cell<Value<'h>>,
    pub(crate) name: StringId,
    pub(crate) constant: bool,
}

impl Image<'_> {
    #[inline]
    pub(crate) fn function(&self, id: FuncId) -> &Function {
        &self.routines[id.index()].function
    }

    #[inline]
    pub(crate) fn name(&self, symbol: StringId) -> &str {
        &self.symbols[symbol.index()].0
    }

    pub(crate) fn find_symbol(&self, name: &str) -> Option<StringId> {
        self.symbol_ids.get(name).copied()
    }

    pub(crate) fn intern(&mut self, name: &str) -> StringId {
        self.find_symbol(name).unwrap_or_else(|| {
            let (name, id) = (Rc::<str>::from(name), StringId(self.symbols.len() as u32));
            self.symbols.push((name.clone(), None));
            self.symbol_ids.insert(name, id);
            id
        })
    }

    /// A source of the function's program, for when it has no positions.
    pub(crate) fn home_of(&self, function: FuncId) -> Option<&SourceFile> {
        let &(_, source) = self.homes.iter().rfind(|(first, _)| *first <= function)?;
        self.sources.get(source)
    }
}

impl<'h> Ctx<'h> {
    /// Adds a program. Its imports bind to natives, or to the exports of earlier programs, and
    /// its exports and resources hide earlier ones of the same name.
    pub fn load(&mut self, program: Verified) -> Result<Loaded, LoadError> {
        let program = program.into_program();
        let symbols = program.strings.iter().map(|name| self.image.intern(name)).collect();
        let mut link = Link::new(&self.image, symbols);
        link.imports = (program.imports.iter())
            .map(|import| self.bind_import(import, &link))
            .collect::<Result<_, _>>()?;
        if program.functions.iter().any(|function| function.captures.len() > usize::from(u16::MAX))
        {
            return Err(LoadError("a function captures too many variables".to_owned()));
        }

        for global in &program.globals {
            let (name, constant) = (link.symbol(global.name), global.constant);
            self.image.globals.push(Rc::new(Global {
                value: Cell::new(Value::ABSENT),
                name,
                constant,
            }));
        }
        for mut function in program.functions {
            let id = FuncId(self.image.routines.len() as u32);
            link.function(&mut function);
            let shape = self.shapes.add(match function.kind {
                FunctionKind::Plain => Shape::Closure(id),
                FunctionKind::Generator => Shape::Generator(id),
            });
            self.image.routines.push(Rc::new(Routine::new(id, function, shape)));
        }
        program.classes.into_iter().for_each(|class| self.declare_class(link.class(class)));

        let image = &mut self.image;
        image.templates.extend(program.templates.into_iter().map(|it| Some(link.template(it))));
        image.blobs.extend(program.blobs.into_iter().map(Rc::from));
        image.homes.push((FuncId(link.first_function), image.sources.len()));
        image.sources.extend(program.sources);
        image.resources.extend(program.resources.into_iter().map(|it| (it.name, it.bytes.into())));
        let entry = program
            .exports
            .iter()
            .find(|(name, _)| name == Program::ENTRY)
            .map(|it| link.func(it.1));
        image.exports.extend(program.exports.into_iter().map(|(name, id)| (name, link.func(id))));

        let entry = entry.map(|entry| self.function_value(entry)).transpose();
        let entry = entry.map_err(|interrupt| LoadError(self.failure(interrupt).message))?;
        Ok(Loaded { entry: entry.map(|entry| self.root(entry)) })
    }

    fn bind_import(&mut self, import: &Import, link: &Link) -> Result<Callable, LoadError> {
        let (name, wanted) = (&import.name, &import.signature);
        let (callable, fits, found) = match self.callable_named(name) {
            Some(Callable::Native(id)) => {
                let found = &self.natives[id].signature;
                (Callable::Native(id), *found == wanted.to_string(), found.to_string())
            }
            Some(Callable::Function(id)) => {
                let (found, mut wanted) = (&self.image.function(id).signature, wanted.clone());
                link.signature(&mut wanted);
                (Callable::Function(id), *found == wanted, found.to_string())
            }
            None => {
                return Err(LoadError(format!(
                    "the program needs the library function '{name}', which this host does not have"
                )));
            }
        };
        fits.then_some(callable).ok_or_else(|| {
            LoadError(format!("the program needs '{name}' to be {wanted}, but here it is {found}"))
        })
    }

    pub(crate) fn callable_named(&mut self, name: &str) -> Option<Callable> {
        let export = self.image.exports.get(name).map(|&id| Callable::Function(id));
        export.or_else(|| self.natives.find(name).map(Callable::Native))
    }

    /// The export or native of this name, as a function.
    pub fn export(&mut self, name: &str) -> Result<Option<Value<'h>>, crate::Interrupt> {
        self.callable_named(name).map(|callable| self.callable_value(callable)).transpose()
    }

    /// The names of all exports, in no order.
    pub fn export_names(&self) -> impl Iterator<Item = &str> {
        self.image.exports.keys().map(String::as_str)
    }

    pub fn resource(&self, name: &str) -> Option<Rc<[u8]>> {
        self.image.resources.get(name).cloned()
    }

    /// The names of all resources, in no order.
    pub fn resource_names(&self) -> impl Iterator<Item = &str> {
        self.image.resources.keys().map(String::as_str)
    }

    pub(crate) fn callable_value(&mut self, callable: Callable) -> Outcome<'h> {
        match callable {
            Callable::Function(id) => self.function_value(id),
            Callable::Native(id) => self.native_value(id),
        }
    }

    /// For a function without captures.
    fn function_value(&mut self, id: FuncId) -> Outcome<'h> {
        if let Some(&value) = self.image.function_values.get(&id) {
            return Ok(value);
        }
        let value = self.permanent_token(Kind::Function, self.image.routines[id.index()].shape)?;
        self.image.function_values.insert(id, value);
        Ok(value)
    }

    /// A constant's value, which never moves.
    #[inline]
    pub(crate) fn constant(&mut self, constant: Constant) -> Outcome<'h> {
        match constant {
            Constant::Text(symbol) => self.symbol_text(symbol),
            Constant::Long(long) if i32::try_from(long).is_err() => {
                let boxed = self.heap.long(long)?.as_object().expect("it does not fit an int");
                Ok(self.make_permanent(boxed))
            }
            _ => Ok(Value::immediate(constant).expect("the rest need no object")),
        }
    }

    fn symbol_text(&mut self, symbol: StringId) -> Outcome<'h> {
        let (name, known) = &self.image.symbols[symbol.index()];
        if let Some(text) = *known {
            return Ok(text);
        }
        let text = self.heap.text(&[name], name.chars().count())?;
        let text = self.make_permanent(text);
        self.image.symbols[symbol.index()].1 = Some(text);
        Ok(text)
    }

    /// Text of one character. For ASCII it is the same object as a constant with that content.
    #[inline]
    pub fn char_text(&mut self, character: char) -> Outcome<'h> {
        if let Some(&text) =
            self.image.ascii_texts.get(character as usize).filter(|text| !text.is_null())
        {
            return Ok(text);
        }
        let mut buffer = [0; 4];
        let content = character.encode_utf8(&mut buffer);
        if !character.is_ascii() {
            return self.new_text(content);
        }
        let symbol = self.image.intern(content);
        let text = self.symbol_text(symbol)?;
        self.image.ascii_texts.resize(128, Value::NULL);
        self.image.ascii_texts[character as usize] = text;
        Ok(text)
    }
}

impl Value<'_> {
    /// The value of a constant that needs no object.
    pub(crate) fn immediate(constant: Constant) -> Option<Self> {
        Some(match constant {
            Constant::Null => Value::NULL,
            Constant::Absent => Value::ABSENT,
            Constant::Bool(flag) => Value::bool(flag),
            Constant::Int(int) => Value::int(int),
            Constant::Long(long) => Value::int(long.try_into().ok()?),
            Constant::Single(bits) => Value::single(f32::from_bits(bits)),
            Constant::Float(bits) => Value::float(f64::from_bits(bits)),
            Constant::Text(_) => return None,
        })
    }

    /// What a field of this type starts as.
    pub(crate) fn zero_of(ty: Type) -> Self {
        ty.zero().and_then(Value::immediate).unwrap_or(Value::NULL)
    }
}

/// Where one program's tables land in the image.
struct Link {
    symbols: Vec<StringId>,
    imports: Vec<Callable>,
    first_function: u32,
    first_global: u32,
    first_class: u32,
    first_template: u32,
    first_blob: u32,
    first_source: u32,
}

impl Link {
    fn new(image: &Image<'_>, symbols: Vec<StringId>) -> Self {
        Self {
            symbols,
            imports: Vec::new(),
            first_function: image.routines.len() as u32,
            first_global: image.globals.len() as u32,
            first_class: image.classes.len() as u32,
            first_template: image.templates.len() as u32,
            first_blob: image.blobs.len() as u32,
            first_source: image.sources.len() as u32,
        }
    }

    fn symbol(&self, id: StringId) -> StringId {
        self.symbols[id.index()]
    }

    fn func(&self, id: FuncId) -> FuncId {
        FuncId(self.first_function + id.0)
    }

    fn global(&self, GlobalId(id): &mut GlobalId) {
        *id += self.first_global;
    }

    fn class_id(&self, ClassId(id): &mut ClassId) {
        *id += self.first_class;
    }

    fn element(&self, element: &mut Element) {
        if let Element::Object(class) = element {
            self.class_id(class);
        }
    }

    fn ty(&self, ty: &mut Type) {
        match ty {
            Type::Object(class) => self.class_id(class),
            Type::List(element) => self.element(element),
            _ => {}
        }
    }

    fn signature(&self, signature: &mut Signature) {
        signature.params.iter_mut().chain([&mut signature.result]).for_each(|ty| self.ty(ty));
    }

    fn function(&self, function: &mut Function) {
        function.name = self.symbol(function.name);
        self.signature(&mut function.signature);
        function.captures.iter_mut().chain(&mut function.registers).for_each(|ty| self.ty(ty));
        function.positions.iter_mut().for_each(|position| position.source += self.first_source);
        function.local_names.iter_mut().for_each(|local| local.name = self.symbol(local.name));
        for instr in &mut function.code {
            self.op(&mut instr.op);
            for arg in &mut instr.args {
                if let Operand::Const(Constant::Text(text)) = arg {
                    *text = self.symbol(*text);
                }
            }
        }
    }

    fn op(&self, op: &mut Op) {
        use Op::*;
        match op {
            Cast(ty) => self.ty(ty),
            GetGlobal(id) | SetGlobal(id) | InitGlobal(id) | HasGlobal(id) => self.global(id),
            Call(id) | NewClosure(id) | NewGenerator(id) => *id = self.func(*id),
            CallImport(id) => {
                *op = match self.imports[id.index()] {
                    Callable::Function(function) => Call(function),
                    Callable::Native(native) => CallImport(ImportId(native.0)),
                }
            }
            ImportValue(id) => *id = ImportId(self.imports[id.index()].encode()),
            NewObject(id)
            | GetField(id, _)
            | SetField(id, _)
            | CallMethod(id, _)
            | AsObject(id) => {
                self.class_id(id);
            }
            NewList(it) | ListLength(it) | ListGet(it) | ListSet(it) => self.element(it),
            NewBytes(BlobId(id)) => *id += self.first_blob,
            GetMember(name) | SetMember(name) | InitMember(name) | Invoke(name)
            | InvokeSuper(name) | GetSuper(name) => *name = self.symbol(*name),
            DefineClass(TemplateId(id)) => *id += self.first_template,
            // No wildcard: a new operation with an index must not slip through unmoved.
            Move
            | Jump(_)
            | JumpIf(_)
            | JumpUnless(_)
            | Switch(_)
            | Return
            | Throw
            | Thrown
            | Arith(..)
            | DivideNonZero(_)
            | Negate(_)
            | Sqrt(_)
            | Bits(_)
            | Compare(..)
            | Convert { .. }
            | BoolToInt
            | Not
            | Same
            | Is(_)
            | NewCell
            | GetCell
            | SetCell
            | GetCapture(_)
            | SetCapture(_)
            | CallValue
            | CurrentClosure
            | CheckNotNull
            | BytesLength
            | BytesGet
            | BytesSet
            | DynamicArith(_)
            | DynamicCompare(_)
            | DynamicNegate
            | Concat
            | NewArray
            | NewDict
            | GetIndex
            | SetIndex
            | Iterate
            | Next
            | Instantiate
            | InitParent
            | InstanceOf => {}
        }
    }

    fn class(&self, mut class: Class) -> Class {
        class.name = self.symbol(class.name);
        class.parents.iter_mut().for_each(|parent| self.class_id(parent));
        for field in &mut class.fields {
            field.name = self.symbol(field.name);
            self.ty(&mut field.ty);
        }
        for method in &mut class.methods {
            (method.name, method.body) = (self.symbol(method.name), self.func(method.body));
            self.signature(&mut method.signature);
        }
        for replacement in &mut class.overrides {
            self.class_id(&mut replacement.class);
            replacement.body = self.func(replacement.body);
        }
        class
    }

    fn template(&self, mut template: Template) -> Template {
        template.name = self.symbol(template.name);
        template.init = template.init.map(|id| self.func(id));
        template.initializer = template.initializer.map(|id| self.func(id));
        for member in &mut template.members {
            member.name = self.symbol(member.name);
            match &mut member.kind {
                MemberKind::Field { .. } => {}
                MemberKind::Method(id) => *id = self.func(*id),
                MemberKind::Static(global) => self.global(global),
                MemberKind::Property { get, set } | MemberKind::StaticProperty { get, set } => {
                    (*get, *set) = (self.func(*get), set.map(|id| self.func(id)));
                }
            }
        }
        template
    }
}

/// Only the classes, which is enough to compare types.
impl Declarations for Image<'_> {
    fn class(&self, id: ClassId) -> Option<&Class> {
        self.classes.get(id.index()).map(|layout| &layout.class)
    }

    fn global(&self, _: GlobalId) -> Option<&railyard_bytecode::Global> {
        None
    }

    fn import(&self, _: ImportId) -> Option<&Import> {
        None
    }

    fn function(&self, _: FuncId) -> Option<(FunctionKind, &Signature, &[Type])> {
        None
    }
}
