//! The command lines of railyard and its peers.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;

pub struct Railyard {
    /// Absolute, because a case runs in its own folder.
    binary: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Jit {
    Off,
    Auto,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Peer {
    Lua,
    LuajitOff,
    Luajit,
    Node,
}

impl Railyard {
    pub fn at(binary: &Path) -> Result<Self> {
        let missing = || format!("{} is not built; try `cargo build --release`", binary.display());
        Ok(Self { binary: binary.canonicalize().with_context(missing)? })
    }

    pub fn command(&self, jit: Jit, script: &Path) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(["run", "--jit", &name_of(jit)]).arg(script);
        command
    }

    pub fn build(&self, script: &Path, bytecode: &Path) -> Command {
        let mut command = Command::new(&self.binary);
        command.arg("build").arg(script).arg("-o").arg(bytecode);
        command
    }
}

impl Peer {
    /// Runs the script's twin: the file beside it with the same name, in this peer's language.
    pub fn command(self, script: &Path) -> Command {
        let (program, flag, extension) = match self {
            Peer::Lua => ("lua5.4", None, "lua"),
            Peer::LuajitOff => ("luajit", Some("-joff"), "lua"),
            Peer::Luajit => ("luajit", None, "lua"),
            Peer::Node => ("node", None, "js"),
        };
        let mut command = Command::new(program);
        command.args(flag).arg(script.with_extension(extension));
        if self == Peer::Node {
            // Reading extra certificates slows Node's start, which would count in our favour.
            command.env_remove("NODE_EXTRA_CA_CERTS");
        }
        command
    }
}

/// A choice as it is spelled on the command line.
pub fn name_of(choice: impl ValueEnum) -> String {
    choice.to_possible_value().expect("no choice is hidden").get_name().to_owned()
}
