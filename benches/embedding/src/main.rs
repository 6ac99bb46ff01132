//! Times calls between a host and its scripts, in both directions, beside `mlua` with LuaJIT.
//!
//! Each side does the same work through its typed, safe API, and every result is checked. An
//! argument, if given, picks the cases whose names contain it.

mod luajit;
mod relay;

use std::time::Instant;

/// Makes so many calls. Each adds one to the result, so that a call left out would show.
type Calls = Box<dyn FnMut(u32) -> f64>;

#[derive(Clone, Copy)]
enum Case {
    Numbers,
    Text,
    Method,
    Array,
    Generator,
    /// The name of a function of the script, which calls the host in a loop.
    FromScript(&'static str),
}

const CASES: [(&str, Case); 10] = [
    ("host to script: numbers", Case::Numbers),
    ("host to script: text", Case::Text),
    ("host to script: method", Case::Method),
    ("host to script: array", Case::Array),
    ("host to script: generator", Case::Generator),
    ("script to host: numbers", Case::FromScript("numbers")),
    ("script to host: text", Case::FromScript("text")),
    ("script to host: method", Case::FromScript("method")),
    ("script to host: property", Case::FromScript("property")),
    ("script to host: array", Case::FromScript("array")),
];

const CALLS_IN_A_BATCH: u32 = 20_000;
const BATCHES_TO_WARM_UP: usize = 4;
const BATCHES: usize = 15;

fn main() {
    let filter = std::env::args().nth(1).unwrap_or_default();
    println!("| ns a call | interpreted | `jit.off()` | ratio | with the JIT | LuaJIT | ratio |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    for (name, case) in CASES.into_iter().filter(|(name, _)| name.contains(&filter)) {
        print!("| {name} |");
        for has_jit in [false, true] {
            let [ours, theirs] = race([relay::calls(case, has_jit), luajit::calls(case, has_jit)]);
            print!(" {ours:.1} | {theirs:.1} | {:.2} |", ours / theirs);
        }
        println!();
    }
}

/// The median nanoseconds of a call. The sides take turns, so that a busy spell falls on both.
fn race(mut sides: [Calls; 2]) -> [f64; 2] {
    let time = |calls: &mut Calls| {
        let start = Instant::now();
        let result = calls(CALLS_IN_A_BATCH);
        let elapsed = start.elapsed();
        assert_eq!(result, f64::from(CALLS_IN_A_BATCH));
        elapsed.as_nanos() as f64 / f64::from(CALLS_IN_A_BATCH)
    };
    let batches = std::iter::repeat_with(|| sides.each_mut().map(time));
    let mut batches: Vec<_> = batches.skip(BATCHES_TO_WARM_UP).take(BATCHES).collect();
    [0, 1].map(|side| {
        batches.sort_by(|a, b| a[side].total_cmp(&b[side]));
        batches[BATCHES / 2][side]
    })
}

/// Calls `one` so many times, and adds up what it gives.
fn each(mut one: impl FnMut() -> f64 + 'static) -> Calls {
    Box::new(move |count| (0..count).map(|_| one()).sum())
}

/// Turns a running total into what each call added to it.
fn increase(mut total: impl FnMut() -> f64) -> impl FnMut() -> f64 {
    let mut last = 0.0;
    move || {
        let before = std::mem::replace(&mut last, total());
        last - before
    }
}

// What both hosts give their scripts.

const PLACE: &str = "Summit East";

struct Engine {
    throttle: f64,
    miles: f64,
}

const ENGINE: Engine = Engine { throttle: 0.5, miles: 0.0 };

fn signal_at(place: &str) -> &'static str {
    if place == PLACE { "clear" } else { "stop" }
}

fn reversed(mut cars: Vec<f64>) -> Vec<f64> {
    cars.reverse();
    cars
}

/// Sixteen numbers, of which the last is one.
fn cars() -> Vec<f64> {
    (1..=16).rev().map(f64::from).collect()
}
