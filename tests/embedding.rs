//! The edges of the embedding API. Its main paths are in `examples/embedding`, which run as tests.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use railyard::{
    Capture, Error, ErrorKind, Handle, Host, Jit, Machine, Object, Program, RunOptions, Value, Wait,
};

fn machine(script: &str, host: Host) -> Machine {
    let mut options = RunOptions::default();
    (options.stress_collector, options.jit, options.max_memory) = (true, Jit::Eager, 8 << 20);
    Machine::new(Program::from_source("a.rl", script).unwrap(), options, host).unwrap()
}

fn export(machine: &mut Machine, name: &str) -> Handle {
    machine.get("a.rl", name).unwrap()
}

#[track_caller]
fn says<T>(outcome: Result<T, Error>, words: &str) {
    let error = outcome.err().expect("it succeeded");
    assert!(error.problems[0].message.contains(words), "{error}");
}

#[test]
fn data_makes_the_round_trip() {
    let mut machine = machine("export func same(x) { return x }", Host::default());
    let same = export(&mut machine, "same");
    let entries = vec![(Value::Text("é".into()), Value::Float(0.5)), (Value::Int(2), Value::Null)];
    let value = Value::Array(vec![Value::Dict(entries), Value::Bool(true), Value::Int(1 << 40)]);
    let back: Value = machine.call(&same, (value.clone(),)).unwrap();
    assert_eq!(format!("{back:?}"), format!("{value:?}"));
    let crafted = f64::from_bits(0xFFFE_0000_0000_1000);
    assert!(machine.call::<f64>(&same, (crafted,)).unwrap().is_nan());
}

#[test]
fn a_value_of_the_wrong_type_is_an_error_on_either_side() {
    let script =
        "from host import half\nexport func f(x) { return half(x) }\nexport func g() { half() }";
    let mut machine = machine(script, Host::default().function("half", |n: i32| n / 2));
    let (f, g) = (export(&mut machine, "f"), export(&mut machine, "g"));
    says(machine.call::<i32>(&f, ("ten",)), "expected a whole number");
    says(machine.call::<String>(&f, (10,)), "expected text");
    says(machine.call::<()>(&g, ()), "argument");
    says(machine.next::<i32>(&f), "expected a generator");
    assert_eq!(machine.call::<i32>(&f, (10,)).unwrap(), 5);
}

#[test]
fn what_the_host_lacks_is_an_error_at_the_import() {
    let error = machine("\nfrom host import horn", Host::default()).run().unwrap_err();
    assert_eq!(error.problems[0].place.as_ref().unwrap().line, 2);
    says::<()>(Err(error), "'horn' from 'host'");
}

#[test]
fn copying_stops_at_a_cycle_and_at_the_memory_limit() {
    let script = "export let ring = []\nring.add(ring)\nexport var wide = [1]\nfor i in 1...60 { wide = [wide, wide] }";
    let mut machine = machine(script, Host::default());
    says(machine.get::<Value>("a.rl", "ring"), "nested over 100 deep");
    assert_eq!(machine.get::<Value>("a.rl", "wide").unwrap_err().kind, ErrorKind::Limit);
}

#[test]
fn a_handle_follows_its_value_through_collections() {
    let script = "class Tally { var n = 0\n func add(k) { self.n += [k][0] } }\nexport Tally";
    let mut machine = machine(script, Host::default());
    let class = export(&mut machine, "Tally");
    let tally: Handle = machine.call(&class, ()).unwrap();
    let add: Handle = machine.member(&tally, "add").unwrap();
    (1..=100).for_each(|k| machine.call::<()>(&add, (k,)).unwrap());
    assert_eq!(machine.member::<i32>(&tally, "n").unwrap(), 5050);
}

#[test]
fn another_machine_refuses_a_handle() {
    let [mut own, mut other] = [(); 2].map(|()| machine("export func f() { }", Host::default()));
    let f = export(&mut own, "f");
    says(other.call::<()>(&f, ()), "another machine");
    drop(own);
    says(other.spawn(&f, ()), "another machine");
}

