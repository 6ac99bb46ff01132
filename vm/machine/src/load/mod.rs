//! Loading: a verified program joins the machine's one image, with its indexes moved to suit.
//!
//! From here on a `StringId` is an interned symbol, an `ImportId` is a `NativeId`, and every
//! other id counts across all the programs loaded. An import of an export becomes a plain call.

mod constants;
mod link;

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

use ahash::AHashMap;
use railyard_bytecode::{
    Class, ClassId, Declarations, FaultKind, FuncId, Function, FunctionKind, GlobalId, Import,
    ImportId, Program, Signature, StringId, Template, Type, Verified,
};

use self::link::Link;
use crate::call::Callable;
use crate::declared::Layout;
use crate::members::BuiltinMembers;
use crate::open_class::OpenClass;
use crate::routine::Routine;
use crate::shape::Shape;
use crate::{Ctx, Root, Value};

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
    pub(crate) sources: Vec<String>,
    pub(crate) exports: AHashMap<String, FuncId>,
    pub(crate) builtin_members: BuiltinMembers,
    /// Those of each program, with its first function.
    fault_labels: Vec<(FuncId, Vec<(FaultKind, String)>)>,
    resources: AHashMap<String, Rc<[u8]>>,
    symbols: Vec<(Rc<str>, Option<Value<'h>>)>,
    symbol_ids: AHashMap<Rc<str>, StringId>,
    function_values: AHashMap<FuncId, Value<'h>>,
    longs: AHashMap<i64, Value<'h>>,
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

    pub(crate) fn fault_label(&self, function: FuncId, fault: FaultKind) -> Option<&str> {
        let (_, labels) = self.fault_labels.iter().rfind(|(first, _)| *first <= function)?;
        labels.iter().find(|(kind, _)| *kind == fault).map(|(_, label)| &label[..])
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
        image.fault_labels.push((FuncId(link.first_function), program.fault_labels));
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
