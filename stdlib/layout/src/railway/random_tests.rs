//! Random layouts under random commands, judged by slow and obvious means.

use std::collections::BTreeSet;
use std::fmt::Write as _;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use railyard_namespace::{Cadence, Owner};
use railyard_source::{Goal, MemoryFiles, Session};

use crate::*;

const BLOCKS: u32 = 8;
const TURNOUTS: u32 = 4;
const TRAINS: u32 = 4;

prop_compose! {
    fn layouts()(
        blocks in vec((3..10u32, 0..3u32), BLOCKS as usize),
        links in vec((0..BLOCKS, 1..BLOCKS, vec((0..TURNOUTS, any::<bool>()), 0..3), any::<bool>()), 8..20),
        trains in vec((1..6u32, 1..5u32, any::<bool>()), TRAINS as usize),
    ) -> String {
        let mut text = String::new();
        for n in 0..TURNOUTS {
            writeln!(text, "[[accessory]]\nname = 'T{n}'\naddress = {}", n + 1).unwrap();
        }
        text += "[[accessory]]\nname = 'S'\nkind = 'signal'\naddress = 9\n";
        for (n, &(length, sections)) in blocks.iter().enumerate() {
            let feedbacks: Vec<_> = (0..sections).map(|section| format!("F{n}.{section}")).collect();
            feedbacks.iter().for_each(|name| writeln!(text, "[[feedback]]\nname = '{name}'").unwrap());
            writeln!(text, "[[block]]\nname = 'B{n}'\nlength = {length}00\nfeedbacks = {feedbacks:?}").unwrap();
        }
        let mut joined = BTreeSet::new();
        for (from, distance, set, two_way) in links {
            let to = (from + distance) % BLOCKS;
            if joined.insert((from, to)) {
                writeln!(text, "[[link]]\nfrom = 'B{from}'\nto = 'B{to}'\ntwoWay = {two_way}\nsignal = 'S'").unwrap();
                for (turnout, is_straight) in set.into_iter().collect::<std::collections::BTreeMap<_, _>>() {
                    writeln!(text, "set.T{turnout} = '{}'", lie(is_straight)).unwrap();
                }
            }
        }
        for (n, (length, step_speed, is_forward)) in trains.into_iter().enumerate() {
            let length = length.min(blocks[n * 2].0 - 1);
            writeln!(text, "[[locomotive]]\nname = 'L{n}'\naddress = 3\nlength = {length}00\nstepSpeed = {step_speed}").unwrap();
            writeln!(text, "[[train]]\nname = '{n}'\nlocomotive = 'L{n}'\nblock = 'B{}'\ndirection = '{}'", n * 2, way(is_forward)).unwrap();
        }
        text
    }
}

fn lie(is_straight: bool) -> Position {
    if is_straight { Position::Straight } else { Position::Diverging }
}

fn way(is_forward: bool) -> Direction {
    if is_forward { Direction::Forward } else { Direction::Reverse }
}

/// What to do, to which train, with which number.
type Move = (u8, u32, u32);

fn make((kind, n, number): Move, railway: &mut Railway) -> Result<(), RailwayError> {
    let (train, locomotive, flag) = (TrainId(n), LocomotiveId(n), number % 2 == 0);
    let (block, turnout) = (BlockId(number / 2 % BLOCKS), AccessoryId(number / 2 % TURNOUTS));
    let target = if flag { Object::from(block) } else { turnout.into() };
    let feedback = railway.layout.blocks[block].sections.first().map(|section| section.feedback);
    match kind {
        0..3 => railway.drive_to(train, block, flag.then_some("Saved")),
        3 => railway
            .layout
            .find("Saved")
            .map_or(Ok(()), |route| railway.drive_via(train, route, flag)),
        4..6 => railway.write(Write::Speed(locomotive, (number % 4 * 40).into())),
        6 => railway.write(Write::Direction(locomotive, way(flag))),
        7 => railway.write(Write::Position(turnout, lie(flag))),
        8 => railway.switch(None, Protocol::Dcc, (turnout.0 + 1).into(), lie(flag)),
        9 => railway.reserve(&[target], train).map(drop),
        10..12 => (0..TRAINS)
            .map(TrainId)
            .find(|&train| holds(railway, train, target))
            .map_or(Ok(()), |train| railway.release(&[target], train).map(drop)),
        12 => feedback.map_or(Ok(()), |feedback| {
            railway.write(Write::FeedbackOccupied(feedback, flag && n == 0))
        }),
        13 => railway.write(Write::MaximumSpeed(block, (20 + number % 100).into())),
        14 => railway.write(Write::Power(StationId(0), n > 0)),
        15..18 => {
            let later = railway.now + Millis::from(number);
            let now = railway.next_due().map_or(later, |due| due.min(later));
            railway.set_clock(now);
            Ok(())
        }
        _ => railway.advance(),
    }
}

