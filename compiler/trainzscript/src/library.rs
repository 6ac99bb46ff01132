//! The built-in classes, which are written in TrainzScript. A class is parsed when first named.
//!
//! The library has a few forms that scripts lack:
//!
//! - A name that starts with `$` is hidden from scripts, and public to the library.
//! - `$open class`: the game's class has members that ours lacks.
//! - `$unknown A, B;` names such members one by one, so that any other name is a mistake.
//! - `$recorded` on a prototype: a call does nothing but go into the trace.
//! - A `native` method is the import `trainz.Class.Method`, and is not given `me`.
//!
//! A class starts at the start of a line, and no other line does but for braces and comments.

use std::ops::Range;

use ahash::AHashMap;
use bumpalo::Bump;
use railyard_source::{SourceId, Sources};

use crate::parser::parse_library;
use crate::tree;

macro_rules! files {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../library/", $name)))),*]
    };
}

const FILES: [(&str, &str); 8] = files![
    "core.gs",
    "objects.gs",
    "text.gs",
    "soup.gs",
    "assets.gs",
    "world.gs",
    "railway.gs",
    "game.gs"
];

/// The game's files that are not named after a class.
const OTHER_GAME_FILES: [&str; 7] = [
    "gs",
    "common",
    "asyncobjectsearch",
    "listitempropertyhandler",
    "oachatchannel",
    "signalinteriordatastructure",
    "trackcircuit",
];

pub(crate) struct Library {
    /// Each class's file, and its place there.
    places: AHashMap<&'static str, (usize, Range<usize>)>,
    sources: [Option<SourceId>; FILES.len()],
}

impl Library {
    pub fn index() -> Self {
        let mut places = AHashMap::with_capacity(256);
        for (file, (_, text)) in FILES.iter().enumerate() {
            let mut end = text.len();
            for start in memchr::memrchr_iter(b'\n', text.as_bytes()).map(|at| at + 1) {
                if let Some(name) = class_declared_by(&text[start..]) {
                    places.insert(name, (file, start..end));
                    end = start;
                }
            }
        }
        Self { places, sources: Default::default() }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.places.keys().copied()
    }

    /// Whether the game comes with a file of this name.
    pub fn has_game_file(&self, name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        name.strip_suffix(".gs").is_some_and(|stem| {
            self.names().chain(OTHER_GAME_FILES).any(|known| known.eq_ignore_ascii_case(stem))
        })
    }

    pub fn parse<'a>(
        &mut self,
        name: &str,
        arena: &'a Bump,
        sources: &mut Sources,
    ) -> Option<&'a tree::Class<'a>> {
        let (file, place) = self.places.get(name)?.clone();
        let (path, text) = FILES[file];
        let source = *self.sources[file]
            .get_or_insert_with(|| sources.add(format!("built-in {path}"), text.as_bytes()));
        let (parsed, problems) = parse_library(arena, source, text.as_bytes(), place);
        debug_assert_eq!(problems, [], "in the built-in class {name}");
        parsed.classes.first()
    }
}

fn class_declared_by(line: &str) -> Option<&str> {
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '$' || letter == '_';
    if !line.starts_with(is_word) {
        return None;
    }
    line.split(|letter| !is_word(letter)).skip_while(|&word| word != "class").nth(1)
}

#[cfg(test)]
mod tests {
    use railyard_source::{Goal, MemoryFiles, Session};

    use super::*;
    use crate::check::{Model, Origin};
    use crate::load::Project;
    use crate::tree::Modifier;
    use crate::typed::Type;

    /// No user is told of an error in the library, so this is the only place to hear of one.
    #[test]
    fn every_built_in_class_checks() {
        let (arena, files) = (Bump::new(), MemoryFiles::default());
        let mut session = Session::new(&files, Goal::Check);
        let mut model = Model::check(&arena, &mut session, Project::new(&arena));
        for name in Library::index().names() {
            let class = model.class_named(Origin::Library, name).unwrap();
            assert!(model.initializer(class).is_sound, "{name}");
            assert_eq!(model[class].parents.len(), model[class].tree.parents.len(), "{name}");
            for id in model[class].methods.clone() {
                let method = &model[id];
                let is_hosted = method.is(Modifier::Native) || method.is(Modifier::Recorded);
                let is_typed =
                    method.result != Type::UNKNOWN && !method.params.contains(&Type::UNKNOWN);
                let is_sound = model.body(id).map_or(is_hosted, |body| body.is_sound);
                assert!(is_typed && is_sound, "{name}.{}", model[id].name());
            }
        }
    }

    #[test]
    fn no_class_is_declared_twice() {
        let lines = FILES.iter().flat_map(|(_, text)| text.lines());
        assert_eq!(lines.filter_map(class_declared_by).count(), Library::index().names().count());
    }
}
