//! What `check` says. Each snapshot has the source with its messages under their lines.

use std::fmt::Write;
use std::path::Path;

use insta::assert_snapshot;
use railyard_source::{Goal, MemoryFiles, Session, Severity};

const SCRIPT: &str = "pack/Scripts/Main.rl";

fn checked(source: &str) -> String {
    annotated(MemoryFiles::default(), Goal::Check, source)
}

fn annotated(files: MemoryFiles, goal: Goal, source: &str) -> String {
    let files = files.with(SCRIPT, source);
    let mut session = Session::new(&files, goal);
    railyard_relay::check(&mut session, Path::new(SCRIPT));
    let mut lines: Vec<_> = source.lines().map(str::to_owned).collect();
    let mut elsewhere = String::new();
    for found in &session.diagnostics {
        let span = found.span.expect("every file can be read");
        let (path, at) = (&session.sources[span.source].path, session.sources.line_column(span));
        let severity = if found.severity == Severity::Error { "error" } else { "warning" };
        let help = found.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
        let message = format!("{severity}: {}{help}", found.message);
        match lines.get_mut(at.line as usize - 1).filter(|_| path == Path::new(SCRIPT)) {
            Some(line) => write!(line, "\n{}^ {message}", " ".repeat(at.column as usize - 1)),
            None => write!(
                elsewhere,
                "\n{}:{}: {message}",
                path.file_name().unwrap().display(),
                at.line
            ),
        }
        .unwrap();
    }
    lines.join("\n") + &elsewhere
}

fn in_pack(manifest: &str) -> MemoryFiles {
    MemoryFiles::default().with("pack/Info.json", manifest)
}