fn holds(state: &State, train: TrainId, target: Object) -> bool {
    let property = if target.domain == Domain::Block {
        Property::BlockReservedBy
    } else {
        Property::AccessoryReservedBy
    };
    state.read(target, property, None) == Some(Reading::Object(train.into()))
}

/// Every property that only a change can alter.
fn readings(state: &State) -> Vec<(Object, Property, String)> {
    let domains = [
        Domain::CommandStation,
        Domain::Feedback,
        Domain::Accessory,
        Domain::Block,
        Domain::Train,
        Domain::Locomotive,
    ];
    let mut readings = Vec::new();
    for domain in domains {
        for property in
            Property::of(Owner::Object(domain)).filter(|it| it.info().cadence == Cadence::Steady)
        {
            let read = |object| {
                (object, property, format!("{:?}", state.read(object, property, None).unwrap()))
            };
            readings.extend(state.layout.all(domain).map(read));
        }
    }
    readings
}

fn load(text: &str) -> Railway {
    let files = MemoryFiles::default().with("layout.toml", text);
    let mut session = Session::new(&files, Goal::Build);
    let layout = Layout::load(&mut session, "layout.toml".as_ref());
    Railway::simulated(
        layout.unwrap_or_else(|| panic!("{:?}", session.diagnostics)),
        Scenario::default(),
    )
}

fn moves(count: usize) -> impl Strategy<Value = Vec<Move>> {
    vec((0..40u8, 0..TRAINS, 0..3000u32), count)
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Looks at where the trains are, not at what the blocks and accessories say of them.
fn check_safety(railway: &Railway) -> Result<(), TestCaseError> {
    let mut taken = BTreeSet::new();
    for (id, train) in railway.trains.iter() {
        let claimed =
            train.claim.map(|link| railway.layout.links[link].beyond(railway.direction(id)));
        for block in train.blocks().chain(claimed) {
            prop_assert!(taken.insert(block), "two trains have {block:?}");
        }
        for link in train.trail.iter().filter_map(|&(_, link)| link).chain(train.claim) {
            prop_assert!(railway.lies_right(link), "a turnout moved under {id:?}");
        }
        let (head, length) = (railway.head(id), f64::from(railway.layout.trains[id].length));
        prop_assert!(head <= railway.layout.blocks[train.block().unwrap()].length.into());
        prop_assert!(
            head >= length || train.blocks().len() == 2,
            "the tail of {id:?} is in no block"
        );
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn trains_never_share_a_block_and_locked_turnouts_never_move(text in layouts(), moves in moves(400)) {
        let mut railway = load(&text);
        for next in moves {
            make(next, &mut railway).ok();
            railway.take_change(&mut Change::default());
            check_safety(&railway)?;
        }
    }

    #[test]
    fn the_worklist_does_what_a_pass_over_all_trains_would(text in layouts(), moves in moves(400)) {
        let mut railways = [load(&text), load(&text)];
        for next in moves {
            (0..TRAINS).for_each(|train| railways[1].worklist.add(TrainId(train)));
            let [lazy, thorough] = railways.each_mut().map(|railway| {
                let (outcome, mut change) = (make(next, railway), Change::default());
                railway.take_change(&mut change);
                (outcome, change.commands, change.events, change.warnings, railway.now)
            });
            prop_assert_eq!(lazy, thorough);
        }
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn a_change_lists_exactly_the_properties_that_differ(text in layouts(), moves in moves(150)) {
        let (mut railway, mut change) = (load(&text), Change::default());
        let mut before = readings(&railway);
        for next in moves {
            make(next, &mut railway).ok();
            railway.take_change(&mut change);
            let after = readings(&railway);
            let differing = before.iter().zip(&after).filter(|(old, new)| old != new);
            let mut differing: Vec<_> = differing.map(|(&(object, property, _), _)| (object, property)).collect();
            differing.sort();
            change.properties.retain(|(_, property)| !matches!(property, Property::TrainNewFeedback | Property::Name));
            change.properties.sort();
            prop_assert_eq!(&change.properties, &differing);
            before = after;
        }
    }
}
