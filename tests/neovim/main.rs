//! The language server, driven by Neovim's own client. Run it with `cargo test --test neovim`.
//!
//! Columns here count bytes, as Neovim's do, so each line with an accent or an emoji also tests
//! that the two sides agree on positions.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

/// Each step is a file, an action, the text before the cursor, and the text to type or new name.
fn edit<const N: usize>(files: &[(&str, &str)], steps: [[&str; 4]; N]) -> [Value; N] {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path().join("gare du métro");
    fs::create_dir(&folder).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    let steps = steps.map(|[file, action, after, text]| json!({"file": file, "action": action, "after": after, "text": text}));
    let output = Command::new("nvim")
        .args([
            "--headless",
            "--clean",
            "-n",
            "-c",
            "lua dofile(vim.env.RAILYARD_DRIVER)",
            "-c",
            "qall!",
        ])
        .env("RAILYARD", env!("CARGO_BIN_EXE_railyard"))
        .env("RAILYARD_DRIVER", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/neovim/driver.lua"))
        .env("RAILYARD_STEPS", json!(steps.as_slice()).to_string())
        .envs(["XDG_CACHE_HOME", "XDG_STATE_HOME"].map(|name| (name, temporary.path())))
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .expect("this test needs Neovim, as nvim");
    let results =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap);
    let stderr = String::from_utf8_lossy(&output.stderr);
    results.collect::<Vec<_>>().try_into().unwrap_or_else(|found| panic!("{found:#?}\n{stderr}"))
}

fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_offers(completions: &Value, wanted: &[&str], unwanted: &[&str]) {
    let labels = each(completions, "label");
    assert!(wanted.iter().all(|label| labels.contains(label)), "{labels:?}");
    assert!(!unwanted.iter().any(|label| labels.contains(label)), "{labels:?}");
}

#[track_caller]
fn assert_says(value: &Value, text: &str) {
    assert!(value.to_string().contains(text), "{value}");
}

#[test]
fn relay() {
    let stock = "// Tons, with the load.\nexport func weigh(car) { return car.tons }\n\
                 export class Wagon {\n    var tons = 9\n    func load(n) { self.tons += n }\n}\n";
    let main = "from \"./stock\" import weigh, Wagon\nimport math\n\
                let wagon = Wagon()\nprint(\"🚂é\", weigh(wagon))\nfunc f(inner) {  }\n";
    let other = "import \"./stock\"\nprint(stock.weigh)\n";
    let [
        hover,
        definition,
        references,
        outline,
        clash,
        fixed,
        renamed,
        broken,
        members,
        _,
        library,
        scope,
    ] = edit(
        &[("stock.relay", stock), ("main.relay", main), ("other.relay", other)],
        [
            ["main.relay", "hover", "é\", we", ""],
            ["main.relay", "definition", "é\", we", ""],
            ["stock.relay", "references", "func we", ""],
            ["stock.relay", "documentSymbol", "", ""],
            ["main.relay", "rename", "é\", we", "wagon"],
            ["stock.relay", "rename", "func lo", "fill"],
            ["main.relay", "rename", "é\", we", "mass"],
            ["main.relay", "type", "(wagon))", "; print(wagn); wagon."],
            ["main.relay", "completion", "; wagon.", ""],
            ["main.relay", "type", "; wagon.", "tons; math.pi"],
            ["main.relay", "completion", "; math.", ""],
            ["main.relay", "completion", "(inner) { ", ""],
        ],
    );
    assert_eq!(hover["contents"]["value"], "func weigh(car)\n\nTons, with the load.");
    assert_eq!(definition, json!(["stock.relay:2:13"]));
    assert_eq!(
        references,
        json!(["main.relay:1:23", "main.relay:4:17", "other.relay:2:13", "stock.relay:2:13"])
    );
    assert_eq!(each(&outline, "name"), ["weigh", "Wagon"]);
    assert_eq!(each(&outline[1]["children"], "name"), ["tons", "load"]);
    assert_says(&clash, "the name of something else");
    assert_says(&fixed, "cannot be renamed");
    for (name, text) in [("main.relay", main), ("other.relay", other), ("stock.relay", stock)] {
        assert_eq!(renamed[name], text.trim_end().replace("weigh", "mass"));
    }
    assert_says(&broken, "4:37: ");
    assert_says(&broken, "did you mean 'wagon'?");
    assert_offers(&members, &["tons", "load"], &["count", "wagon"]);
    assert_offers(&library, &["sqrt"], &["tons"]);
    assert_offers(&scope, &["inner", "wagon", "print", "while"], &["car"]);
}

