//! Random graphs of any shape, run as they were drawn and again as bytecode.
//!
//! Comparing the passes with no passes cannot show a fault in what both go through: SSA
//! construction, registers, moves, handlers and generators. This can.

use fastrand::Rng;
use railyard_bytecode::generator::{DONE, FIRST_CAPTURE};
use railyard_bytecode::{Constant, Function, Operand};

use super::*;

const VARIABLES: usize = 5;
/// A graph may never end, so only so many yields are compared.
const MOST_YIELDS: usize = 60;

struct Node {
    handler: Option<usize>,
    steps: Vec<Step>,
    /// Chooses an exit. With none, it is returned.
    tested: usize,
    exits: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Step {
    Set(usize, i32),
    Copy(usize, usize),
    /// `a = (b op c) op d`, so that a value is made between two faults.
    Compute(Arith, [usize; 4]),
    Yield(usize),
}

#[test]
fn bytecode_does_what_its_graph_does() {
    for seed in 0..1_500 {
        let graph = draw(&mut Rng::with_seed(seed));
        let expected = walk(&graph);
        for passes in [Passes::Off, Passes::On] {
            let program = compile(lower(&graph), &Sources::default(), passes).unwrap();
            assert_eq!(run(&verify(program).unwrap().functions[0]), expected, "seed {seed}");
        }
    }
}

/// A node that can be reached backwards starts with a yield, so that every loop has one.
fn draw(rng: &mut Rng) -> Vec<Node> {
    let count = rng.usize(2..14);
    let mut node = |_| {
        let step = |rng: &mut Rng| {
            let [a, b, c, d] = [(); 4].map(|()| rng.usize(..VARIABLES));
            match rng.u8(..8) {
                0 | 1 => Step::Set(a, rng.i32(0..9)),
                2 | 3 => Step::Copy(a, b),
                4 => Step::Yield(a),
                5 => Step::Compute(Arith::Div, [a, b, c, d]),
                _ => Step::Compute(Arith::Sub, [a, b, c, d]),
            }
        };
        Node {
            handler: (rng.u8(..4) > 0).then(|| rng.usize(..count)),
            steps: (0..rng.usize(..5)).map(|_| step(rng)).collect(),
            tested: rng.usize(..VARIABLES),
            exits: (0..[0, 1, 1, 2, 2, 2, 2, 3][rng.usize(..8)])
                .map(|_| rng.usize(..count))
                .collect(),
        }
    };
    let mut graph: Vec<Node> = (0..count).map(&mut node).collect();
    for target in 0..count {
        let leads_here = |node: &Node| node.exits.contains(&target) || node.handler == Some(target);
        if graph[target..].iter().any(leads_here) {
            graph[target].steps.insert(0, Step::Yield(rng.usize(..VARIABLES)));
        }
    }
    graph
}

/// What is yielded, and then what is returned.
fn walk(graph: &[Node]) -> Vec<i32> {
    let (mut held, mut seen, mut at) = ([0; VARIABLES], Vec::new(), 0);
    held[0] = 7;
    'nodes: while seen.len() < MOST_YIELDS {
        let node = &graph[at];
        for &step in &node.steps {
            match step {
                Step::Set(to, value) => held[to] = value,
                Step::Copy(to, from) => held[to] = held[from],
                Step::Yield(from) => seen.push(held[from]),
                Step::Compute(op, [to, from @ ..]) => {
                    match (compute(op, from.map(|at| held[at])), node.handler) {
                        (Some(value), _) => held[to] = value,
                        (None, None) => break 'nodes,
                        (None, Some(handler)) => {
                            at = handler;
                            continue 'nodes;
                        }
                    }
                }
            }
        }
        let tested = held[node.tested];
        at = match node.exits[..] {
            [] => {
                seen.push(tested);
                break;
            }
            [only] => only,
            [then, otherwise] => [otherwise, then][usize::from(tested < 3)],
            _ => node.exits[(tested as usize).min(2)],
        };
    }
    seen.truncate(MOST_YIELDS);
    seen
}

fn compute(op: Arith, [a, b, c]: [i32; 3]) -> Option<i32> {
    op.on_ints(op.on_ints(a, b)?, c)
}

