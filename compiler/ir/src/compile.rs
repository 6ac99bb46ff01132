//! The whole way from a module to a program.

use railyard_bytecode::{FuncId, Function, Names, Position, Program, SourceFile};
use railyard_source::{Diagnostic, Sources, Span};

use crate::body::Body;
use crate::dominators::Dominators;
use crate::passes::{KnownGlobals, optimise};
use crate::print::Printer;
use crate::refusal::{Budget, Refusal};
use crate::validate::validate;
use crate::{Module, emit, ssa};

/// Whether to optimise. A program does the same either way, so tests compare the two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Passes {
    #[default]
    On,
    Off,
}

/// The program's sources are `sources`, in order, under the paths that they were read by.
/// Fails if a function is past a limit, or if the front end made bad IR.
pub fn compile(
    mut module: Module,
    sources: &Sources,
    passes: Passes,
) -> Result<Program, Diagnostic> {
    let mut functions = Vec::with_capacity(module.declarations.len());
    for_each_body(&mut module, passes, |body, mut function| {
        let spans = emit::emit(&body, &mut function)?;
        function.positions = positions(&spans, sources);
        functions.push(function);
        Ok(())
    })?;
    Ok(assemble(module, functions, sources))
}

/// The IR that [`compile`] would emit, as text.
pub fn print(mut module: Module, sources: &Sources, passes: Passes) -> Result<String, Diagnostic> {
    let (mut bodies, mut headers) = (Vec::new(), Vec::new());
    for_each_body(&mut module, passes, |body, header| {
        bodies.push(body);
        headers.push(header);
        Ok(())
    })?;
    let program = assemble(module, headers, sources);
    let names = Names(&program);
    let functions = (bodies.iter().zip(&program.functions))
        .map(|(body, header)| format!("\n{}\n{}", names.heading(header), Printer { body, names }));
    Ok((names.tables() + &functions.collect::<String>()).trim_start().to_owned())
}

/// Hands on each function's finished body, with a header for it.
fn for_each_body(
    module: &mut Module,
    passes: Passes,
    mut finish: impl FnMut(Body, Function) -> Result<(), Refusal>,
) -> Result<(), Diagnostic> {
    let ids = (0..module.declarations.len() as u32).map(FuncId);
    let bodies = ids.clone().map(|id| {
        let start = module.drafts[id.index()].as_ref().and_then(|draft| first_span(&draft.body));
        valid_body(module, id).map_err(|refusal| explain(refusal, module, id, start))
    });
    let bodies: Vec<Body> = bodies.collect::<Result<_, _>>()?;
    let globals = (passes == Passes::On).then(|| KnownGlobals::find(module, &bodies));

    for (id, mut body) in ids.zip(bodies) {
        let start = first_span(&body);
        let explain = |refusal| explain(refusal, module, id, start);
        if let Some(globals) = &globals {
            optimise(&mut body, module, globals);
            if cfg!(debug_assertions) {
                revalidate(body.clone(), module, id).map_err(explain)?;
            }
        }
        finish(body, header(module, id)).map_err(explain)?;
    }
    Ok(())
}

fn valid_body(module: &mut Module, id: FuncId) -> Result<Body, Refusal> {
    let draft = module.drafts[id.index()].take();
    let draft = draft.ok_or_else(|| Refusal::Invalid(None, "it was never defined".to_owned()))?;
    let result = module.declaration(id).signature.result;
    let (mut body, dominators) = ssa::construct(draft, result, module)?;
    validate(&mut body, &dominators, module, id)?;
    Ok(body)
}

fn revalidate(mut body: Body, module: &Module, id: FuncId) -> Result<(), Refusal> {
    let dominators = Dominators::of(&body, &body.predecessors(), &mut Budget::new())?;
    validate(&mut body, &dominators, module, id)
}

fn first_span(body: &Body) -> Option<Span> {
    (body.blocks.iter())
        .find_map(|block| block.insts.iter().find_map(|inst| inst.span).or(block.end.span))
}

fn explain(refusal: Refusal, module: &Module, id: FuncId, start: Option<Span>) -> Diagnostic {
    let name = module.string_at(module.declaration(id).name);
    match refusal {
        Refusal::TooLarge(span, why) => {
            Diagnostic::error(span.or(start), format!("the function '{name}' is too large: {why}"))
                .help("split it into smaller parts")
        }
        Refusal::Invalid(span, why) => Diagnostic::error(
            span.or(start),
            format!("internal error in compiling '{name}': {why}"),
        )
        .help("this is a bug in Railyard, not in the script"),
    }
}

fn header(module: &Module, id: FuncId) -> Function {
    let declared = module.declaration(id);
    Function {
        kind: declared.kind,
        is_library: declared.is_library,
        required: declared.required,
        captures: declared.captures.clone(),
        ..Function::new(declared.name, declared.signature.clone())
    }
}

/// An instruction with no span is placed with the one before it, or else the first that has one.
fn positions(spans: &[Option<Span>], sources: &Sources) -> Vec<Position> {
    let locate = |span: Span| {
        let place = sources.line_column(span);
        (span, Position { source: span.source.0, line: place.line, column: place.column })
    };
    let Some(mut last) = spans.iter().find_map(|&span| span).map(locate) else { return Vec::new() };
    let position = |span: &Option<Span>| {
        last = span.filter(|&span| span != last.0).map_or(last, locate);
        last.1
    };
    spans.iter().map(position).collect()
}

fn assemble(module: Module, functions: Vec<Function>, sources: &Sources) -> Program {
    let paths = sources.iter().map(|(_, source)| source.path.to_string_lossy().into_owned());
    let mut files: Vec<_> = paths.map(|path| SourceFile { path, fault_labels: vec![] }).collect();
    for (source, labels) in module.fault_labels {
        files[source.0 as usize].fault_labels = labels;
    }
    Program {
        libraries: module.libraries,
        sources: files,
        strings: module.strings.into_iter().collect(),
        blobs: module.blobs.into_iter().collect(),
        globals: module.globals,
        classes: module.classes,
        templates: module.templates,
        imports: module.imports.into_iter().collect(),
        functions,
        exports: module.exports,
        resources: module.resources,
    }
}