#[test]
fn only_a_spawned_call_may_wait_and_it_is_resumed_once() {
    let (wait, output) = (Wait::default(), Capture::default());
    let given = wait.clone();
    let host = Host::default().output(output.clone()).function("ask", move || given.clone());
    let mut machine = machine("from host import ask\nexport func f() { print(ask()) }", host);
    let f = export(&mut machine, "f");
    says(machine.call::<()>(&f, ()), "cannot wait");
    says(machine.resume(&wait, 0), "no script is waiting");
    machine.spawn(&f, ()).unwrap();
    machine.resume(&wait, "yes").unwrap();
    says(machine.resume(&wait, 0), "no script is waiting");
    assert_eq!(output.take(), "yes\n");
}

#[test]
fn an_object_that_the_host_is_using_gives_an_error() {
    let state = Rc::new(RefCell::new(7));
    let host = Host::default().object("gauge", Object::new(state.clone()).getter("psi", |n| *n));
    let script = "from host import gauge\nexport func f() { return gauge.psi }\nexport func g() { gauge.psi = 1 }";
    let mut machine = machine(script, host);
    let (f, g) = (export(&mut machine, "f"), export(&mut machine, "g"));
    assert_eq!(machine.call::<i32>(&f, ()).unwrap(), 7);
    says(machine.call::<()>(&g, ()), "Cannot assign");
    let _in_use = state.borrow();
    says(machine.call::<i32>(&f, ()), "using this object");
}

#[test]
fn fractions_of_a_millisecond_add_up_over_frames() {
    let mut machine = machine("", Host::default());
    (0..600).for_each(|_| machine.advance(Duration::from_secs_f64(1.0 / 60.0)).unwrap());
    assert_eq!(machine.now(), Duration::from_secs(10));
}

#[test]
fn a_function_gets_the_same_arguments_however_it_is_entered() {
    let script = "let base = [100]
        func closed() { var n = 0\n return (a, b, c, d) => { n += 1\n return [n, a, b, c, d] } }
        export let four = closed()
        class Yard { func five(a, b, c, d = 9) { return [base[0], a, b, c, d] } }
        export let method = Yard().five";
    for jit in [Jit::Off, Jit::Eager] {
        let mut options = RunOptions::default();
        options.jit = jit;
        let program = Program::from_source("a.rl", script).unwrap();
        let mut machine = Machine::new(program, options, Host::default()).unwrap();
        let (four, method) = (export(&mut machine, "four"), export(&mut machine, "method"));
        for n in 1..=5 {
            assert_eq!(machine.call::<Vec<i32>>(&four, (1, 2, 3, 4)).unwrap(), [n, 1, 2, 3, 4]);
            assert_eq!(machine.call::<Vec<i32>>(&method, (1, 2, 3, n)).unwrap(), [100, 1, 2, 3, n]);
            assert_eq!(machine.call::<Vec<i32>>(&method, (1, 2, n)).unwrap(), [100, 1, 2, n, 9]);
            says(machine.call::<()>(&four, (1, 2, 3)), "takes 4 arguments");
        }
    }
}

#[test]
fn the_step_limit_stops_calls_that_have_no_loop() {
    for jit in [Jit::Off, Jit::Eager] {
        let mut options = RunOptions::default();
        (options.jit, options.max_steps) = (jit, Some(1000));
        let program = Program::from_source("a.rl", "export func f() { return 1 }").unwrap();
        let mut machine = Machine::new(program, options, Host::default()).unwrap();
        let f = export(&mut machine, "f");
        let error = (0..1000).find_map(|_| machine.call::<i32>(&f, ()).err());
        assert_eq!(error.map(|error| error.kind), Some(ErrorKind::Limit));
    }
}

