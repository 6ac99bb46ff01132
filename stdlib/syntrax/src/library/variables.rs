//! What `$NAME` stands for, and the fragments that are running.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use railyard_source::closest;
use railyard_vm::Root;

use crate::Origin;

const LONGEST_TRAIN: u32 = 999;
const TILES_PER_CAR: u32 = 7;
const TILES_PER_RAIL: u32 = 2;

pub struct Variables {
    values: BTreeMap<String, Rc<Variable>>,
    /// Outermost first.
    running: Vec<Use>,
}

#[derive(Default)]
pub struct Variable {
    pub name: String,
    pub text: String,
    number: Option<i64>,
    /// Its fragment, once that has been needed.
    pub entry: OnceCell<Rc<Root>>,
    is_running: Cell<bool>,
}

struct Use {
    variable: Rc<Variable>,
    origin: Origin,
    /// How many groups and fragments are open, this one included.
    nesting: usize,
}

impl Variables {
    pub fn new(values: BTreeMap<String, String>) -> Self {
        let entry = |(name, text): (String, String)| (name.clone(), Variable::new(name, text));
        Variables { values: values.into_iter().map(entry).collect(), running: Vec::new() }
    }

    pub fn find(&mut self, name: &str) -> Result<Rc<Variable>, String> {
        if let Some(variable) = self.values.get(name) {
            return Ok(variable.clone());
        }
        let rails = rails_under_train(name).ok_or_else(|| self.unknown(name))?;
        let variable = Variable::new(name.to_owned(), rails.to_string());
        self.values.insert(name.to_owned(), variable.clone());
        Ok(variable)
    }

    /// Notes that a fragment starts to run, inside `groups` groups of its caller.
    pub fn enter(
        &mut self,
        variable: Rc<Variable>,
        groups: usize,
        origin: Origin,
    ) -> Result<(), String> {
        if variable.is_running.replace(true) {
            let since = self.running.iter().skip_while(|it| it.variable.name != variable.name);
            let others: Vec<_> = since.skip(1).map(|it| it.variable.name.as_str()).collect();
            let through = if others.is_empty() { "" } else { ", through " };
            let (name, others) = (&variable.name, others.join(", then "));
            return Err(format!("variable '{name}' refers to itself{through}{others}"));
        }
        let nesting = self.running.last().map_or(0, |outer| outer.nesting) + groups + 1;
        self.running.push(Use { variable, origin, nesting });
        Ok(())
    }

    /// Checks that the innermost fragment has room to open `groups` groups at once.
    pub fn check_nesting(&self, groups: usize, limit: usize) -> Result<(), String> {
        match self.running.last() {
            Some(inner) if inner.nesting + groups > limit => Err(format!(
                "in variable '{}': groups and fragments are nested too deeply; the limit is {limit}",
                inner.variable.name
            )),
            _ => Ok(()),
        }
    }

    pub fn leave(&mut self) {
        if let Some(inner) = self.running.pop() {
            inner.variable.is_running.set(false);
        }
    }

    /// The `$NAME` in the file that led to the running word.
    pub fn outermost_use(&self) -> Option<Origin> {
        self.running.first().map(|outer| outer.origin)
    }

    fn unknown(&self, name: &str) -> String {
        match closest(name, self.values.keys().map(String::as_str)) {
            Some(near) => format!("unknown variable '{name}'; did you mean '{near}'?"),
            None => format!("unknown variable '{name}'; set it with --var {name}=VALUE"),
        }
    }
}

impl Variable {
    fn new(name: String, text: String) -> Rc<Variable> {
        let digits = Some(text.trim()).filter(|it| it.bytes().all(|byte| byte.is_ascii_digit()));
        let number = digits.and_then(|digits| digits.parse().ok());
        Rc::new(Variable { name, text, number, ..Variable::default() })
    }

    /// Its number, which must be a multiple of `step` up to `most`, as `rule` says in words.
    pub fn amount(&self, step: i64, most: i64, rule: &str) -> Result<i64, String> {
        let is_allowed = |n: &i64| (step..=most).contains(n) && n.checked_rem(step) == Some(0);
        self.number.filter(is_allowed).ok_or_else(|| {
            format!("variable '{}' is '{}', but {rule}", self.name, self.text.escape_debug())
        })
    }
}

/// The value of `t1` to `t999`.
fn rails_under_train(name: &str) -> Option<u32> {
    let cars = name.strip_prefix('t').filter(|digits| !digits.starts_with('0'))?.parse().ok();
    let cars = cars.filter(|cars| (1..=LONGEST_TRAIN).contains(cars))?;
    Some((cars * TILES_PER_CAR).div_ceil(TILES_PER_RAIL))
}