#[test]
fn each_slip_gives_one_error() {
    assert_snapshot!(checked(
        r#"var speed = 3 +* 4
let name = "Shay
print(speed, name, sped)
func stop(car {
    car.halt()
}
if speed > { print(1) }
let cars = [1, 2 3]
let text = "\(speed
while true { print(cars }
class Tank { var level = ; func drain() { level = 0 } }
enum Side { left
    right }
stop(cars))
func open() {"#
    ));
}

#[test]
fn habits_from_other_languages() {
    assert_snapshot!(checked(
        r#"import math
function add(a, b) { return a + b }
const limit = 4
var count: Integer = 0
count++
count %= 2
class Hopper: Car {}
let car = new Hopper()
for (item in [1]) { print(item) }
print([1].map(x => x * 2), limit)
print('single', nil)
print(“curly”)
print(count === 1)
print(count is Int, log.info, world)
print(.5)"#
    ));
}

#[test]
fn misplaced_statements_and_members() {
    assert_snapshot!(checked(
        r#"return
yield 1
func f(a = 1, b, b = 2) { continue }
class A {
    init() { return 1 }
    init(x) {}
    var size { yield 1 }
    static func size() { return super.size }
    operator []= (i) {}
    static let version = 1
    func g() { return version }
}
enum E { a, a; init() {}; var name }
if true { import math }
export missing
f = 1
print = 2"#
    ));
}

#[test]
fn multi_line_strings() {
    assert_snapshot!(checked(
        r#"print("""text
    """)
print("""
    text""")
print("""
    fine
  short \q \u{110000}
    """)"#
    ));
}

#[test]
fn certain_faults() {
    assert_snapshot!(checked(
        r#"import math
func couple(a, b = null) { return [a, b] }
class Car {
    let id = 1
    init(name) { self.name = name }
    func load(tons) { return self.unload(tons) }
}
enum Aspect { stop, clear }
let cars = [Car("a"), Car()]
couple()
cars.push(1)
cars[cars.count / 2].load(1)
"text".toUppercase().trim(1)
Car("b").laod(5)
Car("c").id = 2
print(Aspect.claer, math.sqrt(1, 2), math.flor, cars + cars, early)
let early = 1
func onWorldLoad(context, extra) {}"#
    ));
}

#[test]
fn near_misses() {
    assert_snapshot!(checked(
        r#"class Loco {
    var speed = 0
    var x = 0
    var bell1 = false
    init() { self.boiler = 100 }
    func go() {
        self.sped = 5
        self.boilr = 90
        self.y = 1
        self.bell2 = true
    }
}
func halt(loco) { loco.Speed = 0 }
func onWorldload(context) {}"#
    ));
}

#[test]
fn unused_and_unreachable() {
    assert_snapshot!(checked(
        r#"import log
from math import floor, ceil
var spare = 1
var _kept = 2
export let shared = 3
func pick(ignored) {
    func helper() {}
    for each in [1] {
        if floor(1) > 0 { continue } else { break }
        print("never")
    }
    while true { if shared > 1 { break } }
    switch shared { case 1: return 1; default: throw "no" }
    print("never")
}"#
    ));
}

#[test]
fn syntax_that_the_game_may_refuse() {
    let source = r#"/* note */
print(steps(), [1, 2,])
func steps() { yield 1 }
try { steps().next() } catch { }
for letter in "abc" { print(letter) }
for step in steps() { print(step) }"#;
    assert_snapshot!(checked(source));
    let test = format!("{source}\nimport sim\nsim.advance(1)");
    assert_eq!(checked(&test), test);
}

#[test]
fn what_may_well_be_right_is_left_alone() {
    let source = r#"from railroader import world
class Base {
    func run() { return self.step(1) + self.cache }
    func size(a) { return a }
    func twice() { return self.size(1, 2) }
}
class Child is Base {
    func step(n) { return n }
    func size(a, b) { return a + b }
}
var items = []
func reset(base) {
    items = "now text"
    base.cache = items.trim()
    world.anythingAtAll(1)
    return Child().cache
}"#;
    assert_eq!(checked(source), source);
}

#[test]
fn a_pack_with_unseen_parts_is_checked_but_not_built() {
    let source = "import teleporter\nfrom railroader import extras\nteleporter.go(extras)";
    let with_dll = r#"{"identifier": "a/b", "assemblies": ["B.dll"]}"#;
    let with_other = r#"{"dependencies": {"required": ["c/d >=1.0"]}}"#;
    let with_game = r#"{"dependencies": {"required": ["rr/game >=0.6.3"]}}"#;
    let warned = annotated(in_pack(with_dll), Goal::Check, source);
    assert_eq!(annotated(in_pack(with_other), Goal::Check, source), warned);
    assert_snapshot!(
        [
            warned,
            annotated(in_pack(with_dll), Goal::Build, source),
            annotated(in_pack(with_game), Goal::Check, source),
        ]
        .join("\n\n")
    );
}

#[test]
fn imports_that_lead_nowhere() {
    let manifest = r#"{"identifier": "a/b", "exports": {"./Tools": "Scripts/Kit.rl", "./Out": "../secret.rl"}}"#;
    let files = (in_pack(manifest).with("secret.rl", ""))
        .with("pack/Scripts/Kit.rl", "export let spanner = 1\nlet hammer = 2");
    assert_snapshot!(annotated(
        files,
        Goal::Check,
        r#"import maths
import "math" as quoted
import "a/Tols"
import "./Kit.rl" as kit
from "./Kit" import spaner, hammer
import "../../secret"
import "a/Out"
import "/secret" as absolute"#
    ));
}

#[test]
fn a_broken_manifest_is_reported_at_its_line() {
    assert_snapshot!(annotated(in_pack("{\n  \"exports\": [\"a\"]\n}"), Goal::Check, "print(1)"));
}

#[test]
fn an_export_without_a_file_is_reported_though_nothing_imports_it() {
    let manifest = r#"{"exports": {
        "./Main": "Scripts/Main.rl",
        "./Fares": "Scripts/Fare.rl"
    }}"#;
    assert_eq!(
        annotated(in_pack(manifest), Goal::Check, "print(1)"),
        "print(1)\nInfo.json:3: warning: \
         the export './Fares' names 'Scripts/Fare.rl', but there is no such file"
    );
}

#[test]
fn a_script_in_a_subfolder_is_checked_as_its_pack_runs_it() {
    let helper = "pack/Scripts/Signals/Lamp.rl";
    let files = in_pack("{}")
        .with(helper, "import \"Colours\"\nprint(Colours.red)")
        .with("pack/Scripts/Colours.rl", "export let red = 1");
    let mut session = Session::new(&files, Goal::Check);
    railyard_relay::check(&mut session, Path::new(helper));
    assert!(session.diagnostics.is_empty(), "{:?}", session.diagnostics);
}

#[test]
fn lone_carriage_returns_are_refused() {
    assert!(checked("// A note\rprint(1)\r").contains("save it with LF or CRLF"));
}
