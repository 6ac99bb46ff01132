use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::ZlibDecoder;
use railyard_stdlib_syntrax::gap::{self, Failure, Target};
use railyard_stdlib_syntrax::{Dialect, Format, Setup, Track, Warnings};
use serde_json::{Value, json};

use crate::{run, shipped, written};

fn blueprint(track: &Track, file_name: &str) -> Value {
    let line = written(Format::Blueprint, track, file_name);
    let encoded = line.strip_prefix('0').unwrap().strip_suffix('\n').unwrap();
    let compressed = BASE64_STANDARD.decode(encoded).unwrap();
    serde_json::from_reader::<_, Value>(ZlibDecoder::new(&compressed[..])).unwrap()["blueprint"]
        .take()
}

#[test]
fn a_blueprint_starts_with_the_start_rail() {
    let expected = json!({
        "item": "blueprint",
        "label": "a \"demo\"",
        "icons": [{"signal": {"name": "rail"}, "index": 1}],
        "entities": [
            {"entity_number": 1, "name": "straight-rail", "position": {"x": 1, "y": 1}},
            {"entity_number": 2, "name": "straight-rail", "position": {"x": 1, "y": -1}},
            {"entity_number": 3, "name": "medium-electric-pole", "position": {"x": -1.5, "y": -1.5}},
            {"entity_number": 4, "name": "curved-rail-a", "position": {"x": 1, "y": -4}, "direction": 2},
            {"entity_number": 5, "name": "rail-signal", "position": {"x": 2.5, "y": -5.5}, "direction": 9},
            {"entity_number": 6, "name": "medium-electric-pole", "position": {"x": -0.5, "y": -7.5}},
        ],
        "wires": [[3, 5, 6, 5]],
        "version": 562949953421312_u64,
    });
    let track = shipped("s powerleft(2) r sigright powerleft(2)");
    assert_eq!(blueprint(&track, "a \"demo\".syntrax"), expected);
}

#[test]
fn a_start_rail_that_was_driven_on_appears_once() {
    let blueprint = blueprint(&shipped("s f s"), "");
    assert_eq!(blueprint["entities"].as_array().unwrap().len(), 2);
    assert_eq!(blueprint.get("wires"), None);
}

#[test]
fn a_pole_is_wired_to_the_nearest_in_reach_and_on_a_tie_to_the_earliest() {
    let wires = |text| blueprint(&shipped(text), "")["wires"].take();
    // A medium pole reaches 9 tiles.
    assert_eq!(wires("powerleft(1) powerleft(10) powerleft(20)"), json!([[2, 5, 3, 5]]));
    assert_eq!(
        wires("powerleft(11) powerleft(1) powerleft(6) powerleft(2)"),
        json!([[2, 5, 4, 5], [3, 5, 5, 5]])
    );
}

#[test]
fn a_picture_says_in_words_all_that_it_shows() {
    let track = shipped("s sigchain r90 s stopright powerleft(3)");
    let svg = written(Format::Svg, &track, "<a&b>\u{1}.syntrax");
    let titles = svg.split("<title>").skip(1).map(|rest| rest.split_once("</title>").unwrap().0);
    let lines = written(Format::Text, &track, "");
    assert!(titles.eq(["&lt;a&amp;b&gt; .syntrax"].into_iter().chain(lines.lines())));
    assert!(
        svg.contains(&format!("<desc>{}</desc>", written(Format::Summary, &track, "").trim_end()))
    );
    assert_eq!(svg.matches("aria-label=\"open end: ").count(), 1);
}

#[test]
fn the_line_format_counts_what_it_leaves_out() {
    let track =
        shipped("s stopleft powerleft(5) powerleft(6) parallel(4) s x 2 paralleloff @p sig");
    assert_eq!(
        Format::Line.write(&track, "", &mut Vec::new()).unwrap().to_string(),
        "1 train stop and 2 poles, which the mod has no words for; \
         and 2 rails and 2 signals, which no track joins to the start"
    );
}

#[test]
fn the_gap_closer_goes_round_a_pole() {
    let target = Target::Rail("1,-61,south".parse().unwrap());
    assert_eq!(gap::close(&shipped(""), &target).unwrap(), "s x 30");
    let blocked = "parallel(4) paralleloff rpush @p s x 15 powerleft(3) rpop";
    assert_eq!(Warnings::about(&shipped(&format!("{blocked} s x 30"))).first.len(), 1);
    let closed = shipped(&format!("{blocked} {}", gap::close(&shipped(blocked), &target).unwrap()));
    assert_eq!(closed.finish.end(), shipped("s x 30").finish.end());
    assert!(Warnings::about(&closed).first.is_empty());
}

#[test]
fn the_gap_closer_says_when_there_is_no_way() {
    let close = |track: &Track, target: &str| gap::close(track, &target.parse().unwrap());
    assert_eq!(close(&shipped(""), "1,-501,south").unwrap(), "s x 250");
    assert!(matches!(close(&shipped(""), "1,-503,south"), Err(Failure::TooFar { .. })));
    // The proposal turns by eighths of a circle.
    let proposal = run("s", Setup { dialect: Some(Dialect::Proposal), ..Setup::default() });
    assert!(matches!(close(&proposal, "1,-491,ssw"), Err(Failure::TooFar { .. })));
    assert_eq!(close(&proposal, "2"), Err(Failure::NoSuchOpenEnd { wanted: 2, found: 1 }));
    assert_eq!(close(&shipped("s ref @a s f"), "a").unwrap(), "");
}
