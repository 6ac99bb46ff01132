//! A flame graph: each call is a bar under its caller, as wide as its share of the time.

use std::collections::BTreeMap;
use std::time::Duration;

use railyard_vm::Sample;
use svg::Document;
use svg::node::element::{Group, Rectangle, Text, Title};

use super::{function_name, percent};

const WIDTH: f64 = 1200.0;
const ROW_HEIGHT: usize = 20;
/// Of the font below, at most.
const CHARACTER_WIDTH: f64 = 7.3;
const COLOURS: [&str; 5] = ["#f6c177", "#f2a97e", "#f7d794", "#eebb9a", "#f9cf5c"];

#[derive(Default)]
struct Call {
    time: Duration,
    callees: BTreeMap<String, Call>,
}

pub fn draw(samples: &[Sample]) -> String {
    let mut root = Call::default();
    for sample in samples {
        root.time += sample.time;
        sample.stack.iter().rev().fold(&mut root, |caller, frame| {
            let call = caller.callees.entry(function_name(frame)).or_default();
            call.time += sample.time;
            call
        });
    }
    let (mut bars, mut rows) = (Group::new(), 0);
    let mut pending = vec![("all scripts", &root, 0.0, 0)];
    while let Some((name, call, mut left, row)) = pending.pop() {
        bars = bars.add(bar(name, percent(call.time, root.time), left, row));
        rows = rows.max(row + 1);
        for (name, callee) in &call.callees {
            let width = percent(callee.time, root.time) * WIDTH / 100.0;
            pending.extend((width >= 0.5).then_some((name.as_str(), callee, left, row + 1)));
            left += width;
        }
    }
    let document = Document::new().set("width", WIDTH).set("height", rows * ROW_HEIGHT);
    let document = document.set("font-family", "monospace").set("font-size", 12);
    document.add(Title::new("Time by function")).add(bars).to_string()
}

fn bar(name: &str, share: f64, left: f64, row: usize) -> Group {
    let (width, top) = (share * WIDTH / 100.0, row * ROW_HEIGHT);
    let colour = COLOURS[name.bytes().map(usize::from).sum::<usize>() % COLOURS.len()];
    let shape = Rectangle::new().set("x", left).set("y", top).set("width", width);
    let shape = shape.set("height", ROW_HEIGHT).set("fill", colour).set("stroke", "white");
    let label: String = name.chars().take(((width - 6.0) / CHARACTER_WIDTH) as usize).collect();
    let label = Text::new(label).set("x", left + 3.0).set("y", top + 14);
    Group::new().add(Title::new(format!("{name}: {share:.1}%"))).add(shape).add(label)
}
