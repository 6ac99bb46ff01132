//! The rules of statements.

use railyard_namespace::{Domain, Event, Keyword, ObjectType, Property, Type};
use railyard_source::{Diagnostic, Span};

use super::expression::describe;
use super::{Checker, Context};
use crate::bundle::folder_of;
use crate::tree::{
    Block, Booking, Call, Callee, Else, Expr, ExprKind, Name, Rhs, Script, Stmt, StmtKind, Trigger,
    Typed,
};

impl<'a, 'c> Checker<'a, 'c, '_> {
    /// Whether every way through the statements reaches a RETURN.
    pub(super) fn statements(&mut self, block: Block<'a>, top_level: bool) -> bool {
        let mut returns = false;
        for stmt in block {
            if !top_level && stmt.is_arming() {
                self.error(stmt.span, "TRIGGER and LISTEN stand only at the top level of a script");
            }
            returns |= self.statement(stmt);
        }
        let mut run = block.iter().filter(|stmt| !stmt.is_arming());
        if let Some(last) =
            run.find(|stmt| matches!(stmt.kind, StmtKind::Return(_) | StmtKind::RunThis))
            && let Some(never) = run.next()
        {
            let problem = Diagnostic::warning(never.span, "this statement is never reached");
            self.report(problem.label(last.span, "the execution ends here"));
        }
        returns
    }

    fn block(&mut self, block: Block<'a>) -> bool {
        self.scoped(|checker| checker.statements(block, false))
    }

    fn otherwise(&mut self, otherwise: &Option<Else<'a>>) -> bool {
        otherwise.as_ref().is_some_and(|otherwise| self.block(otherwise.body))
    }

    fn statement(&mut self, stmt: &Stmt<'a>) -> bool {
        match &stmt.kind {
            StmtKind::Trigger(triggers) => {
                triggers.iter().for_each(|trigger| self.trigger(trigger))
            }
            StmtKind::Listen(condition) => {
                self.within(Context::Arming, |checker| checker.condition(condition))
            }
            StmtKind::Declare(declared, value) => {
                self.store(&declared.name, declared.ty.ty, value);
                self.declare(&declared.name, declared.ty.ty);
            }
            StmtKind::Assign(name, value) => {
                let ty = self.variable(name).map(|variable| variable.ty);
                if ty.is_none() {
                    self.unknown_variable(name, std::iter::empty());
                }
                self.store(name, ty.flatten(), value);
            }
            StmtKind::Set { target, value } => self.set(target, value),
            StmtKind::Log(value) => drop(self.expression(value)),
            StmtKind::Wait(time) => self.expect(time, Type::Int, "the time to wait"),
            StmtKind::Play(sound) => self.expect(sound, object(Domain::Sound), "what is played"),
            StmtKind::Return(value) => {
                self.result(stmt.span, value);
                return true;
            }
            StmtKind::Prompt { question, target } => self.prompt(question, *target),
            StmtKind::If { condition, then, otherwise } => {
                self.condition(condition);
                return self.block(then) & self.otherwise(otherwise);
            }
            StmtKind::When { condition, until, then, otherwise } => {
                for condition in [condition].into_iter().chain(until) {
                    self.within(Context::Waiting, |checker| checker.condition(condition));
                }
                if let (None, Some(otherwise)) = (until, otherwise) {
                    let message = format!(
                        "this branch never runs, because there is no {}",
                        self.spell(Keyword::Until)
                    );
                    self.report(Diagnostic::warning(otherwise.keyword, message));
                }
                return self.block(then) & (self.otherwise(otherwise) | until.is_none());
            }
            StmtKind::While { condition, body } => {
                self.condition(condition);
                self.block(body);
            }
            StmtKind::ForEach { item, domain, body } => self.scoped(|checker| {
                checker.declare(item, domain.ty);
                checker.block(body);
            }),
            StmtKind::DriveVia { train, route, .. } => {
                self.reference(train, Domain::Train);
                self.reference(route, Domain::Route);
            }
            StmtKind::DriveTo { train, block, save_as } => {
                self.reference(train, Domain::Train);
                self.reference(block, Domain::Block);
                if let Some(name) = save_as {
                    let found = self.text_or_expression(name);
                    self.convert(name.span, found, Type::Text, "the route's name");
                    self.found.saved_routes.push(name.literal_text());
                }
            }
            StmtKind::Run(call) | StmtKind::Call(call) => drop(self.call(call)),
            StmtKind::RunThis => {
                if let Some(promised) = self.member.parsed.script.returns {
                    let problem = Diagnostic::error(
                        stmt.span,
                        "RUN THIS would end a script with RETURNS without its result",
                    );
                    self.report(problem.label(promised.span, "the result is promised here"));
                }
            }
            StmtKind::Booking(booking) => self.booking(booking),
            StmtKind::Switch { station, protocol, address, position } => {
                if let Some(station) = station {
                    self.expect(station, object(Domain::CommandStation), "the command station");
                }
                if let Some(protocol) = protocol {
                    self.expect(protocol, Type::Enum, "the protocol");
                }
                self.expect(address, Type::Int, "the address");
                self.expect(position, Type::Enum, "the position");
            }
            StmtKind::Error => {}
        }
        false
    }

    fn trigger(&mut self, trigger: &Trigger<'a>) {
        let found = self.within(Context::Arming, |checker| checker.expression(trigger.object));
        let Typed::Always(Type::Object(ty)) = found else { return };
        let word = trigger.word;
        trigger.event.set(Event::named(ty.domain(), word.text));
        if trigger.event.get().is_none() {
            let names: Vec<_> = Event::of(ty.domain()).map(Event::name).collect();
            let has = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            let problem = Diagnostic::error(
                word.span,
                format!("{} has no event '{}'", describe(found), word.text),
            );
            self.report(problem.help(format!("it has {has}")).suggest(word.text, names));
        }
    }

    fn store(&mut self, name: &Name, wanted: Option<Type>, value: &Rhs<'a>) {
        let role = format_args!("the value of '{}'", name.text);
        let (span, found) = match (value, wanted) {
            (Rhs::Expr(expr), Some(wanted)) => return self.expect(expr, wanted, role),
            (Rhs::Expr(expr), None) => (expr.span, self.expression(expr)),
            (Rhs::Booking(booking), _) => {
                self.booking(booking);
                (booking.span, Typed::Always(Type::Boolean))
            }
            (Rhs::Call(call), _) => {
                let returns = self.call(call).map(|callee| callee.returns);
                if let Some(None) = returns {
                    self.error(
                        call.span,
                        format!(
                            "the script '{}' has no RETURNS, so it gives no value",
                            call.script.text
                        ),
                    );
                }
                match (call.callee.get(), wanted) {
                    // Another language gives an object as its name.
                    (Callee::Foreign(_), Some(Type::Object(_))) => return,
                    (Callee::Foreign(_), _) => (call.span, Typed::Always(Type::Any)),
                    _ => (call.span, returns.flatten().and_then(|name| name.ty).into()),
                }
            }
        };
        if let Some(wanted) = wanted {
            self.convert(span, found, wanted, role);
        }
    }

    fn set(&mut self, target: &Expr<'a>, value: &Expr<'a>) {
        let found = self.expression(target);
        let set = self.spell(Keyword::Set);
        match (&target.kind, target.property()) {
            _ if found == Typed::Unknown => {}
            (_, Some(property)) if property.info().writable => {
                return self.expect(
                    value,
                    property.info().ty,
                    format_args!("'{}'", property.name()),
                );
            }
            (_, Some(property)) => {
                self.error(target.span, format!("the property '{}' is read-only", property.name()))
            }
            (ExprKind::Name(name), _) => {
                let problem = Diagnostic::error(
                    target.span,
                    format!("{set} writes a property, but '{}' is none", name.text),
                );
                self.report(
                    problem.help(format!("a local variable is given a value without {set}")),
                );
            }
            _ => self.error(
                target.span,
                format!("{set} needs a property, as in block[\"name\"].maximumSpeed"),
            ),
        }
        self.expression(value);
    }

    fn result(&mut self, span: Span, value: &Expr<'a>) {
        match self.member.parsed.script.returns.map(|name| name.ty) {
            Some(Some(wanted)) => return self.expect(value, wanted, "the script's result"),
            Some(None) => {}
            None => self.error(span, "RETURN needs RETURNS and a type at the top of the script"),
        }
        self.expression(value);
    }

    fn prompt(&mut self, question: &Expr<'a>, target: Option<&Expr<'a>>) {
        self.expect(question, Type::Text, "the question");
        let Some(target) = target else { return };
        let fits = match self.expression(target) {
            Typed::Unknown => true,
            Typed::Always(Type::Int | Type::Text | Type::Boolean) => {
                matches!(target.kind, ExprKind::Name(_))
            }
            _ => target.property() == Some(Property::VariableValue),
        };
        if !fits {
            let message = "an answer goes into an INT, STRING or BOOLEAN variable, or a project variable's 'value'";
            self.error(target.span, message);
        }
    }

    /// Gives the script that is named, if it could be read.
    fn call(&mut self, call: &Call<'a>) -> Option<&'c Script<'a>> {
        let name = call.script.text;
        let index = self.bundle.index_of(name);
        call.callee.set(index.map_or_else(|| self.foreign(call), Callee::Script));
        let callee = index.map(|index| &self.bundle.members[index].parsed);
        let params = callee.map_or(&[][..], |callee| callee.script.params);
        for (index, argument) in call.arguments.iter().enumerate() {
            match params.get(index).and_then(|param| Some((param.name.text, param.ty.ty?))) {
                Some((param, ty)) => {
                    self.expect(argument, ty, format_args!("the parameter '{param}' of '{name}'"))
                }
                None => drop(self.expression(argument)),
            }
        }
        match callee {
            None if matches!(call.callee.get(), Callee::Unknown) => self.missing_script(call),
            Some(callee) if params.len() != call.arguments.len() && callee.errors.is_empty() => {
                let plural = if params.len() == 1 { "" } else { "s" };
                let message = format!(
                    "the script '{name}' takes {} argument{plural}, but is given {}",
                    params.len(),
                    call.arguments.len()
                );
                let problem = Diagnostic::error(call.span, message);
                self.report(match params.first() {
                    Some(first) => problem.label(first.ty.span, "its parameters start here"),
                    None => problem,
                });
            }
            _ => {}
        }
        callee.map(|callee| &callee.script)
    }

    /// `"file.member"` may name something in a sibling of another language.
    fn foreign(&mut self, call: &Call) -> Callee<'a> {
        let (file, member) = call.script.text.split_once('.').unwrap_or((call.script.text, ""));
        if file.is_empty() || file.contains(['/', '\\', ':']) {
            return Callee::Unknown;
        }
        let path = folder_of(self.session, self.member.source).join(file);
        let export = self.session.use_foreign(&path, member, call.script.span);
        export
            .map_or(Callee::Unknown, |export| Callee::Foreign(self.bundle.arena.alloc_str(&export)))
    }

    fn missing_script(&mut self, call: &Call) {
        let (name, siblings) = (call.script.text, &self.bundle.siblings);
        // A sibling that could not be read has been reported.
        if siblings.contains_key(name) {
            return;
        }
        let problem = Diagnostic::error(call.script.span, format!("no script is named '{name}'"));
        self.report(match name.strip_suffix(".rail") {
            Some(bare) => problem.help(format!("leave out the extension: '{bare}'")),
            None if self.may_suggest() => problem
                .help(format!("it would be the file '{name}.rail' in the same folder"))
                .suggest(name, siblings.keys().copied()),
            None => problem,
        });
    }

    fn booking(&mut self, booking: &Booking<'a>) {
        for target in booking.targets {
            match self.expression(target) {
                Typed::Unknown => {}
                Typed::Always(Type::Object(ty)) | Typed::Maybe(Type::Object(ty))
                    if matches!(ty.domain(), Domain::Block | Domain::Accessory | Domain::Route) => {
                }
                found => self.error(
                    target.span,
                    format!(
                        "only a BLOCK, an ACCESSORY or a ROUTE can be reserved, but this is {}",
                        describe(found)
                    ),
                ),
            }
        }
        self.reference(booking.train, Domain::Train);
    }
}

fn object(domain: Domain) -> Type {
    Type::Object(ObjectType::Of(domain))
}