#[test]
fn trainzscript() {
    let base = "class Lamp {\n  int hidden;\n  public void Light(int watts);\n  public void Light(int watts) {}\n};\n";
    let main = "include \"lamp.gs\"\nclass Bright isclass Lamp { public void Light(int watts) {} };\n\
                class Yard isclass GameObject {\n  void Go(Lamp[] lamps) {\n    /* свет */ lamps[0].Light(1);\n  }\n};\n";
    let [hover, definition, references, outline, renamed, fixed, broken, members, scope] = edit(
        &[("lamp.gs", base), ("yard.gs", main)],
        [
            ["yard.gs", "hover", "].Li", ""],
            ["yard.gs", "definition", "].Li", ""],
            ["yard.gs", "references", "*/ lam", ""],
            ["yard.gs", "documentSymbol", "", ""],
            ["yard.gs", "rename", "].Li", "Shine"],
            ["yard.gs", "rename", "isclass Game", "Thing"],
            ["yard.gs", "type", "(1);", " lamps[1]."],
            ["yard.gs", "completion", "[1].", ""],
            ["yard.gs", "completion", "(1); ", ""],
        ],
    );
    assert_eq!(hover["contents"]["value"], "void Lamp.Light(int watts)");
    assert_eq!(definition, json!(["lamp.gs:4:15"]));
    assert_eq!(references, json!(["yard.gs:4:18", "yard.gs:5:20"]));
    assert_eq!(each(&outline, "name"), ["Bright", "Yard"]);
    for (name, text) in [("lamp.gs", base), ("yard.gs", main)] {
        assert_eq!(renamed[name], text.trim_end().replace("Light", "Shine"));
    }
    assert_says(&fixed, "it belongs to the game");
    assert_says(&broken, "expected");
    assert_offers(&members, &["Shine"], &["hidden", "Go"]);
    assert_offers(&scope, &["lamps", "Go", "Sleep", "Router", "while"], &["watts"]);
}

#[test]
fn railscript() {
    let main = "INT tel = 1\nLOG \"één\" + tel\nCALL \"seinen\" WITH tel\nALS block[\"West\"].occupied DAN\nLOG  tel EINDE\n";
    let files = [
        ("railyard.toml", "entry = \"main.rail\"\nlayout = \"layout.toml\"\n"),
        (
            "layout.toml",
            "[[block]]\nlength = 900\nname = \"West\"\n[[block]]\nlength = 900\nname = \"Süd 2\"\n[[feedback]]\nname = \"K1\"\n",
        ),
        ("main.rail", main),
        ("seinen.rail", "PARAMS INT n\nLOG n\n"),
    ];
    let [hover, script, references, objects, properties, renamed, formatted, broken] = edit(
        &files,
        [
            ["main.rail", "hover", "].occ", ""],
            ["main.rail", "definition", "\"sei", ""],
            ["main.rail", "references", "INT te", ""],
            ["main.rail", "completion", "block[\"", ""],
            ["main.rail", "completion", "\"].", ""],
            ["main.rail", "rename", "+ te", "zähler"],
            ["main.rail", "formatting", "", ""],
            ["main.rail", "type", "\"West", "en"],
        ],
    );
    assert_says(&hover, "occupied: BOOLEAN");
    assert_eq!(script, json!(["seinen.rail:1:1"]));
    assert_eq!(
        references,
        json!(["main.rail:1:5", "main.rail:2:15", "main.rail:3:20", "main.rail:5:6"])
    );
    assert_eq!(each(&objects, "label"), ["West", "Süd 2"]);
    assert_offers(&properties, &["occupied", "name"], &["speed"]);
    assert_eq!(renamed["main.rail"], main.trim_end().replace("tel", "zähler"));
    assert_says(&formatted, r"DAN\n    LOG zähler\nEINDE");
    assert_says(&broken, "4:11: ");
    assert_says(&broken, "Westen");
}

#[test]
fn syntrax() {
    let text = "/* 🚂\n*/ s ref @exit /* é */ l90 @exit sx2\n";
    let [hover, definition, refs, words, tokens, renamed, broken] = edit(
        &[("a.syntrax", text)],
        [
            ["a.syntrax", "hover", "l9", ""],
            ["a.syntrax", "definition", "l90 @ex", ""],
            ["a.syntrax", "completion", "l90 @", ""],
            ["a.syntrax", "completion", "l90 ", ""],
            ["a.syntrax", "semanticTokens/full", "", ""],
            ["a.syntrax", "rename", "l90 @ex", "out"],
            ["a.syntrax", "type", "sx2", " sigrihgt"],
        ],
    );
    assert_says(&hover, "Turns 90 degrees left.");
    assert_eq!(definition, json!(["a.syntrax:2:11"]));
    assert_eq!(each(&refs, "label"), ["exit"]);
    assert_offers(&words, &["sigright", "powerleft"], &["exit"]);
    // A comment of five UTF-16 units, its two on the next line, and then a keyword.
    assert_eq!(
        tokens["data"].as_array().unwrap()[..15],
        [0, 0, 5, 13, 0, 1, 0, 2, 13, 0, 0, 3, 1, 10, 0]
    );
    assert_eq!(renamed["a.syntrax"], text.trim_end().replace("exit", "out"));
    assert_eq!(broken, json!(["2:37: unknown word 'sigrihgt'\ndid you mean 'sigright'?"]));
}
