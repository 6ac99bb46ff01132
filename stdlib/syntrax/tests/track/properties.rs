//! What holds for any program. Grid and joints are judged by the geometry file's own list of
//! rails, which the builder does not lay track by.

use std::collections::HashSet;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use railyard_stdlib_syntrax::gap::{self, Target};
use railyard_stdlib_syntrax::{
    Cursor, Dialect, Entity, Format, Heading, Kind, Named, Piece, Placement, Point, Setup, Track,
    Warnings,
};
use serde_json::Value;

use crate::{run, written};

static GEOMETRY: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../data/factorio-rail-geometry.json")).unwrap()
});

const MOVES: &[&str] = &["s", "s x 3", "l", "r", "l45", "r45", "l90", "r90"];
const SIGNALS: &[&str] = &["sigleft", "chainright", "sig", "chain&regular"];

fn words(choices: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(choices), 0..most).prop_map(|words| words.join(" "))
}

/// Every reset follows a straight, and so does the end, which suits both dialects.
fn program() -> impl Strategy<Value = String> {
    let others = select(&["flip", "mark", "s;", "ref @a", "@a"][..]);
    let word =
        prop_oneof![4 => select(MOVES), 2 => select(SIGNALS), 2 => others].prop_map(str::to_owned);
    let joined = |items: Vec<String>| items.join(" ");
    let item = word.prop_recursive(3, 24, 6, move |inner| {
        let group = prop::collection::vec(inner, 0..6).prop_map(joined);
        (group, 1..4, any::<bool>()).prop_map(|(group, count, is_branch)| match is_branch {
            true => format!("rpush {group} rpop"),
            false => format!("[{group}] x {count}"),
        })
    });
    prop::collection::vec(item, 0..10).prop_map(move |items| format!("ref @a {} s", joined(items)))
}

fn setup() -> impl Strategy<Value = Setup> {
    let headings: Vec<_> = Heading::all().collect();
    (select(Dialect::ALL), -50..50_i64, -50..50_i64, select(headings), select(Piece::ALL)).prop_map(
        |(dialect, x, y, heading, piece)| {
            let piece = if dialect == Dialect::Proposal { Piece::Straight } else { piece };
            let start = Cursor::snapped(Point { x, y }, heading, piece).unwrap();
            Setup { dialect: Some(dialect), start, ..Setup::default() }
        },
    )
}

fn facts_of(rail: Cursor) -> &'static Value {
    let Placement { prototype, direction, .. } = Entity::rail(rail).placement;
    let mut rails = GEOMETRY["rails"].as_array().unwrap().iter();
    rails.find(|it| it["rail"] == prototype.name() && it["direction"] == direction).unwrap()
}

fn joins(a: Cursor, b: Cursor) -> bool {
    let ends = |rail: Cursor, turn: i64| {
        facts_of(rail)["ends"].as_array().unwrap().iter().map(move |end| {
            let [x, y, heading] =
                [&end["at"][0], &end["at"][1], &end["heading"]].map(|n| n.as_i64().unwrap());
            (rail.at.x + x, rail.at.y + y, (heading + turn) % 16)
        })
    };
    ends(a, 0).any(|end| ends(b, 8).any(|other| other == end))
}

fn placements(track: &Track) -> HashSet<Placement> {
    track.entities().map(|entity| entity.placement).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_rail_lies_on_the_grid_and_joins_an_earlier_one(text in program(), setup in setup()) {
        let track = run(&text, setup);
        let mut earlier = vec![track.start];
        for rail in track.rails() {
            let parity = [rail.at.x, rail.at.y].map(|part| part.rem_euclid(2));
            prop_assert_eq!(&facts_of(rail)["parity"], &serde_json::json!(parity));
            prop_assert!(earlier.iter().rev().any(|&other| joins(rail, other)), "{rail}");
            earlier.push(rail);
        }
    }

    /// Three moves are too few to come round onto rails that are there already.
    #[test]
    fn each_rail_of_a_drive_joins_the_one_before_it(moves in words(MOVES, 4), setup in setup()) {
        let track = run(&format!("{moves} s"), setup);
        let rails: Vec<_> = [track.start].into_iter().chain(track.rails()).collect();
        prop_assert!(rails.windows(2).all(|pair| joins(pair[0], pair[1])));
    }

    #[test]
    fn mirroring_mirrors(text in program(), dialect in select(Dialect::ALL)) {
        let text = format!("s stopleft parallel(4) r90 paralleloff powerright(3) {text}");
        let [plain, mirrored] = [false, true]
            .map(|mirror| run(&text, Setup { dialect: Some(dialect), mirror, ..Setup::default() }));
        // The start rail runs north along x = 1.
        let across = |heading: Heading| Heading::NORTH.turned(-(heading.number() as i8));
        let reflected = plain.entities().map(|entity| {
            let kind = match entity.kind {
                Kind::Rail(piece, heading) => Kind::Rail(piece.mirrored(), across(heading)),
                Kind::Signal(signal, heading) => Kind::Signal(signal, across(heading).opposite()),
                Kind::Stop(heading) => Kind::Stop(across(heading).opposite()),
                pole => pole,
            };
            let [x, y] = entity.placement.position.tiles();
            format!("{kind:?} {} {y}", 2.0 - x)
        });
        let found = mirrored.entities().map(|entity| {
            let [x, y] = entity.placement.position.tiles();
            format!("{:?} {x} {y}", entity.kind)
        });
        prop_assert_eq!(reflected.collect::<HashSet<_>>(), found.collect());
    }

    #[test]
    fn the_line_format_rebuilds_the_track(text in program(), setup in setup(), mirror: bool) {
        let track = run(&text, Setup { mirror, ..setup.clone() });
        let line = written(Format::Line, &track, "");
        prop_assert_eq!(line.lines().count(), 1);
        let rebuilt = run(&line, Setup { start: setup.start, ..Setup::default() });
        prop_assert_eq!(rebuilt.dialect, Dialect::Shipped);
        prop_assert_eq!(placements(&rebuilt), placements(&track), "{}", line);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_closed_gap_leaves_no_open_end_there(
        out in words(MOVES, 4),
        back in words(MOVES, 4),
        setup in setup(),
        mirror: bool,
    ) {
        let text = format!("s {out} s ref @far ; flip s powerleft(4) {back} s");
        let setup = Setup { mirror, ..setup };
        let before = run(&text, setup.clone());
        let closer = gap::close(&before, &Target::Ref("far".to_owned())).unwrap();
        let after = run(&format!("{text} {closer}"), setup);
        let closed = [before.finish.end(), before.refs["far"].end()];
        prop_assert!(after.open_ends().all(|open| !closed.contains(&open.end())), "{}", closer);
        prop_assert_eq!(Warnings::about(&after).first.len(), Warnings::about(&before).first.len());
    }
}
