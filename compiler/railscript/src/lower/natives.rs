//! The natives that compiled scripts import. Their names and signatures are stored in `.rbc`
//! files. The library documents what each does.

use railyard_bytecode::Type::{Any, Bool, Float, Int, List, Long, Null, Text};
use railyard_bytecode::{Element, ImportId, Signature};
use railyard_ir::Module;
use railyard_source::FOREIGN_IMPORT;

macro_rules! natives {
    ($($variant:ident = $name:expr, [$($param:expr),*] $(+ $variadic:literal)? => $result:expr;)*) => {
        #[derive(Clone, Copy)]
        pub(super) enum Native {
            $($variant,)*
        }

        impl Native {
            fn import(self, module: &mut Module) -> ImportId {
                match self {
                    $(Self::$variant => {
                        let variadic = false $(|| $variadic == "...")?;
                        module.import($name, Signature { params: vec![$($param),*], variadic, result: $result })
                    })*
                }
            }
        }
    };
}

natives! {
    Print = "railscript.print", [Any] => Text;
    SymbolName = "railscript.symbolName", [Int] => Text;
    Calculate = "railscript.calculate", [Any, Int, Any] => Any;
    Negate = "railscript.negate", [Any] => Any;
    Compare = "railscript.compare", [Any, Int, Any] => Bool;
    Finite = "railscript.finite", [Float] => Float;
    ToInt = "railscript.toInt", [Any] => Long;
    ToDecimal = "railscript.toDecimal", [Any] => Float;
    ToText = "railscript.toText", [Any] => Text;
    ToBoolean = "railscript.toBoolean", [Any] => Bool;
    Log = "railscript.log", [Any] => Null;

    Select = "railscript.select", [Int, Text] => Int;
    All = "railscript.all", [Int] => List(Element::Int);
    NameOrNull = "railscript.nameOrNull", [Any] => Any;
    Narrow = "railscript.narrow", [Int, Int] => Int;
    Function = "railscript.function", [Int, Long] => Long;
    Read = "railscript.read", [Long, Int] => Any;
    ReadOptional = "railscript.readOptional", [Long, Int] => Any;
    Write = "railscript.write", [Long, Int, Any] => Null;

    Play = "railscript.play", [Int] => Null;
    Switch = "railscript.switch", [Any, Int, Long, Int] => Null;
    DriveVia = "railscript.driveVia", [Int, Int, Bool] => Null;
    DriveTo = "railscript.driveTo", [Int, Int, Any] => Null;
    Reserve = "railscript.reserve", [Int, List(Element::Int)] => Bool;
    Release = "railscript.release", [Int, List(Element::Int)] => Bool;

    Wait = "railscript.wait", [Int, Long] => Null;
    Watch = "railscript.watch", [Int] => Null;
    Pick = "railscript.pick", [] => Null;
    AwaitChange = "railscript.awaitChange", [] => Null;
    Listen = "railscript.listen", [Int, Bool] => Null;
    Trigger = "railscript.trigger", [Int, Int, Int] => Null;
    AnswerKind = "railscript.answerKind", [Int] => Int;
    Ask = "railscript.ask", [Int, Text, Int] => Null;
    Answer = "railscript.answer", [Int] => Any;

    Begin = "railscript.begin", [] => Null;
    Announce = "railscript.announce", [] => Null;
    Run = "railscript.run", [Int] + "..." => Null;
    RunThis = "railscript.runThis", [Int] + "..." => Null;
    RunForeign = "railscript.runForeign", [Int, Any] + "..." => Null;
    Enter = "railscript.enter", [Int] => Int;
    Leave = "railscript.leave", [Int] => Null;
    ManualEvent = "railscript.manualEvent", [Int] => Long;
    Step = "railscript.step", [Int] => Null;

    Foreign = FOREIGN_IMPORT, [Text] => Any;
}

/// The natives that a module has imported so far.
pub(super) struct Imports([Option<ImportId>; Native::Foreign as usize + 1]);

impl Default for Imports {
    fn default() -> Self {
        Self([None; _])
    }
}

impl Imports {
    pub(super) fn get(&mut self, module: &mut Module, native: Native) -> ImportId {
        *self.0[native as usize].get_or_insert_with(|| native.import(module))
    }
}
