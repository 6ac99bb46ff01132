//! Random programs that compile and that end, from a grammar that knows what is in scope.
//!
//! A line `name:` starts a rule. Each alternative under it starts with `=` if it is a leaf, which
//! must not lead back to the rule, or with `|` if it is not. A number before that is its weight.
//! Deeper lines continue it. Within it, `@name` expands a rule, and these words are special:
//!
//! | word | effect |
//! | --- | --- |
//! | `@new:KIND` | writes a fresh name |
//! | `@bind` | brings the latest such name into scope |
//! | `@use:KIND` | writes a name that is in scope |
//! | `@call:KIND` | likewise, and pays for all that was written between its `@new` and `@bind` |
//! | `@1`, `@2` | writes the first or second name of this alternative again |
//! | `@open`, `@close` | starts and ends a scope |
//! | `@mark:KIND`, `@hide:KIND` | for the rest of the scope, has or lacks a name of this kind |
//! | `@need:KIND` | writes nothing, but needs a name of this kind |
//! | `@times:N` | says that the rest of the scope runs up to N times, and writes nothing |
//! | `@fresh` | starts anew the count of depth and size, beyond which only leaves are chosen |
//! | `@size:N` | from now on, that size is N rules |
//!
//! An alternative is passed over if a name that it needs is missing, or it would run too long.
//! The depth of an expression counts from the nearest rule that is named for statements.

use std::collections::HashMap;

use fastrand::Rng;

pub struct Grammar {
    rules: HashMap<&'static str, Vec<Alternative>>,
}

struct Alternative {
    weight: usize,
    is_leaf: bool,
    parts: Vec<Part>,
}

#[derive(Clone, Copy)]
enum Part {
    Text(&'static str),
    /// A word, and what follows its colon.
    Word(&'static str, &'static str),
}

/// How often one piece of a program may run, and how many pieces one call site may run in all.
const MOST_REPEATS: usize = 400;
const MOST_WORK: usize = 40_000;
const DEEPEST_STATEMENT: usize = 5;
const DEEPEST_EXPRESSION: usize = 4;

impl Grammar {
    /// Panics if `text` is not a grammar.
    pub fn parse(text: &'static str) -> Self {
        let mut rules: HashMap<_, Vec<Alternative>> = HashMap::new();
        let mut rule = "";
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if !line.starts_with(' ') {
                rule = line.strip_suffix(':').expect("a rule's name ends in a colon");
                continue;
            }
            let alternatives = rules.entry(rule).or_default();
            if let Some(more) = line.strip_prefix("    ") {
                let parts = &mut alternatives.last_mut().expect("it continues a line").parts;
                parts.push(Part::Text("\n"));
                parts.extend(split(more));
            } else {
                let (weight, rest) = line.split_at(line.find(['=', '|']).expect("it has a sign"));
                let (weight, is_leaf) = (weight.trim().parse().unwrap_or(1), rest.starts_with('='));
                let parts = split(rest[1..].trim_start()).collect();
                alternatives.push(Alternative { weight, is_leaf, parts });
            }
        }
        Self { rules }
    }

    /// The rule `program`, expanded. The same seed gives the same text.
    pub fn program(&self, seed: u64) -> String {
        let mut writer = Writer {
            grammar: self,
            rng: Rng::with_seed(seed),
            text: String::new(),
            names: Vec::new(),
            scopes: Vec::new(),
            repeats: 1,
            work: 0,
            names_made: 0,
            expansions: 0,
            most_expansions: 0,
        };
        writer.expand("program", Depth::default());
        writer.text + "\n"
    }
}

fn split(line: &'static str) -> impl Iterator<Item = Part> {
    let word_at = |text: &'static str| {
        text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()))
    };
    let mut pieces = line.split('@');
    let first = pieces.next().map(Part::Text);
    first.into_iter().chain(pieces.flat_map(move |piece| {
        let (word, rest) = word_at(piece);
        let detail = rest.strip_prefix(':').map(word_at).filter(|detail| !detail.0.is_empty());
        let (detail, rest) = detail.unwrap_or(("", rest));
        [Part::Word(word, detail), Part::Text(rest)]
    }))
}

struct Writer<'a> {
    grammar: &'a Grammar,
    rng: Rng,
    text: String,
    names: Vec<Name>,
    /// For each open scope, the count of names and the repeats outside it.
    scopes: Vec<(usize, usize)>,
    /// How often the code being written may run.
    repeats: usize,
    work: usize,
    names_made: usize,
    expansions: usize,
    most_expansions: usize,
}

