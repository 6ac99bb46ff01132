//! What Syntrax does beyond its standard output, which the cases cover.

use crate::Yard;

#[test]
fn a_guessed_dialect_is_noted_only_if_it_mattered() {
    let yard = Yard::with(&[("turns.syntrax", "ls;rs"), ("straight.syntrax", "ss sig")]);
    let note = yard.railyard("run turns.syntrax").stderr;
    assert!(note.starts_with("note: this ran in the proposal dialect"), "{note}");
    assert_eq!(note.lines().count(), 1);
    assert_eq!(yard.railyard("run turns.syntrax --dialect proposal").stderr, "");
    assert_eq!(yard.railyard("run straight.syntrax").stderr, "");
}

#[test]
fn warnings_change_neither_the_output_nor_the_status() {
    let yard = Yard::with(&[("a.syntrax", "\n[s sig chain] x 6")]);
    let ran = yard.railyard("run a.syntrax --message-format short");
    assert_eq!(ran.stderr.matches("a.syntrax:2:8: warning: the chain signal").count(), 10);
    assert!(ran.stderr.ends_with("note: further warnings left out: 2\n"), "{ran:?}");
    assert_eq!(ran.succeeds().lines().count(), 30);
}

#[test]
fn saved_refs_carry_one_program_on_from_another() {
    let yard = Yard::with(&[("a.syntrax", "[r90] ref @exit"), ("b.syntrax", "@exit s ref @next")]);
    yard.railyard("run a.syntrax --save-refs refs.json").succeeds();
    let ran = yard.railyard("run b.syntrax --load-refs refs.json --save-refs refs.json");
    assert_eq!(ran.succeeds(), "straight at 15, -13 heading east\n");
    assert_eq!(yard.text("refs.json").matches("\"heading\":\"east\"").count(), 2);
}

#[test]
fn a_failed_run_prints_nothing_and_saves_nothing() {
    let yard = Yard::with(&[("refs.json", "{}")]);
    for (program, options, status, message) in [
        ("s ref @a pop", "", 1, "empty stack"),
        ("s ref @a pop", "--keep-going", 1, "empty stack"),
        ("s ref @a l", "", 1, "curve"),
        ("s ref @a", "--close-gap 1,9001,north", 1, "no track of up to 500 tiles"),
        ("ref @a s x 9999", "--max-steps 10", 4, "steps"),
    ] {
        yard.write("a.syntrax", program);
        let ran = yard.railyard(&format!("run a.syntrax --save-refs refs.json {options}"));
        assert_eq!(ran.fails(status, message).stdout, "");
        assert_eq!(yard.text("refs.json"), "{}");
    }
    let ran = yard.railyard("run a.syntrax --save-refs missing/refs.json");
    assert_eq!(ran.fails(1, "cannot write").stdout, "");
}

#[cfg(target_os = "linux")]
#[test]
fn refs_are_not_saved_if_the_output_is_lost() {
    let yard = Yard::with(&[("a.syntrax", "s ref @a"), ("refs.json", "{}")]);
    let mut command = yard.command("run a.syntrax --save-refs refs.json");
    let ran = command.stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
    crate::Ran::from(ran).fails(1, "cannot write the output");
    assert_eq!(yard.text("refs.json"), "{}");
}

#[test]
fn a_bad_option_is_wrong_usage_and_a_bad_refs_file_is_bad_input() {
    let yard = Yard::with(&[("a.syntrax", "s"), ("refs.json", "{\n\"a\": 1}")]);
    for option in
        ["--start 1,1,up", "--var n", "--var $n=1", "--pole huge", "--dialect new", "--close-gap ?"]
    {
        yard.railyard(&format!("run a.syntrax {option}")).fails(2, "invalid value");
    }
    yard.railyard("run a.syntrax --load-refs refs.json").fails(3, "refs.json:2:");
    yard.railyard("run a.syntrax --load-refs none.json").fails(3, "none.json");
}

#[test]
fn relay_gets_the_entities_of_a_fresh_run_at_each_call() {
    let main = r#"
        import "./siding"
        try { siding({"n": "many"}) } catch problem { print(problem) }
        print(siding({"n": 2}).count)
        let signal = siding({"n": 1}, "11,1,east")[1]
        print(signal["name"], signal["x"], signal["line"])
    "#;
    let yard = Yard::with(&[("main.relay", main), ("siding.syntrax", "s x $n\nsigright")]);
    let output = yard.railyard("run main.relay").succeeds();
    assert!(output.starts_with("variable 'n' is 'many', but a count is"), "{output}");
    assert!(output.ends_with("\n3\nrail-signal 13.5 2\n"), "{output}");
}

#[test]
fn the_picture_and_the_words_in_the_manual_are_what_its_program_gives() {
    let manual = include_str!("../../docs/syntrax.md");
    let section = manual.split_once("## A first program").unwrap().1;
    let block =
        |kind| section.split_once(&format!("```{kind}\n")).unwrap().1.split("```").next().unwrap();
    let yard = Yard::with(&[("fork.syntrax", block("syntrax"))]);
    let ran = yard.railyard("run fork.syntrax");
    assert_eq!((&*ran.stdout, &*ran.stderr), (block("text"), ""));
    let picture = yard.railyard("run fork.syntrax --format svg").succeeds();
    assert_eq!(picture, include_str!("../../docs/syntrax-fork.svg"));
}
