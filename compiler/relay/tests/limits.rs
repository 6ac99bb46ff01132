//! Deep, long and senseless source: it compiles to valid bytecode, or it is refused with a message.

use std::path::Path;

use proptest::prelude::*;
use railyard_ir::Passes;
use railyard_relay::parser::MAX_NESTING;
use railyard_source::{Goal, MemoryFiles, Session};

/// What goes before and after each level, and what lies at the bottom.
const CONSTRUCTS: [[&str; 3]; 14] = [
    ["(", "1", ")"],
    ["[", "1", "]"],
    ["({1: ", "1", "})"],
    ["!", "true", ""],
    ["1 + (", "1", ")"],
    ["true ? 1 : ", "1", ""],
    ["() => ", "1", ""],
    ["\"\\(", "1", ")\""],
    ["print(() => { ", "1", " })"],
    ["", "1", " as Float"],
    ["if true { ", "1", " }"],
    ["for i in 0..<1 { ", "1", " }"],
    ["try { 1 } finally { ", "1", " }"],
    ["switch 1 { default: ", "1", " }"],
];

/// Gives the first error, if there is one.
fn compile(source: &str) -> Result<(), String> {
    let files = MemoryFiles::default().with("a.relay", source);
    stacker::grow(64 << 20, || {
        railyard_relay::check(&mut Session::new(&files, Goal::Check), Path::new("a.relay"));
        let mut session = Session::new(&files, Goal::Build);
        let module = railyard_relay::compile(&mut session, Some(Path::new("a.relay")), &[]);
        let module = module.ok_or_else(|| session.diagnostics[0].message.clone())?;
        let program = railyard_ir::compile(module, &session.sources, Passes::On).expect("valid IR");
        railyard_bytecode::verify(program).expect("valid bytecode");
        Ok(())
    })
}

fn nested([before, bottom, after]: [&str; 3], depth: usize) -> String {
    before.repeat(depth) + bottom + &after.repeat(depth)
}

#[test]
fn two_hundred_levels_of_anything_compile() {
    for construct in CONSTRUCTS {
        assert_eq!(compile(&nested(construct, 200)), Ok(()), "{construct:?}");
    }
}

#[test]
fn deeper_source_is_refused() {
    let limit = MAX_NESTING as usize;
    assert_eq!(compile(&nested(CONSTRUCTS[0], limit)), Ok(()));
    for construct in CONSTRUCTS {
        for depth in [limit + 1, 20_000] {
            let refusal = compile(&nested(construct, depth)).unwrap_err();
            assert!(refusal.contains("nested too deeply"), "{construct:?}: {refusal}");
        }
    }
}

#[test]
fn length_is_not_depth() {
    let runs = [
        ["print(x", " + x", ")"],
        ["print(x", " && x", ")"],
        ["x", "?.a()[0]", ""],
        ["if x {}", " else if x { print(1) }", ""],
        ["print(x", ", x + 1", ")"],
    ];
    for [start, link, end] in runs {
        let source = format!("func f(x) {{ {start}{}{end} }}", link.repeat(3000));
        assert_eq!(compile(&source), Ok(()), "{link}");
    }
    for [start, link, end] in [["[", "1, ", "]"], ["({", "1: 2, ", "})"], ["\"", "\\(1)", "\""]] {
        assert_eq!(compile(&format!("{start}{}{end}", link.repeat(25_000))), Ok(()), "{link}");
    }
}

const VALID: &str = r#"import math
from json import load
enum E { a, b = "é"; var n { self . value } }
class A { var x = 1 ; static func s ( ) { return E . a } ; operator + ( o ) { return o } }
class B is A { init ( y = 2 ) { super . init ( ) ; self . x += y } }
export func g ( n ) {
  for i in 0 ... n { try { yield i ; continue } catch e { break } finally { n = ( ) => i } }
  switch n { case 1 , null : return "a \( n ?. b [ 0 ] ?? load ) c" ; default : throw { n : [ ] } }
}
while ! g ( math . pi ) is B { print ( """
  x \( 1 as Float )
  """ ) }"#;

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_edit_of_a_script_makes_the_compiler_panic(
        edits in prop::collection::vec(any::<(prop::sample::Index, prop::sample::Index, bool)>(), 0..4),
    ) {
        let mut words: Vec<_> = VALID.split(' ').collect();
        for &(to, from, is_deleted) in &edits {
            let at = to.index(words.len());
            words[at] = if is_deleted { "" } else { *from.get(&words) };
        }
        let outcome = compile(&words.join(" "));
        prop_assert!(outcome.is_ok() || !edits.is_empty(), "{outcome:?}");
    }
}
