//! A host's state, as an object with methods and properties.

use std::cell::RefCell;
use std::rc::Rc;

use super::module::{Callback, Member};
use super::{Method, Reply};
use crate::FromScript;

/// One object of the host's. Its state is shared, so the host can use it between calls.
pub struct Object<State> {
    state: Rc<RefCell<State>>,
    pub(super) members: Vec<(String, Member)>,
}

impl<State: 'static> Object<State> {
    pub fn new(state: Rc<RefCell<State>>) -> Self {
        Self { state, members: Vec::new() }
    }

    #[must_use]
    pub fn method<Params>(self, name: &str, method: impl Method<State, Params>) -> Self {
        let method = self.bind(method);
        self.with(name, Member::Method(method))
    }

    /// A property that scripts can only read.
    #[must_use]
    pub fn getter<R: Reply>(self, name: &str, get: impl Fn(&State) -> R + 'static) -> Self {
        let get = self.bind(move |state: &mut State| get(state));
        self.with(name, Member::Property { get, set: None })
    }

    #[must_use]
    pub fn property<T: FromScript, R: Reply, Done: Reply>(
        self,
        name: &str,
        get: impl Fn(&State) -> R + 'static,
        set: impl Fn(&mut State, T) -> Done + 'static,
    ) -> Self {
        let (get, set) =
            (self.bind(move |state: &mut State| get(state)), self.bind::<(T,), _>(set));
        self.with(name, Member::Property { get, set: Some(set) })
    }

    fn with(mut self, name: &str, member: Member) -> Self {
        self.members.push((name.to_owned(), member));
        self
    }

    fn bind<Params, M: Method<State, Params>>(&self, method: M) -> Callback {
        let state = self.state.clone();
        Callback::new(M::ARITY, move |ctx, args| match state.try_borrow_mut() {
            Ok(mut state) => method.call(&mut state, ctx, args),
            Err(_) => Err(ctx.error("the host is using this object itself")),
        })
    }
}
