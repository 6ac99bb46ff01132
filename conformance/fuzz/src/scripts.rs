//! Damaged scripts, which must get a plain error or else run.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use railyard::{Compiler, MemoryFiles};

use crate::damage::damage;
use crate::run::{Tier, plainly, run_untrusted};
use crate::{Fuzzer, Reach, corpus};

pub struct Scripts {
    path: PathBuf,
    examples: Vec<Vec<u8>>,
}

impl Scripts {
    /// The extensions belong to one language.
    pub fn ending_in(extensions: &[&str]) -> Self {
        let is_script =
            |path: &Path| extensions.iter().any(|it| path.extension() == Some(it.as_ref()));
        let examples = corpus::files(is_script).into_iter().map(|(_, bytes)| bytes).collect();
        Self { path: Path::new("damaged").with_extension(extensions[0]), examples }
    }
}

impl Fuzzer for Scripts {
    fn examples(&self) -> &[Vec<u8>] {
        &self.examples
    }

    fn mutate(&self, input: &mut Vec<u8>, rng: &mut Rng) {
        damage(input, &self.examples, rng);
    }

    fn judge(&self, input: &[u8]) -> Result<Reach, String> {
        let files = MemoryFiles::default().with(&self.path, input);
        let files = files.with("layout.toml", corpus::LAYOUT);
        let compiler = Compiler::new(&files).layout(Some("layout.toml".into()));
        plainly(&compiler.check(&[&self.path]))?;
        let built = compiler.build(&[&self.path]);
        let formatted = railyard::format(&files, &self.path, None);
        formatted.err().iter().try_for_each(|error| plainly(&error.problems))?;
        // Compiling to native code takes many times as long as all the rest.
        let tiers = if input.len().is_multiple_of(16) { Tier::COMPILED } else { &[] };
        match built {
            Ok(program) => run_untrusted(&program, tiers),
            Err(error) => plainly(&error.problems).map(|()| Reach::Refused),
        }
    }
}