#[derive(Clone)]
struct Name {
    kind: &'static str,
    /// None for the barrier that `@hide` leaves.
    text: Option<String>,
    cost: usize,
}

#[derive(Clone, Copy, Default)]
struct Depth {
    statements: usize,
    expressions: usize,
}

impl<'a> Writer<'a> {
    fn expand(&mut self, rule: &str, outer: Depth) {
        let mut depth = match rule {
            "statement" => Depth { statements: outer.statements + 1, expressions: 0 },
            _ if rule.contains("statement") => Depth { expressions: 0, ..outer },
            _ => Depth { expressions: outer.expressions + 1, ..outer },
        };
        let may_branch = self.expansions < self.most_expansions
            && (rule != "statement" || depth.statements <= DEEPEST_STATEMENT)
            && depth.expressions <= DEEPEST_EXPRESSION;
        self.expansions += 1;
        self.work += self.repeats;

        let (mut written, mut unbound) = (Vec::new(), Vec::new());
        for &part in &self.choose(rule, may_branch).parts {
            match part {
                Part::Text(text) => self.text += text,
                Part::Word("new", kind) => {
                    self.names_made += 1;
                    let text = format!("{kind}{}", self.names_made);
                    self.text += &text;
                    written.push(text.clone());
                    unbound.push(Name { kind, text: Some(text), cost: self.work });
                }
                Part::Word("bind", _) => {
                    let name = unbound.pop().expect("@bind follows @new");
                    self.names.push(Name { cost: (self.work - name.cost) / self.repeats, ..name });
                }
                Part::Word("use", kind) => written.push(self.write_name(kind, 0)),
                Part::Word("call", kind) => written.push(self.write_name(kind, self.repeats)),
                Part::Word("open", _) => self.scopes.push((self.names.len(), self.repeats)),
                Part::Word("close", _) => {
                    let (names, repeats) = self.scopes.pop().expect("@close follows @open");
                    self.names.truncate(names);
                    self.repeats = repeats;
                }
                Part::Word(word @ ("mark" | "hide"), kind) => {
                    self.names.push(Name {
                        kind,
                        text: (word == "mark").then(String::new),
                        cost: 0,
                    });
                }
                Part::Word("need", _) => {}
                Part::Word("times", count) => self.repeats *= number(count),
                Part::Word("size", count) => self.most_expansions = number(count),
                Part::Word("fresh", _) => (self.expansions, depth) = Default::default(),
                Part::Word(word, _) => match word.parse::<usize>() {
                    Ok(place) => self.text += &written[place - 1],
                    Err(_) => self.expand(word, depth),
                },
            }
        }
    }

    fn choose(&mut self, rule: &str, may_branch: bool) -> &'a Alternative {
        let all = self.grammar.rules.get(rule).unwrap_or_else(|| panic!("no rule is named {rule}"));
        let usable = all.iter().filter(|one| (one.is_leaf || may_branch) && self.can_write(one));
        let tickets: Vec<_> = usable.flat_map(|one| std::iter::repeat_n(one, one.weight)).collect();
        self.rng.choice(tickets).unwrap_or_else(|| panic!("the rule {rule} needs another leaf"))
    }

    fn can_write(&self, alternative: &Alternative) -> bool {
        let (mut repeats, mut made) = (self.repeats, Vec::new());
        alternative.parts.iter().all(|&part| match part {
            Part::Word("use" | "need", kind) => {
                made.contains(&kind) || self.candidates(kind, 0).next().is_some()
            }
            Part::Word("call", kind) => self.candidates(kind, repeats).next().is_some(),
            Part::Word("times", count) => {
                repeats *= number(count);
                repeats <= MOST_REPEATS
            }
            Part::Word("new", kind) => {
                made.push(kind);
                true
            }
            _ => true,
        })
    }

    /// The names that can be called so many times, innermost first.
    fn candidates(&self, kind: &str, calls: usize) -> impl Iterator<Item = &Name> {
        let visible = self.names.iter().rev().filter(move |name| name.kind == kind);
        (visible.take_while(|name| name.text.is_some()))
            .filter(move |name| name.cost * calls <= MOST_WORK)
    }

    /// Favours inner names, so that locals see more use than globals.
    fn write_name(&mut self, kind: &str, calls: usize) -> String {
        let count = self.candidates(kind, calls).count();
        let place = self.rng.usize(..count).min(self.rng.usize(..count));
        let name = self.candidates(kind, calls).nth(place).cloned().expect("it was counted");
        self.work += name.cost * calls;
        let text = name.text.expect("a barrier is no candidate");
        self.text += &text;
        text
    }
}

fn number(text: &str) -> usize {
    text.parse().expect("@times and @size take a number")
}
