//! The rails and signals as one line of the shipped language, to paste into the mod.
//!
//! That language cannot jump, so the line is a walk: a tree of moves from the start rail that
//! lays each rail once, and comes back from each side branch with `rpush` and `rpop`.

use std::fmt;
use std::io::{self, Write};

use smallvec::SmallVec;

use super::repeats;
use crate::{Cursor, End, Entity, Kind, Named, Piece, Side, Signal, Track};

/// What a format could not hold. It displays as a list, such as "2 train stops and 1 pole".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LeftOut {
    /// Rails that no track joins to the start.
    pub rails: usize,
    /// Signals at the ends of such rails.
    pub signals: usize,
    pub stops: usize,
    pub poles: usize,
}

pub fn write(track: &Track, out: &mut impl Write) -> io::Result<LeftOut> {
    let mut walk = Walk { track, steps: Vec::new(), is_placed: vec![false; track.len()] };
    walk.explore();
    walk.weigh();
    // `mark` changes nothing here, and tells Railyard that the line is in the shipped dialect.
    let line = ["mark".to_owned()].into_iter().chain(repeats::fold(&walk.words()));
    writeln!(out, "{}", line.collect::<Vec<_>>().join(" "))?;
    Ok(walk.left_out())
}

struct Walk<'track> {
    track: &'track Track,
    /// The root is first, and every step comes after the one that it follows.
    steps: Vec<Step>,
    is_placed: Vec<bool>,
}

#[derive(Default)]
struct Step {
    /// The rail that it lays. The root lays none, nor does a flip.
    piece: Option<Piece>,
    /// Whether it places a regular and a chain signal, on the left and on the right.
    signals: [[bool; 2]; 2],
    /// The steps that follow are a run of this many, from `first_branch`.
    branches: u8,
    first_branch: usize,
    /// How many steps from here on place something.
    weight: usize,
}

impl Walk<'_> {
    fn explore(&mut self) {
        self.steps.push(Step::default());
        let mut waiting = vec![(0, self.track.start)];
        while let Some((index, cursor)) = waiting.pop() {
            let first_branch = self.steps.len();
            let mut branches = SmallVec::<[(Option<Piece>, Cursor); 4]>::new();
            if index == 0 || self.steps[index].piece.is_some() {
                branches.push((None, cursor.flipped()));
            }
            // The last is explored first: straight on, before turning and before looking back.
            for &piece in Piece::ALL.iter().rev() {
                let rail = cursor.end().lay(piece);
                branches.extend(self.claim(Entity::rail(rail)).then_some((Some(piece), rail)));
            }
            let signals = self.claim_signals(cursor.end());
            let step = &mut self.steps[index];
            *step = Step { signals, branches: branches.len() as u8, first_branch, ..*step };
            for (piece, cursor) in branches {
                waiting.push((self.steps.len(), cursor));
                self.steps.push(Step { piece, ..Step::default() });
            }
        }
    }

    fn claim_signals(&mut self, end: End) -> [[bool; 2]; 2] {
        [Side::Left, Side::Right].map(|side| {
            [Signal::Regular, Signal::Chain].map(|kind| self.claim(Entity::signal(end, side, kind)))
        })
    }

    /// True the first time that it is asked about an entity of the track.
    fn claim(&mut self, entity: Entity) -> bool {
        let index = self.track.index_of(entity);
        index.is_some_and(|index| !std::mem::replace(&mut self.is_placed[index], true))
    }

    fn weigh(&mut self) {
        for index in (0..self.steps.len()).rev() {
            let step = &self.steps[index];
            let places = step.piece.is_some() || step.signals.as_flattened().contains(&true);
            let further: usize = step.branches().map(|branch| self.steps[branch].weight).sum();
            self.steps[index].weight = usize::from(places) + further;
        }
    }

    fn words(&self) -> Vec<&'static str> {
        enum Task {
            Take(usize),
            Say(&'static str),
        }
        let (mut words, mut tasks) = (Vec::new(), vec![Task::Take(0)]);
        while let Some(task) = tasks.pop() {
            let index = match task {
                Task::Take(index) => index,
                Task::Say(word) => {
                    words.push(word);
                    continue;
                }
            };
            let step = &self.steps[index];
            words.extend(step.piece.map(Piece::word).or((index > 0).then_some("flip")));
            words.extend(signal_words(step.signals));
            // The heaviest branch goes last and needs no way back. That leaves a main line with
            // sidings flat, so that its repeats can be folded.
            let weight = |&branch: &usize| self.steps[branch].weight;
            let mut branches: SmallVec<[_; 4]> =
                step.branches().filter(|b| weight(b) > 0).collect();
            branches.sort_by_key(weight);
            tasks.extend(branches.pop().map(Task::Take));
            for &branch in branches.iter().rev() {
                tasks.extend([Task::Say("rpop"), Task::Take(branch), Task::Say("rpush")]);
            }
        }
        words
    }

    fn left_out(&self) -> LeftOut {
        let mut left_out = LeftOut::default();
        for (entity, _) in
            self.track.entities().zip(&self.is_placed).filter(|(_, placed)| !**placed)
        {
            *match entity.kind {
                Kind::Rail(..) => &mut left_out.rails,
                Kind::Signal(..) => &mut left_out.signals,
                Kind::Stop(_) => &mut left_out.stops,
                Kind::Pole(_) => &mut left_out.poles,
            } += 1;
        }
        left_out
    }
}

impl Step {
    fn branches(&self) -> std::ops::Range<usize> {
        self.first_branch..self.first_branch + usize::from(self.branches)
    }
}

fn signal_words(signals: [[bool; 2]; 2]) -> impl Iterator<Item = &'static str> {
    let pair = match signals {
        [[true, false], [true, false]] => Some("sig"),
        [[false, true], [false, true]] => Some("chain"),
        [[true, false], [false, true]] => Some("sigchain"),
        [[false, true], [true, false]] => Some("chainsig"),
        _ => None,
    };
    let singles =
        signals.into_iter().flatten().zip(["sigleft", "chainleft", "sigright", "chainright"]);
    let singles = singles.filter(move |&(wanted, _)| wanted && pair.is_none());
    pair.into_iter().chain(singles.map(|(_, word)| word))
}

impl LeftOut {
    pub fn is_nothing(self) -> bool {
        self == LeftOut::default()
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |(count, noun): (usize, &str)| match count {
            0 => None,
            1 => Some(format!("1 {noun}")),
            _ => Some(format!("{count} {noun}s")),
        };
        let group = |counts: [(usize, &str); 2], why: &str| {
            let parts: Vec<_> = counts.into_iter().filter_map(count).collect();
            (!parts.is_empty()).then(|| format!("{}, {why}", parts.join(" and ")))
        };
        let groups = [
            group(
                [(self.stops, "train stop"), (self.poles, "pole")],
                "which the mod has no words for",
            ),
            group(
                [(self.rails, "rail"), (self.signals, "signal")],
                "which no track joins to the start",
            ),
        ];
        f.write_str(&groups.into_iter().flatten().collect::<Vec<_>>().join("; and "))
    }
}
