//! Instructions in a row, which still jump to labels. Finishing them tidies the jumps.

use railyard_bytecode::{Function, Handler, Instr, LocalName, Op, Operand, Reg, SwitchTable};
use railyard_source::Span;

/// A place in a listing. Until [`Listing::finish`], every target in an instruction, a switch
/// table, a cover or a local's range is the number of one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label(pub u32);

#[derive(Default)]
pub(super) struct Listing {
    pub lines: Vec<Line>,
    pub switches: Vec<SwitchTable>,
    /// The line that each label stands before.
    places: Vec<u32>,
}

#[derive(Clone)]
pub(super) struct Line {
    pub instr: Instr,
    pub span: Option<Span>,
    /// For an instruction that can fault: its handler, and the register for the record.
    pub cover: Option<(u32, Reg)>,
}

impl Listing {
    pub fn label(&mut self) -> Label {
        self.places.push(u32::MAX);
        Label(self.places.len() as u32 - 1)
    }

    pub fn place(&mut self, label: Label) {
        self.places[label.0 as usize] = self.lines.len() as u32;
    }

    /// Fills in the code and its tables, and gives each instruction's span. The ranges of the
    /// function's locals count lines on the way in, and instructions on the way out.
    pub fn finish(mut self, function: &mut Function) -> Vec<Option<Span>> {
        let places = std::mem::take(&mut self.places);
        (0..self.lines.len()).for_each(|at| self.retarget(at, |label| places[label as usize]));
        self.thread_jumps();
        let mut is_kept = self.find_reachable();
        self.drop_needless_jumps(&mut is_kept);

        let mut pcs = Vec::with_capacity(is_kept.len() + 1);
        let length = is_kept.iter().fold(0, |pc, &kept| {
            pcs.push(pc);
            pc + u32::from(kept)
        });
        pcs.push(length);
        (0..self.lines.len()).for_each(|at| self.retarget(at, |line| pcs[line as usize]));
        function.local_names.retain_mut(|LocalName { start, end, .. }| {
            (*start, *end) = (pcs[*start as usize], pcs[*end as usize]);
            start < end
        });

        let mut spans = Vec::with_capacity(length as usize);
        function.code.reserve_exact(length as usize);
        let mut last_cover = None;
        for (mut line, _) in self.lines.into_iter().zip(is_kept).filter(|line| line.1) {
            let pc = function.code.len() as u32;
            if let Op::Switch(table) = &mut line.instr.op {
                function.switches.push(self.switches[*table as usize].clone());
                *table = function.switches.len() as u32 - 1;
            }
            if line.instr.op.can_fault() {
                match (line.cover, function.handlers.last_mut()) {
                    (Some(_), Some(handler)) if line.cover == last_cover => handler.end = pc + 1,
                    (Some((target, record)), _) => {
                        function.handlers.push(Handler { start: pc, end: pc + 1, target, record });
                    }
                    (None, _) => {}
                }
                last_cover = line.cover;
            }
            spans.push(line.span);
            function.code.push(line.instr);
        }
        spans
    }

    fn retarget(&mut self, at: usize, mut change: impl FnMut(u32) -> u32) {
        let line = &mut self.lines[at];
        let targets = match &mut line.instr.op {
            Op::Jump(target) | Op::JumpIf(target) | Op::JumpUnless(target) => {
                std::slice::from_mut(target)
            }
            Op::Switch(table) => &mut self.switches[*table as usize].targets,
            _ => &mut [],
        };
        let handler = line.cover.as_mut().map(|cover| &mut cover.0);
        targets.iter_mut().chain(handler).for_each(|target| *target = change(*target));
    }

    /// Leads every jump past forward jumps. A jump to a return or to a loop's jump becomes that.
    fn thread_jumps(&mut self) {
        let mut landings: Vec<u32> = (0..=self.lines.len() as u32).collect();
        for at in (0..self.lines.len()).rev() {
            self.retarget(at, |target| landings[target as usize]);
            let Instr { op, dst, args } = &self.lines[at].instr;
            match *op {
                Op::Jump(target) if target as usize > at => {
                    landings[at] = target;
                    let landing = &self.lines[target as usize];
                    let can_copy = matches!(landing.instr.op, Op::Jump(_) | Op::Return);
                    if can_copy && landings[at + 1] != target {
                        self.lines[at] = landing.clone();
                    }
                }
                Op::Move => {
                    let next = &self.lines[landings[at + 1] as usize].instr;
                    if next.op == Op::Return && Some(next.args[0]) == dst.map(Operand::Reg) {
                        self.lines[at].instr =
                            Instr { op: Op::Return, dst: None, args: args.clone() };
                    }
                }
                _ => {}
            }
        }
    }

    fn find_reachable(&mut self) -> Vec<bool> {
        let mut is_reachable = vec![false; self.lines.len()];
        let mut pending = vec![0];
        while let Some(mut at) = pending.pop() {
            while !std::mem::replace(&mut is_reachable[at], true) {
                self.retarget(at, |target| {
                    pending.push(target as usize);
                    target
                });
                if self.lines[at].instr.op.falls_through() {
                    at += 1;
                }
            }
        }
        is_reachable
    }

    /// Drops jumps to the next instruction, and turns round a test that only skips a jump.
    fn drop_needless_jumps(&mut self, is_kept: &mut [bool]) {
        let mut is_target = vec![false; self.lines.len()];
        for at in (0..self.lines.len()).filter(|&at| is_kept[at]) {
            self.retarget(at, |target| {
                is_target[target as usize] = true;
                target
            });
        }
        // The lines kept so far, nearest last, each with whether a jump lands on it.
        let mut later: Vec<(usize, bool)> = Vec::with_capacity(self.lines.len());
        for at in (0..self.lines.len()).rev() {
            let op = self.lines[at].instr.op;
            let forward = match op {
                Op::Jump(to) | Op::JumpIf(to) | Op::JumpUnless(to) if to as usize > at => {
                    to as usize
                }
                _ => usize::MAX,
            };
            match later[..] {
                _ if !is_kept[at] => continue,
                [.., (next, ref mut is_landed_on)] if forward <= next => {
                    *is_landed_on |= is_target[at];
                    is_kept[at] = false;
                    continue;
                }
                [.., (second, _), (next, false)] if forward <= second => {
                    if let (Op::JumpIf(_) | Op::JumpUnless(_), Op::Jump(far)) =
                        (op, self.lines[next].instr.op)
                        && far as usize > next
                    {
                        let is_if = matches!(op, Op::JumpIf(_));
                        let opposite = if is_if { Op::JumpUnless } else { Op::JumpIf };
                        self.lines[at].instr.op = opposite(far);
                        is_kept[next] = false;
                        later.pop();
                    }
                }
                _ => {}
            }
            later.push((at, is_target[at]));
        }
    }
}
