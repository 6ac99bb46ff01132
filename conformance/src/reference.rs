//! Which cases cover each section of a reference page, and how they fared.
//!
//! A section is covered by the cases that it links to, as files or as folders.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

use crate::{Case, Outcome};

/// A Markdown page, cut at its second-level headings.
pub struct Reference {
    pub path: PathBuf,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub title: String,
    /// The canonical paths of those links that lead to a file or folder.
    targets: Vec<PathBuf>,
}

impl Reference {
    pub fn read(path: &Path) -> io::Result<Self> {
        let bytes = fs::read(path)?;
        let page = railyard_source::decode_text(&bytes).map_err(io::Error::other)?;
        let (mut sections, mut in_title) = (Vec::<Section>::new(), false);
        for event in Parser::new(&page) {
            match (event, sections.last_mut()) {
                (Event::Start(Tag::Heading { level: HeadingLevel::H2, .. }), _) => {
                    sections.push(Section { title: String::new(), targets: Vec::new() });
                    in_title = true;
                }
                (Event::End(TagEnd::Heading(_)), _) => in_title = false,
                (Event::Text(words) | Event::Code(words), Some(section)) if in_title => {
                    section.title += &words;
                }
                (Event::Start(Tag::Link { dest_url, .. }), Some(section)) => {
                    section.targets.extend(path.with_file_name(&*dest_url).canonicalize());
                }
                _ => {}
            }
        }
        Ok(Self { path: path.to_owned(), sections })
    }
}

impl Section {
    pub fn is_covered_by(&self, case: &Case) -> bool {
        let is_linked = |path: PathBuf| self.targets.iter().any(|target| path.starts_with(target));
        case.path.canonicalize().is_ok_and(is_linked)
    }
}

/// A Markdown report, and the titles of the sections that no case covers.
pub fn conformance_report(references: &[Reference], outcomes: &[Outcome]) -> (String, Vec<String>) {
    let mut failed_modes = BTreeMap::<_, (&Case, Vec<String>)>::new();
    for Outcome { case, mode, fault, .. } in outcomes {
        let (_, modes) = failed_modes.entry(&case.path).or_insert((case, Vec::new()));
        modes.extend(fault.as_ref().map(|_| mode.to_string()));
    }
    let (mut report, mut empty) = (String::from("# Conformance report\n"), Vec::new());
    for reference in references {
        let _ = writeln!(report, "\n## {}", code(&reference.path));
        for section in &reference.sections {
            let covering = failed_modes.values().filter(|(case, _)| section.is_covered_by(case));
            let covering: Vec<_> = covering.collect();
            let passed = covering.iter().filter(|(_, failed)| failed.is_empty()).count();
            let (title, total) = (section.title.replace('<', "&lt;"), covering.len());
            let _ = writeln!(report, "\n### {title}\n\n{passed} of {total} cases pass.\n");
            for (case, failed) in &covering {
                let _ = match failed.join(", ").as_str() {
                    "" => writeln!(report, "- {}: passed", code(&case.path)),
                    modes => writeln!(report, "- {}: **failed** ({modes})", code(&case.path)),
                };
            }
            if covering.is_empty() {
                empty.push(format!("'{}' in {}", section.title, reference.path.display()));
            }
        }
    }
    (report, empty)
}

fn code(path: &Path) -> String {
    format!("`{}`", path.to_string_lossy().replace(['`', '\n'], "\u{fffd}"))
}
