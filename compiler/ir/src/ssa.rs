//! Turns a builder's variables into block parameters.
//!
//! This is Cytron's construction, pruned: a variable gets a parameter at the iterated dominance
//! frontier of its writes, wherever it is live. It asks nothing of the graph's shape. Frontiers are
//! never stored, because a ladder of `goto`s makes them quadratic. They are found by walking each
//! variable's live blocks, inner definitions first, after Sreedhar and Gao.

use std::collections::BinaryHeap;

use railyard_bytecode::{Op, Type};
use smallvec::smallvec;

use crate::Module;
use crate::body::{Block, Body, Exit, Inst, Value, ValueId};
use crate::builder::{Draft, Variable};
use crate::dominators::Dominators;
use crate::graph::{Groups, Incoming};
use crate::refusal::{Budget, Refusal};

/// `result` is the type that the function returns.
pub(crate) fn construct(
    mut draft: Draft,
    result: Type,
    module: &mut Module,
) -> Result<(Body, Dominators), Refusal> {
    let numbers = draft.body.arrange(|block| draft.ranks[block.index()]);
    let renumber = |block: &mut Block| numbers[block.index()].map(|new| *block = new).is_some();
    draft.reads.retain_mut(|read| renumber(&mut read.0));
    draft.writes.retain_mut(|write| renumber(&mut write.0));

    let mut budget = Budget::new();
    let predecessors = draft.body.predecessors();
    let dominators = Dominators::of(&draft.body, &predecessors, &mut budget)?;
    pass_records(&mut draft.body, &predecessors);
    let joins = place_parameters(&draft, &predecessors, &dominators, &mut budget)?;

    let mut zeros = Zeros { module, cell: None };
    let mut body = rename(draft, &joins, &dominators, &mut zeros);
    for block in body.block_ids() {
        if body[block].end.exit == Exit::Open {
            body[block].end.operand = zeros.of(result, &mut body);
            body[block].end.exit = Exit::Return;
        }
    }
    if let Some(result) = zeros.cell {
        let inst = Inst { op: Op::NewCell, result, args: smallvec![Value::NULL], span: None };
        body[Block::ENTRY].insts.insert(0, inst);
    }
    Ok((body, dominators))
}

/// So far only a handler has a parameter, the entry apart.
fn pass_records(body: &mut Body, predecessors: &Groups<Incoming>) {
    for handler in body.block_ids() {
        if !body[handler].params.is_empty() {
            for &Incoming { from, edge } in &predecessors[handler.index()] {
                let end = &mut body[from].end;
                let record = if end.exit == Exit::Try { Value::RECORD } else { Value::NULL };
                end.edges[edge].args.push(record);
            }
        }
    }
}

