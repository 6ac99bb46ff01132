//! How fast `railyard build` is, at two sizes, on source with no comment or blank line.

use std::fs;
use std::num::NonZeroUsize;

use anyhow::Result;
use clap::Args;

use crate::measure::{Job, medians};
use crate::runtime::{Jit, Railyard};

#[derive(Args)]
pub struct Options {
    /// How many runs each median is taken from
    #[arg(long, default_value = "5")]
    runs: NonZeroUsize,
}

const SIZES: [usize; 2] = [20_000, 200_000];

/// A script is its head, its functions and its tail. `#` is a function's number and `@` the one
/// before. Each is called by the next, so that the compiler can drop none.
struct Template {
    file: &'static str,
    head: &'static str,
    function: &'static str,
    tail: &'static str,
}

const TEMPLATES: [Template; 2] = [
    Template {
        file: "large.relay",
        head: "",
        function: "func f#(a, b) {\n    var t = a * # + b\n    if t > # { t = t - f@(b, 1) }\n    return t % 1000\n}\n",
        tail: "print(f@(0, 5))\n",
    },
    Template {
        file: "large.gs",
        head: "include \"gs.gs\"\nclass Main isclass GameObject {\n",
        function: "int F#(int a, int b) {\n    int t = a * # + b;\n    if (t > #) t = t - F@(b, 1);\n    return t % 1000;\n}\n",
        tail: "thread void main(void) { Interface.Print(F@(0, 5)); }\n};\n",
    },
];

pub fn run(railyard: &Railyard, options: &Options) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let bytecode = scratch.path().join("large.rbc");
    println!("{:14}{:>10}{:>10}{:>18}", "", "lines", "seconds", "lines a second");
    for template in &TEMPLATES {
        let source = scratch.path().join(template.file);
        for lines in SIZES {
            fs::write(&source, template.script(lines))?;
            let build = Job::printing(railyard.build(&source, &bytecode), "");
            let check = Job::printing(railyard.command(Jit::Off, &bytecode), "5\n");
            let seconds = medians(&mut [build, check], options.runs)?[0].seconds;
            let rate = lines as f64 / seconds;
            println!("{:14}{lines:10}{seconds:10.3}{rate:18.0}", template.file);
        }
    }
    Ok(())
}

impl Template {
    fn script(&self, lines: usize) -> String {
        let numbered = |text: &str, number: usize| {
            text.replace('#', &number.to_string())
                .replace('@', &number.saturating_sub(1).to_string())
        };
        let count = lines / self.function.lines().count();
        let functions: String = (0..count).map(|number| numbered(self.function, number)).collect();
        [self.head, &functions, &numbered(self.tail, count)].concat()
    }
}
