//! The typed IR that every front end lowers to, and the way from it to bytecode.
//!
//! A front end fills a [`Module`], one [`FunctionBuilder`] at a time. Instructions are the
//! bytecode's own [`Op`](railyard_bytecode::Op)s, on values in place of registers. [`compile`]
//! then puts each function into SSA form, validates it, runs the passes and emits it. No step
//! recurses, and a function that would take more than linear work is refused.
//!
//! ```
//! use railyard_bytecode::{Arith, Comparison, Numeric, Op, Signature, Type};
//! use railyard_ir::{Module, Value};
//!
//! let mut module = Module::default();
//! let id = module.declare_function("triangle", Signature::new([Type::Int], Type::Int));
//! let mut f = module.build(id);
//! let (n, sum) = (f.variable(Type::Int), f.variable(Type::Int));
//! let (header, body, exit) = (f.block(), f.block(), f.block());
//! f.set(n, f.param(0));
//!
//! f.enter(header);
//! let count = f.get(n);
//! let more = f.op(Op::Compare(Numeric::Int, Comparison::Gt), &[count, Value::int(0)]);
//! f.branch(more, body, exit);
//!
//! f.switch_to(body);
//! let so_far = f.get(sum);
//! let total = f.op(Op::Arith(Numeric::Int, Arith::Add), &[so_far, count]);
//! f.set(sum, total);
//! let rest = f.op(Op::Arith(Numeric::Int, Arith::Sub), &[count, Value::int(1)]);
//! f.set(n, rest);
//! f.jump(header);
//!
//! f.switch_to(exit);
//! let result = f.get(sum);
//! f.ret(result);
//! module.define(f);
//! module.export("triangle", id);
//! ```

mod body;
mod builder;
mod compile;
mod dominators;
mod emit;
mod graph;
mod module;
mod passes;
mod print;
mod refusal;
mod ssa;
mod validate;

pub use body::{Block, Value, ValueId};
pub use builder::{FunctionBuilder, Variable};
pub use compile::{Passes, compile, print};
pub use module::{Declaration, Module};