#[test]
fn text_is_lent_to_functions_and_methods() {
    let sign = Object::new(Rc::new(RefCell::new(String::new())))
        .method("add", |sign: &mut String, word: &str| sign.push_str(word))
        .getter("text", String::clone);
    let host = Host::default().object("sign", sign);
    let host = host.function("join", |a: &str, n: i32, b: &str| format!("{a}{n}{b}"));
    let script = "from host import sign, join
        export func f(x) { sign.add(join(x, 1, \"é\"))\n return sign.text }";
    let mut machine = machine(script, host);
    let f = export(&mut machine, "f");
    assert_eq!(machine.call::<String>(&f, ("a",)).unwrap(), "a1é");
    assert_eq!(machine.call::<String>(&f, ("b",)).unwrap(), "a1éb1é");
    says(machine.call::<()>(&f, (5,)), "expected text");
}

fn trainzscript(members: &str, host: Host) -> Machine {
    let script = format!("class Cab isclass GameObject {{ {members} }};");
    let mut options = RunOptions::default();
    (options.stress_collector, options.jit) = (true, Jit::Eager);
    Machine::new(Program::from_source("cab.gs", script).unwrap(), options, host).unwrap()
}

#[test]
fn native_methods_convert_their_values_and_reach_properties() {
    let output = Capture::default();
    let cab = Object::new(Rc::new(RefCell::new(0.0)));
    let cab = cab.property("Notch", |notch: &f64| *notch, |notch, to| *notch = to);
    let lengths = |words: Vec<String>| words.iter().map(|it| it.len() as i32).collect::<Vec<_>>();
    let host = Host::default().output(output.clone()).object("Cab", cab);
    let members = r#"native float Notch(); native void Notch(float to);
        native int[] Lengths(string[] words);
        void main() {
          Notch(0.5);
          Interface.Print(Notch() + " " + Lengths(Str.Tokens("up main", " "))[1]);
        }"#;
    trainzscript(members, host.function("Lengths", lengths)).run().unwrap();
    assert_eq!(output.take(), "0.5 4\n");
}

#[test]
fn a_native_method_must_agree_with_its_host() {
    let run = |members| trainzscript(members, Host::default().function("F", |n: i32| n)).run();
    says(run("native int F(); void main() { F(); }"), "as many parameters as its host takes: 1");
    says(run("native string F(int n); void main() { F(1); }"), "expected 'string'");
    says(run("native int F(Cab cab); void main() { F(me); }"), "cannot pass");
}

#[test]
fn the_host_can_suspend_a_thread_but_not_a_handler() {
    let (wait, output) = (Wait::default(), Capture::default());
    let given = wait.clone();
    let host = Host::default().output(output.clone()).function("Ask", move || given.clone());
    let members = r#"native int Ask();
        void OnCall(Message message) { Ask(); }
        void main() {
          Interface.Print("track " + Ask());
          AddHandler(me, "call", "", "OnCall");
          SendMessage(me, "call", "");
        }"#;
    let mut machine = trainzscript(members, host);
    machine.advance(Duration::ZERO).unwrap();
    says(machine.resume(&wait, 4), "ER_ThreadError");
    assert_eq!(output.take(), "track 4\n");
    says(machine.resume(&wait, 4), "no script is waiting");
}

#[test]
fn the_host_hears_trainzscripts_log() {
    let lines = Rc::new(RefCell::new(Vec::new()));
    let heard = lines.clone();
    let host = Host::default().on_note(move |line| heard.borrow_mut().push(line.to_owned()));
    let members = r#"void main() { string s = "é?"; s[2] = 233; Interface.Log(s); }"#;
    trainzscript(members, host).run().unwrap();
    assert_eq!(*lines.borrow(), ["é\\xe9"]);
}

#[test]
fn railscript_calls_the_host_and_waits_for_it() {
    let (wait, output) = (Wait::default(), Capture::default());
    let given = wait.clone();
    let host = Host::default().output(output.clone()).function("ask", move || given.clone());
    let script =
        "INT track = CALL \"host.ask\"\nINT onward = CALL \"host.after\" WITH track\nLOG onward";
    let program = Program::from_source("a.rail", script).unwrap();
    let host = host.function("after", |track: i64| track + 1);
    let mut machine = Machine::new(program, RunOptions::default(), host).unwrap();
    machine.advance(Duration::from_secs(1)).unwrap();
    machine.resume(&wait, 4).unwrap();
    assert_eq!(output.take(), "5\n");
}
