//! The optimisations. None changes what a program prints, or which fault it raises and where.

mod branches;
mod combine;
mod dead;
mod evaluate;
mod globals;
mod infer;
mod reuse;

pub(crate) use globals::KnownGlobals;

use crate::Module;
use crate::body::Body;

/// A round of threading is needed for each `!` that encloses an `&&` or `||`.
const THREADING_ROUNDS: usize = 4;

pub(crate) fn optimise(body: &mut Body, module: &Module, globals: &KnownGlobals) {
    globals.apply(body, module);
    reuse::forward_reads(body);
    infer::narrow(body, module);
    branches::bypass_negations(body);
    dead::remove(body, globals);
    for _ in 0..THREADING_ROUNDS {
        if !branches::thread(body) {
            break;
        }
        dead::remove(body, globals);
    }
    combine::put_constants_last(body);
    combine::merge_concatenations(body);
}
