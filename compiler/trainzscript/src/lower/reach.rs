//! Finds the classes that a run can instantiate and the methods that it can call. Only those are
//! emitted, and a call that can reach one body alone needs no dispatch.

use ahash::{AHashMap, AHashSet, RandomState};
use indexmap::IndexSet;

use super::intrinsics::Intrinsic;
use crate::check::Model;
use crate::tree::Modifier;
use crate::typed::{Body, ClassId, MethodId, Type, Use};

#[derive(Default)]
pub(super) struct Reach {
    pub classes: IndexSet<ClassId, RandomState>,
    /// The calls, by static class and method, that can reach more than that method.
    pub polymorphic: IndexSet<(ClassId, MethodId), RandomState>,
    /// The bodies that such calls can reach.
    pub dispatched: AHashSet<MethodId>,
    pub intrinsics: IndexSet<Intrinsic, RandomState>,
    /// The major string of each message that may be broadcast, or nothing for one that is not known.
    pub broadcasts: IndexSet<Option<String>, RandomState>,
    /// For each class, those of `classes` that are it or descend from it.
    instances: AHashMap<ClassId, Vec<ClassId>>,
    calls: AHashMap<ClassId, Vec<MethodId>>,
    seen: AHashSet<Use>,
    pending: Vec<Use>,
}

impl Reach {
    /// Takes in `start` and all that follows from it.
    pub fn extend(&mut self, model: &mut Model, start: impl IntoIterator<Item = Use>) {
        self.pending.extend(start);
        while let Some(next) = self.pending.pop() {
            if !self.seen.insert(next) {
                continue;
            }
            match next {
                Use::New(class) => self.instantiate(model, class),
                Use::Direct(method) => self.enter(model, method),
                Use::Static(class, method) => {
                    self.pending.push(Use::Direct(method));
                    self.pending
                        .extend(needs_instance(model, class, method).then_some(Use::New(class)));
                }
                Use::Virtual(class, method) => {
                    self.pending.push(Use::Direct(method));
                    self.calls.entry(class).or_default().push(method);
                    for actual in self.instances_of(class).to_vec() {
                        self.dispatch(model, (class, method), actual);
                    }
                }
            }
        }
    }

    pub fn instances_of(&self, class: ClassId) -> &[ClassId] {
        self.instances.get(&class).map_or(&[], Vec::as_slice)
    }

    fn instantiate(&mut self, model: &mut Model, class: ClassId) {
        self.classes.insert(class);
        for &ancestor in model.complete(class) {
            self.take_in(&model.initializer(ancestor));
            self.instances.entry(ancestor).or_default().push(class);
            for method in self.calls.get(&ancestor).cloned().unwrap_or_default() {
                self.dispatch(model, (ancestor, method), class);
            }
        }
        if self.intrinsics.contains(&Intrinsic::FindHandler) {
            self.pending.extend(handlers(model, class).into_iter().map(Use::Direct));
        }
    }

    fn take_in(&mut self, body: &Body) {
        self.pending.extend(body.uses);
        self.broadcasts.extend(body.broadcasts.iter().map(|major| major.map(str::to_owned)));
    }

    fn dispatch(&mut self, model: &mut Model, call: (ClassId, MethodId), actual: ClassId) {
        let target = model.dispatch(actual, call.1);
        if target != call.1 {
            self.polymorphic.insert(call);
            self.dispatched.extend([call.1, target]);
            self.pending.push(Use::Direct(target));
        }
    }

    fn enter(&mut self, model: &mut Model, method: MethodId) {
        model.body(method).iter().for_each(|body| self.take_in(body));
        if model[method].is(Modifier::Thread) {
            self.pending.push(Use::Direct(library_method(model, "$Threads", "IdOf")));
        }
        if model[method].tree.modifiers.has(Modifier::Recorded) {
            self.pending.push(Use::Direct(library_method(model, "$Trace", "Describe")));
        }
        let Some(intrinsic) = Intrinsic::of(model, method) else { return };
        self.intrinsics.insert(intrinsic);
        if intrinsic == Intrinsic::FindHandler {
            for class in self.classes.clone() {
                self.pending.extend(handlers(model, class).into_iter().map(Use::Direct));
            }
        }
        let made = intrinsic.instantiates(model);
        self.pending.extend(made.into_iter().map(|(_, class)| Use::New(class)));
    }
}

/// Whether anything could tell if a call on a static class were made without its instance.
pub(super) fn needs_instance(model: &mut Model, class: ClassId, method: MethodId) -> bool {
    model[method].is(Modifier::Thread)
        || model[method].tree.modifiers.has(Modifier::Recorded)
        || model.body(method).is_some_and(|body| body.uses_me)
        || initializes_with_effects(model, class)
}

pub(super) fn initializes_with_effects(model: &mut Model, class: ClassId) -> bool {
    model.lineage(class).iter().any(|&ancestor| model.initializer(ancestor).has_effects)
}

/// The methods that `AddHandler` can name on an instance of exactly `class`.
pub(super) fn handlers(model: &mut Model, class: ClassId) -> Vec<MethodId> {
    let params = [Type::instance(model.core_class("Message"))];
    let lineage = model.complete(class);
    let all = lineage.iter().flat_map(|&ancestor| &model[ancestor].methods).copied();
    let mut names = AHashSet::new();
    all.filter(|&id| model[id].params == params && model[id].result == Type::VOID)
        .filter(|&id| names.insert(model[id].name()))
        .collect()
}

/// A method of the library that has no overloads.
pub(super) fn library_method(model: &mut Model, class: &str, name: &str) -> MethodId {
    let class = model.core_class(class);
    model.methods_named(class, name)[0]
}