/// The variables that need a parameter at each block.
fn place_parameters(
    draft: &Draft,
    predecessors: &Groups<Incoming>,
    dominators: &Dominators,
    budget: &mut Budget,
) -> Result<Groups<Variable>, Refusal> {
    /// The last variable of which each thing was true, so that nothing needs clearing.
    #[derive(Clone, Copy, Default)]
    struct Marks {
        written: Option<Variable>,
        live_in: Option<Variable>,
        reached: Option<Variable>,
    }

    let (blocks, variables) = (draft.body.blocks.len(), draft.variables.len());
    let mut joins = Vec::new();
    let reads = Groups::new(variables, draft.reads.iter().map(|read| (read.1.0, read.0)));
    let writes = Groups::new(variables, draft.writes.iter().map(|write| (write.1.0, write.0)));
    let mut marks = vec![Marks::default(); blocks];
    let (mut pending, mut definitions) = (Vec::<Block>::new(), BinaryHeap::new());

    for variable in (0..variables as u32).map(Variable) {
        let (reads, writes) = (&reads[variable.index()], &writes[variable.index()]);
        let reaches_all =
            |write| reads.iter().all(|&read| dominators.strictly_dominates(write, read));
        if matches!(*writes, [write] if reaches_all(write)) || writes.is_empty() {
            continue;
        }
        let mark = Some(variable);
        writes.iter().for_each(|block| marks[block.index()].written = mark);

        pending.extend(reads);
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut marks[block.index()].live_in, mark) != mark {
                let sources = predecessors[block.index()].iter().map(|edge| edge.from);
                budget.spend_steps(sources.len())?;
                pending.extend(sources.filter(|from| marks[from.index()].written != mark));
            }
        }

        // A block comes after its dominators, so the latest definition is an innermost one.
        definitions.extend(writes.chunk_by(Block::eq).map(|run| run[0]));
        while let Some(definition) = definitions.pop() {
            pending.push(definition);
            while let Some(block) = pending.pop() {
                for next in draft.body[block].end.edges.iter().map(|edge| edge.target) {
                    budget.spend_steps(1)?;
                    let marks = &mut marks[next.index()];
                    if marks.live_in != mark {
                        continue;
                    }
                    let is_new = marks.written != mark;
                    if !dominators.strictly_dominates(definition, next) {
                        budget.spend_entries(predecessors[next.index()].len())?;
                        joins.push((next.0, variable));
                        (marks.live_in, marks.written) = (None, mark);
                        definitions.extend(is_new.then_some(next));
                    } else if is_new && std::mem::replace(&mut marks.reached, mark) != mark {
                        pending.push(next);
                    }
                }
            }
        }
    }
    Ok(Groups::new(blocks, joins.iter().copied()))
}

/// Walks the dominator tree, knowing what each variable holds.
fn rename(
    draft: Draft,
    joins: &Groups<Variable>,
    dominators: &Dominators,
    zeros: &mut Zeros,
) -> Body {
    let Draft { mut body, variables, reads, writes, .. } = draft;
    let blocks = body.blocks.len();
    let reads = Groups::new(blocks, reads.iter().map(|read| (read.0.0, (read.1, read.2))));
    let writes = Groups::new(blocks, writes.iter().map(|write| (write.0.0, (write.1, write.2))));

    let mut replacements = vec![None; body.values.len()];
    let mut held: Vec<Option<Value>> = vec![None; variables.len()];
    let mut undo: Vec<(Block, Variable, Option<Value>)> = Vec::new();
    let mut value_of = |variable: Variable, held: &[Option<Value>], body: &mut Body| {
        held[variable.index()].unwrap_or_else(|| zeros.of(variables[variable.index()].0, body))
    };
    for block in dominators.preorder() {
        while let Some((_, variable, old)) = undo.pop_if(|at| !dominators.dominates(at.0, block)) {
            held[variable.index()] = old;
        }
        for &variable in &joins[block.index()] {
            let (ty, name) = variables[variable.index()];
            let param = body.add_value(ty);
            body.values[param.index()].name = name;
            body[block].params.push(param);
            undo.push((block, variable, held[variable.index()].replace(param.into())));
        }
        for &(variable, stand_in) in &reads[block.index()] {
            replacements[stand_in.index()] = Some(value_of(variable, &held, &mut body));
        }
        for &(variable, value) in &writes[block.index()] {
            let old = held[variable.index()].replace(value.replaced(&replacements));
            undo.push((block, variable, old));
        }
        for edge in 0..body[block].end.edges.len() {
            for &variable in &joins[body[block].end.edges[edge].target.index()] {
                let value = value_of(variable, &held, &mut body);
                body[block].end.edges[edge].args.push(value);
            }
        }
    }
    body.substitute(&replacements);
    body
}

/// What unset variables read as.
struct Zeros<'a> {
    module: &'a mut Module,
    /// Made on entry, if any variable needs it.
    cell: Option<ValueId>,
}

impl Zeros<'_> {
    fn of(&mut self, ty: Type, body: &mut Body) -> Value {
        match ty.zero() {
            Some(zero) => zero.into(),
            None if ty == Type::Text => self.module.text(""),
            None => (*self.cell.get_or_insert_with(|| body.add_value(Type::Cell))).into(),
        }
    }
}
