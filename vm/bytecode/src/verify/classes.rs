//! The rules for declared classes and for templates.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::limits::{MAX_ANCESTORS, MAX_CLASS_LAYOUT, MAX_FIELDS};
use super::{Check, check_signature, check_string, check_types, plain_function, require};
use crate::{Class, ClassId, Declarations, FuncId, MemberKind, Program, Signature, Template, Type};

/// The classes accepted so far.
#[derive(Default)]
pub(super) struct Hierarchy {
    classes: usize,
    layout_size: usize,
}

impl Hierarchy {
    pub fn add(&mut self, program: &Program, class: &Class) -> Check {
        check_string(program, class.name)?;
        for field in &class.fields {
            check_string(program, field.name)?;
            check_types(program, &[field.ty])?;
            require!(field.ty.zero().is_some(), "a field is of type {}, with no zero", field.ty);
        }
        let earlier = class.parents.iter().all(|parent| parent.index() < self.classes);
        require!(earlier, "a parent does not come before it");

        let mut ancestors = HashSet::new();
        let mut fields = 0;
        let mut pending = vec![class];
        while let Some(next) = pending.pop() {
            fields += next.fields.len();
            self.layout_size += 1 + next.fields.len() + next.methods.len() + next.overrides.len();
            for &parent in &next.parents {
                require!(ancestors.insert(parent), "it inherits class {} twice", parent.0);
                pending.push(&program.classes[parent.index()]);
            }
        }
        require!(ancestors.len() <= MAX_ANCESTORS, "it has more than {MAX_ANCESTORS} ancestors");
        require!(fields <= MAX_FIELDS, "it has more than {MAX_FIELDS} fields");
        require!(
            self.layout_size <= MAX_CLASS_LAYOUT,
            "the classes have more than {MAX_CLASS_LAYOUT} members, counting inherited ones"
        );
        self.classes += 1;
        Ok(())
    }
}

pub(super) fn check_methods(program: &Program, index: u32, class: &Class) -> Check {
    let id = ClassId(index);
    for method in &class.methods {
        check_string(program, method.name)?;
        check_signature(program, &method.signature)?;
        let receiver = method.signature.params.first();
        require!(receiver == Some(&Type::Object(id)), "a method's receiver is not of its class");
        check_body(program, id, &method.signature, method.body)?;
    }
    for replacement in &class.overrides {
        require!(program.descends(id, replacement.class), "it overrides no ancestor's method");
        let methods = &program.classes[replacement.class.index()].methods;
        let method = methods.get(replacement.method as usize);
        let method = method.ok_or("it overrides a method that does not exist")?;
        check_body(program, id, &method.signature, replacement.body)?;
    }
    Ok(())
}

/// `wanted` has been checked, so it has a receiver.
fn check_body(program: &Program, class: ClassId, wanted: &Signature, body: FuncId) -> Check {
    let actual = plain_function(program, body)?;
    let matches = actual.params.split_first().is_some_and(|(&receiver, rest)| {
        program.is_subtype(Type::Object(class), receiver) && *rest == wanted.params[1..]
    });
    require!(
        matches && actual.result == wanted.result && !wanted.variadic,
        "function {} does not have its method's signature",
        body.0
    );
    Ok(())
}

pub(super) fn check_template(program: &Program, template: &Template) -> Check {
    const AT_LEAST_A_RECEIVER: RangeInclusive<usize> = 1..=usize::MAX;
    let takes = |function: Option<FuncId>, count: RangeInclusive<usize>| -> Check {
        let Some(id) = function else { return Ok(()) };
        let params = &plain_function(program, id)?.params;
        require!(count.contains(&params.len()), "function {} takes the wrong count", id.0);
        require!(params.iter().all(|&ty| ty == Type::Any), "function {} takes a fixed type", id.0);
        Ok(())
    };
    check_string(program, template.name)?;
    require!(template.expected_fields as usize <= MAX_FIELDS, "it expects too many fields");
    takes(template.init, AT_LEAST_A_RECEIVER)?;
    takes(template.initializer, 1..=1)?;
    for member in &template.members {
        check_string(program, member.name)?;
        match member.kind {
            MemberKind::Field { .. } => {}
            MemberKind::Method(body) => takes(Some(body), AT_LEAST_A_RECEIVER)?,
            MemberKind::Property { get, set } | MemberKind::StaticProperty { get, set } => {
                takes(Some(get), 1..=1)?;
                takes(set, 2..=2)?;
            }
            MemberKind::Static(id) => {
                require!(program.global(id).is_some(), "there is no global {}", id.0);
            }
        }
    }
    Ok(())
}
