//! The library's `native` methods that only the compiler can supply.

use ahash::RandomState;
use indexmap::IndexSet;
use railyard_bytecode::{self as code, Numeric, Op};
use railyard_ir::Value;

use super::Function;
use super::entry::class_of_asset;
use super::functions::Writer;
use super::reach::handlers;
use crate::check::{Model, Origin};
use crate::load::AssetId;
use crate::tree::Modifier;
use crate::typed::{ClassId, MethodId};

/// `library/core.gs` says what each does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Intrinsic {
    Sqrt,
    CallHandler,
    FindHandler,
    MayBroadcast,
    NewLibrary,
    NewScripted,
    AssetOfScripted,
}

impl Intrinsic {
    pub fn of(model: &Model, method: MethodId) -> Option<Intrinsic> {
        let method = Some(&model[method]).filter(|method| method.origin == Origin::Library)?;
        Some(match (method.library_class, method.name()) {
            ("Math", "Sqrt") => Intrinsic::Sqrt,
            ("$Compiler", "CallHandler") => Intrinsic::CallHandler,
            ("$Compiler", "FindHandler") => Intrinsic::FindHandler,
            ("$Compiler", "MayBroadcast") => Intrinsic::MayBroadcast,
            ("$Compiler", "NewLibrary") => Intrinsic::NewLibrary,
            ("$Compiler", "NewScripted") => Intrinsic::NewScripted,
            ("$Compiler", "AssetOfScripted") => Intrinsic::AssetOfScripted,
            _ => return None,
        })
    }

    /// Whether it is a function made from the whole program, and not one operation.
    pub fn is_generated(self) -> bool {
        self != Intrinsic::Sqrt
    }

    /// The classes that it can make, each with its asset.
    pub fn instantiates(self, model: &mut Model) -> Vec<(AssetId, ClassId)> {
        match self {
            Intrinsic::NewLibrary => {
                let library = model.core_class("Library");
                let assets = (0..model.project.assets.len()).map(AssetId);
                let of_asset = |asset| {
                    let class = class_of_asset(model, asset)?;
                    model.descends(class, library).then_some((asset, class))
                };
                assets.filter_map(of_asset).collect()
            }
            Intrinsic::NewScripted => scripted_classes(model),
            _ => Vec::new(),
        }
    }
}

/// The user's classes that a layout can attach to its objects.
pub(crate) fn scripted_classes(model: &mut Model) -> Vec<(AssetId, ClassId)> {
    let mut found = Vec::new();
    for class in (0..model.classes.len() as u32).map(ClassId) {
        if let Origin::File(file) = model[class].origin
            && model.project.is_users(file)
            && !model[class].is(Modifier::Static)
            && model.lineage(class)[1..]
                .iter()
                .any(|&it| matches!(model[it].name(), "Trackside" | "Train"))
        {
            let asset = model.project.roots[model.project.files[file.0].root].asset;
            found.push((asset, class));
        }
    }
    found
}

impl Writer<'_, '_, '_, '_, '_> {
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Value {
        match intrinsic {
            Intrinsic::Sqrt => return self.f.op(Op::Sqrt(Numeric::Single), args),
            Intrinsic::CallHandler => self.call_handler(args),
            Intrinsic::FindHandler => self.find_handler(args[0], args[1]),
            Intrinsic::MayBroadcast => return self.may_broadcast(args[0]),
            Intrinsic::NewLibrary => {
                for (asset, class) in intrinsic.instantiates(self.to.model) {
                    let is_wanted = self.f.op(Op::Same, &[args[0], Value::int(asset.0 as i32)]);
                    self.return_if(is_wanted, |writer| writer.new_instance(class));
                }
            }
            Intrinsic::NewScripted | Intrinsic::AssetOfScripted => {
                for (asset, class) in scripted_classes(self.to.model) {
                    let is_wanted = self.is_named(args[0], self.to.model[class].name());
                    self.return_if(is_wanted, |writer| match intrinsic {
                        Intrinsic::NewScripted => writer.new_instance(class),
                        _ => Value::int(asset.0 as i32),
                    });
                }
            }
        }
        let gives_int = matches!(intrinsic, Intrinsic::AssetOfScripted | Intrinsic::FindHandler);
        if gives_int { Value::int(0) } else { Value::NULL }
    }

    /// Every method that can be a handler. Each is known by its place here, from 1.
    fn all_handlers(&mut self) -> IndexSet<MethodId, RandomState> {
        let game_object = self.to.model.core_class("GameObject");
        let can_be_added = self.to.reach.intrinsics.contains(&Intrinsic::FindHandler);
        let classes = self.to.reach.instances_of(game_object).iter().filter(|_| can_be_added);
        classes.flat_map(|&class| handlers(self.to.model, class)).collect()
    }

    /// `args` is the handler, the listener and the message.
    fn call_handler(&mut self, args: &[Value]) {
        let (methods, done) = (self.all_handlers(), self.f.block());
        let cases: Vec<_> =
            (1..).zip(&methods).map(|(number, _)| (number, self.f.block())).collect();
        self.f.switch(args[0], &cases, done);
        for (method, (_, block)) in methods.into_iter().zip(cases) {
            self.f.switch_to(block);
            let class = self.to.class(self.to.model[method].class);
            let listener = self.f.op(Op::AsObject(class), &[args[1]]);
            self.call(Function::Method(method), &[listener, args[2]]);
            self.f.jump(done);
        }
        self.f.switch_to(done);
    }

    fn find_handler(&mut self, listener: Value, name: Value) {
        let (game_object, all) = (self.to.model.core_class("GameObject"), self.all_handlers());
        let mut classes = self.to.reach.instances_of(game_object).to_vec();
        // The first class that fits must be the listener's own, so descendants come first.
        classes.sort_by_key(|&class| std::cmp::Reverse(self.to.model[class].lineage.len()));
        for class in classes {
            let id = self.to.class(class);
            let fits = self.f.op(Op::AsObject(id), &[listener]);
            self.return_if(fits, |writer| {
                for method in handlers(writer.to.model, class) {
                    let is_wanted = writer.is_named(name, writer.to.model[method].name());
                    let number = all.get_index_of(&method).map_or(0, |index| index as i32 + 1);
                    writer.return_if(is_wanted, |_| Value::int(number));
                }
                Value::int(0)
            });
        }
    }

    fn may_broadcast(&mut self, major: Value) -> Value {
        let all: Option<Vec<_>> = self.to.reach.broadcasts.iter().cloned().collect();
        for known in all.iter().flatten() {
            let is_this = self.is_named(major, known);
            self.return_if(is_this, |_| Value::bool(true));
        }
        Value::bool(all.is_none())
    }

    fn is_named(&mut self, given: Value, name: &str) -> Value {
        let name = self.to.module.text(name);
        self.native("Core.Equal", &[code::Type::Any; 2], code::Type::Bool, &[given, name])
    }

    pub fn return_if(&mut self, condition: Value, result: impl FnOnce(&mut Self) -> Value) {
        let (then, otherwise) = (self.f.block(), self.f.block());
        self.f.branch(condition, then, otherwise);
        self.f.switch_to(then);
        let result = result(self);
        self.f.ret(result);
        self.f.switch_to(otherwise);
    }
}