fn lower(graph: &[Node]) -> Module {
    let mut module = Module::default();
    let id = module.declare_generator("g");
    let mut f = module.build(id);
    let variables = [(); VARIABLES].map(|()| f.variable(Type::Int));
    let blocks: Vec<_> = graph.iter().map(|_| f.block()).collect();
    let slot = f.add_capture(Type::Int);
    let captured = f.op(Op::GetCapture(slot), &[]);
    f.set(variables[0], captured);
    f.jump(blocks[0]);
    for (node, &block) in graph.iter().zip(&blocks) {
        f.switch_to(block);
        f.set_handler(node.handler.map(|handler| blocks[handler]));
        for &step in &node.steps {
            let (to, value) = match step {
                Step::Set(to, value) => (to, Value::int(value)),
                Step::Copy(to, from) => (to, f.get(variables[from])),
                Step::Compute(op, [to, from @ ..]) => {
                    let [a, b, c] = from.map(|at| f.get(variables[at]));
                    let first = f.op(Op::Arith(Numeric::Int, op), &[a, b]);
                    (to, f.op(Op::Arith(Numeric::Int, op), &[first, c]))
                }
                Step::Yield(from) => {
                    let value = f.get(variables[from]);
                    f.yield_value(value);
                    continue;
                }
            };
            f.set(variables[to], value);
        }
        let tested = f.get(variables[node.tested]);
        match node.exits.iter().map(|&exit| blocks[exit]).collect::<Vec<_>>()[..] {
            [only] => f.jump(only),
            [then, otherwise] => {
                let is_less = f.op(LESS, &[tested, Value::int(3)]);
                f.branch(is_less, then, otherwise);
            }
            [zero, one, other] => f.switch(tested, &[(0, zero), (1, one)], other),
            _ => f.ret(tested),
        }
    }
    module.define(f);
    module
}

fn run(generator: &Function) -> Vec<i32> {
    let mut slots = vec![0; generator.captures.len()];
    slots[FIRST_CAPTURE as usize] = 7;
    let mut seen = Vec::new();
    while seen.len() < MOST_YIELDS && slots[0] != DONE {
        let Some(value) = resume(generator, &mut slots) else { break };
        seen.push(if slots[0] == DONE { slots[1] } else { value });
    }
    seen
}

/// Gives nothing if a fault leaves the function. Bools are 0 and 1.
fn resume(function: &Function, slots: &mut [i32]) -> Option<i32> {
    let mut registers = vec![i32::MIN; function.registers.len()];
    registers[0] = slots[0];
    let mut next = 0;
    loop {
        let (pc, instr) = (next, &function.code[next]);
        next += 1;
        let arg = |index: usize| match instr.args[index] {
            Operand::Reg(reg) => registers[reg.index()],
            Operand::Const(Constant::Int(value)) => value,
            Operand::Const(other) => other.is_truthy().into(),
        };
        let mut go = |target: Option<u32>| {
            next = target.map_or(next, |target| target as usize);
            Some(0)
        };
        let result = match instr.op {
            Op::Return => return Some(arg(0)),
            Op::Move => Some(arg(0)),
            Op::Jump(target) => go(Some(target)),
            Op::JumpIf(target) => go((arg(0) != 0).then_some(target)),
            Op::JumpUnless(target) => go((arg(0) == 0).then_some(target)),
            Op::Switch(table) => {
                let table = &function.switches[table as usize];
                go(table.targets.get(arg(0).wrapping_sub(table.low) as usize).copied())
            }
            Op::Arith(_, op) => op.on_ints(arg(0), arg(1)),
            Op::Compare(_, how) | Op::DynamicCompare(how) => Some(how.holds(arg(0), arg(1)).into()),
            Op::GetCapture(slot) => Some(slots[slot as usize]),
            Op::SetCapture(slot) => Some(std::mem::replace(&mut slots[slot as usize], arg(0))),
            other => panic!("no graph has {other:?}"),
        };
        match (result, instr.dst) {
            (Some(value), Some(dst)) => registers[dst.index()] = value,
            (Some(_), None) => {}
            (None, _) => {
                let handler = function.handler_at(pc)?;
                registers[handler.record.index()] = i32::MIN;
                next = handler.target as usize;
            }
        }
    }
}
