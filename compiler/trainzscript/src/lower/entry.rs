//! How a run starts, and the functions that natives start by name.

use railyard_bytecode::{self as code, Program, Signature};
use railyard_ir::Value;
use railyard_source::{Diagnostic, Span};

use super::functions::Writer;
use super::intrinsics::{Intrinsic, scripted_classes};
use super::reach::{Reach, library_method};
use super::{Function, Lowering};
use crate::check::{Model, Origin};
use crate::load::{AssetId, FileId};
use crate::tree::Modifier;
use crate::typed::{ClassId, MethodId, Type, Use};

/// What the program's `main` is to do.
pub(super) struct Entry {
    start: Option<(ClassId, Start)>,
    /// Library methods that natives run on a fiber of their own, with the names they go by.
    exports: Vec<(&'static str, MethodId)>,
    has_railway: bool,
}

#[derive(Clone, Copy)]
enum Start {
    /// Runs `main` as the first thread, after `keep_asset` if the class has an asset.
    Main { main: MethodId, keep_asset: Option<MethodId> },
    /// Calls `Init(Asset)`.
    Asset { init: MethodId },
}

impl Entry {
    /// Gives nothing after reporting that `file` has no way to start.
    pub fn plan(model: &mut Model, file: Option<FileId>, reach: &mut Reach) -> Option<Entry> {
        let start = match file.map(|file| find_start(model, file)).transpose() {
            Ok(start) => start,
            Err(problem) => {
                model.session.report(problem);
                return None;
            }
        };
        if let Some((class, start)) = start {
            let methods = match start {
                Start::Main { main, keep_asset } => {
                    let mut methods = vec![main, library_method(model, "$Threads", "IdOf")];
                    methods.extend(keep_asset);
                    methods
                        .extend(keep_asset.map(|_| library_method(model, "$Start", "EntryAsset")));
                    methods
                }
                Start::Asset { init } => vec![init, library_method(model, "$Start", "Adopt")],
            };
            reach.extend(model, methods.into_iter().map(Use::Direct).chain([Use::New(class)]));
        }
        let mut entry = Entry { start, exports: Vec::new(), has_railway: false };
        entry.has_railway = reach.classes.iter().any(|&class| model[class].name() == "$Railway")
            || !scripted_classes(model).is_empty();
        if entry.has_railway {
            let steps =
                ["OpenRailway", "StartRailway"].map(|name| library_method(model, "$Start", name));
            reach.extend(model, steps.map(Use::Direct));
        }
        if reach.intrinsics.contains(&Intrinsic::FindHandler) {
            let deliver = library_method(model, "$Messages", "Deliver");
            reach.extend(model, [Use::Direct(deliver)]);
            entry.exports.push(("trainz.run_handlers", deliver));
        }
        Some(entry)
    }
}

fn find_start(model: &mut Model, file: FileId) -> Result<(ClassId, Start), Diagnostic> {
    let is_main = |&id: &MethodId| {
        let method = &model[id];
        method.origin == Origin::File(file) && method.name() == "main" && method.params.is_empty()
    };
    let mains: Vec<_> = (0..model.methods.len() as u32).map(MethodId).filter(is_main).collect();
    if let [main] = mains[..] {
        let class = model[main].class;
        let keeper =
            model.lineage(class).iter().find(|&&it| model[it].name() == "TrainzGameObject");
        let keep_asset = keeper.and_then(|&keeper| init_of(model, keeper));
        return Ok((class, Start::Main { main, keep_asset }));
    }
    let asset =
        &model.project.assets[model.project.roots[model.project.files[file.0].root].asset.0];
    if let Some(name) = asset.config.text("class") {
        let (name, tag, script) =
            (String::from_utf8_lossy(name), asset.span_of("class"), asset.script);
        let mut origins = [Some(file), script].into_iter().flatten().map(Origin::File);
        let Some(class) = origins.find_map(|origin| model.class_named(origin, &name)) else {
            let declared = model.project.files[file.0].tree.classes.iter().map(|it| it.name.text);
            let message = format!("the script has no class '{name}'");
            return Err(Diagnostic::error(tag, message).suggest(&name, declared));
        };
        let init = init_of(model, class).ok_or_else(|| {
            Diagnostic::error(tag, format!("'{name}' has no method 'Init(Asset)' to start it with"))
        })?;
        return Ok((class, Start::Asset { init }));
    }
    if let [first, second, ..] = mains[..] {
        let message = "a second class declares 'main', so it is unclear which to run";
        let problem = Diagnostic::error(model[second].tree.name.span, message);
        return Err(problem.label(model[first].tree.name.span, "the first is here"));
    }
    let top = Span::new(model.project.files[file.0].source, 0..0);
    Err(Diagnostic::error(top, "there is nothing to run: no class in this file declares 'main'")
        .help("add 'thread void main(void)', or name a class in a config.txt beside the script"))
}

fn init_of(model: &mut Model, class: ClassId) -> Option<MethodId> {
    let asset = Type::instance(model.core_class("Asset"));
    model.method(class, "Init", &[asset])
}

/// The class that an asset's `config.txt` names.
pub(super) fn class_of_asset(model: &mut Model, asset: AssetId) -> Option<ClassId> {
    let asset = &model.project.assets[asset.0];
    let (name, script) = (String::from_utf8_lossy(asset.config.text("class")?), asset.script?);
    model.class_named(Origin::File(script), &name)
}

impl Lowering<'_, '_, '_, '_> {
    pub(super) fn write_entry(&mut self, entry: &Entry) {
        let nothing = || Signature::new([], code::Type::Null);
        let main = self.module.declare_function(Program::ENTRY, nothing());
        self.module.export(Program::ENTRY, main);
        self.define(main, true, |writer| writer.entry(entry));
        for &(name, method) in &entry.exports {
            let function = self.module.declare_function(name, nothing());
            self.module.export(name, function);
            self.define(function, true, |writer| {
                _ = writer.call(Function::Method(method), &[Value::NULL])
            });
        }
    }
}

impl Writer<'_, '_, '_, '_, '_> {
    fn entry(&mut self, entry: &Entry) {
        if entry.has_railway {
            self.call_library("$Start", "OpenRailway", &[]);
        }
        if let Some((class, Start::Main { main, keep_asset })) = entry.start {
            let instance = self.instance_of(class);
            if let Some(keep_asset) = keep_asset {
                let asset = self.call_library("$Start", "EntryAsset", &[]);
                self.call(Function::Method(keep_asset), &[instance, asset]);
            }
            self.start_as_thread(main, instance);
        }
        if entry.has_railway {
            self.call_library("$Start", "StartRailway", &[]);
        }
        if let Some((class, Start::Asset { init })) = entry.start {
            let instance = self.instance_of(class);
            let asset = self.call_library("$Start", "Adopt", &[instance]);
            self.native("Threads.ForbidBlocking", &[], code::Type::Null, &[]);
            self.call(Function::Method(init), &[instance, asset]);
            self.native("Threads.AllowBlocking", &[], code::Type::Null, &[]);
        }
    }

    /// A new instance, unless the class is static.
    pub fn instance_of(&mut self, class: ClassId) -> Value {
        self.f.set_span(self.to.model[class].tree.name.span);
        if self.to.model[class].is(Modifier::Static) {
            self.call(Function::Instance(class), &[])
        } else {
            self.new_instance(class)
        }
    }

    fn start_as_thread(&mut self, main: MethodId, instance: Value) {
        if self.to.model[main].is(Modifier::Thread) {
            self.call(Function::Method(main), &[instance]);
        } else {
            let body = self.to.function(Function::Method(main));
            self.start_thread(body, &[instance]);
        }
    }
}
