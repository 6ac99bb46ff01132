use railyard_stdlib_syntrax::{Setup, Warnings};

use crate::{run, shipped};

fn messages(text: &str) -> Vec<String> {
    Warnings::about(&shipped(text)).first.into_iter().map(|warning| warning.message).collect()
}

#[test]
fn a_clash_names_both_entities_and_their_lines() {
    assert_eq!(
        messages("l sigright\n; s x 3"),
        ["the signal at 1.5, -4.5 for trains heading north-northwest, from line 1, overlaps the \
          straight at 1, -5 heading north, from line 2; the game would refuse one of them"]
    );
}

#[test]
fn each_clash_is_reported_once() {
    assert_eq!(messages("sig chain").len(), 2);
    assert_eq!(messages("s stopright sigright").len(), 1);
    assert_eq!(messages("l90;r90; s x 3 sig").len(), 2);
    assert_eq!(messages("[s sig powerleft(2)] x 9").len(), 0);
}

#[test]
fn the_start_rail_can_be_in_the_way() {
    let clashes = messages("parallel(4) paralleloff @p powerleft(3)");
    assert!(
        matches!(&clashes[..], [only] if only.contains("overlaps the start rail")),
        "{clashes:?}"
    );
}

#[test]
fn ten_are_spelled_out_and_the_rest_counted() {
    let warnings = Warnings::about(&shipped("[s sig chain] x 20"));
    assert_eq!((warnings.first.len(), warnings.left_out), (10, 30));
}

#[test]
fn the_edge_of_the_map_is_mentioned_once() {
    let setup = || Setup { start: "999997,1,east".parse().unwrap(), ..Setup::default() };
    assert!(Warnings::about(&run("s", setup())).first.is_empty());
    let warnings = Warnings::about(&run("s x 9", setup())).first;
    assert!(
        matches!(&warnings[..], [only] if only.message.contains("at 1000001, 1 heading east is off"))
    );
}
