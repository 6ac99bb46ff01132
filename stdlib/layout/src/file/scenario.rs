//! The scenario file.

use std::path::Path;

use railyard_namespace::{ObjectType, Owner, Type};
use railyard_source::Session;

use super::reader::{Fields, Value, read_file};
use crate::words::alternatives;
use crate::*;

const TIMES: std::ops::RangeInclusive<Millis> = 0..=i64::MAX as Millis;

impl Scenario {
    /// Gives nothing if the file has problems, which are reported to the session.
    pub fn load(session: &mut Session, path: &Path, layout: &Layout) -> Option<Self> {
        read_file(session, path, "the scenario", |file, session| {
            let tables = file.get("step").map(|value| value.tables()).unwrap_or_default();
            let mut steps: Vec<_> =
                tables.iter().filter_map(|fields| step(fields, layout, session)).collect();
            steps.sort_by_key(|step| step.at);
            let answers = file.list("answers").iter().filter_map(answer).collect();
            Self { path: path.to_owned(), end: file.number("end", TIMES), answers, steps }
        })
    }
}

fn answer(value: &Value) -> Option<Answer> {
    if !value.is_table() {
        return Some(Answer { text: value.text()?.to_owned(), after: 0 });
    }
    let fields = value.table("this answer")?;
    let text = fields.need("text").and_then(|text| text.text());
    let after = fields.number("after", TIMES).unwrap_or(0);
    fields.finish();
    Some(Answer { text: text?.to_owned(), after })
}

fn step(fields: &Fields, layout: &Layout, session: &Session) -> Option<Step> {
    let at = fields.need("at").and_then(|value| value.number(TIMES));
    let types = ObjectType::all().filter(|ty| settable(ty.domain()).next().is_some());
    let subject = the_one(fields, "name one object", types.map(ObjectType::name).chain(["run"]))?;
    let action = action(fields, &subject, layout);
    fields.finish();
    Some(Step { at: at?, action: action?, place: session.sources.line_column(subject.span()) })
}

/// The value of whichever of `keys` the step has, if it has exactly one.
fn the_one<'f>(
    fields: &Fields<'f>,
    duty: &str,
    keys: impl Iterator<Item = &'static str>,
) -> Option<Value<'f>> {
    let keys: Vec<_> = keys.collect();
    let mut given: Vec<_> = keys.iter().filter_map(|key| fields.get(key)).collect();
    if given.len() != 1 {
        let found: Vec<_> = fields.all().map(|value| format!("'{}'", value.key)).collect();
        let (keys, found) = (alternatives(keys), found.join(", "));
        fields
            .refuse(format_args!("must {duty}, with one of the keys {keys}; its keys are {found}"));
        return None;
    }
    given.pop()
}

/// What a script can write, and also whether something lies on a feedback.
fn settable(domain: Domain) -> impl Iterator<Item = Property> {
    let has_functions = matches!(domain, Domain::Train | Domain::Locomotive);
    Property::of(Owner::Object(domain))
        .filter(|&property| property.info().writable || property == Property::FeedbackOccupied)
        .chain(has_functions.then_some(Property::FunctionActive))
}

fn action(fields: &Fields, subject: &Value, layout: &Layout) -> Option<Action> {
    let Some(ty) = ObjectType::named(subject.key) else {
        return Some(Action::Script(ScriptStep::Run { script: subject.text()?.to_owned() }));
    };
    let value =
        the_one(fields, "set one writable property", settable(ty.domain()).map(Property::name))?;
    let property = settable(ty.domain()).find(|property| property.name() == value.key)?;
    let function =
        (property == Property::FunctionActive).then(|| fields.need("function")?.integer());
    if property == Property::ScriptEnabled {
        let script = subject.text()?.to_owned();
        return Some(Action::Script(ScriptStep::Enable { script, enabled: value.boolean()? }));
    }
    let object = subject.object(ty.domain(), subject.text()?, layout)?;
    if !layout.is_a(object, ty) {
        return subject.refuse(format_args!(
            "names '{}', which is not a {}",
            layout.name(object),
            ty.noun()
        ));
    }
    let write = match (property, property.info().ty) {
        (Property::FeedbackOccupied, _) => {
            Ok(Write::FeedbackOccupied(object.id()?, value.boolean()?))
        }
        (Property::FunctionActive, _) => {
            Ok(Write::Function(layout.locomotive(object)?, function??, value.boolean()?))
        }
        (_, Type::Boolean) => layout.write_of(object, property, Reading::Boolean(value.boolean()?)),
        (_, Type::Int) => layout.write_of(object, property, Reading::Int(value.integer()?)),
        (_, Type::Enum) => layout.write_of(object, property, Reading::Symbol(value.word()?)),
        _ => layout.write_of(object, property, (&value.scalar()?).into()),
    };
    match write.and_then(|write| write.checked(layout)) {
        Ok(write) => Some(Action::Write(write)),
        Err(refusal) => value.refuse(format_args!("cannot be set: {refusal}")),
    }
}
