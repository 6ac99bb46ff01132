//! How often each line ran, and its form as an lcov tracefile.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    files: BTreeMap<PathBuf, BTreeMap<u32, u64>>,
}

impl Coverage {
    /// Notes that a line has code, and that it ran `hits` more times.
    pub fn add(&mut self, path: PathBuf, line: u32, hits: u64) {
        *self.files.entry(path).or_default().entry(line).or_default() += hits;
    }

    pub fn merge(&mut self, other: &Coverage) {
        for (path, lines) in &other.files {
            lines.iter().for_each(|(&line, &hits)| self.add(path.clone(), line, hits));
        }
    }

    /// How many lines ran, and how many have code.
    pub fn totals(&self) -> (usize, usize) {
        let hits = self.files.values().flat_map(BTreeMap::values);
        (hits.clone().filter(|&&count| count > 0).count(), hits.count())
    }

    pub fn to_lcov(&self) -> String {
        let mut text = String::new();
        for (path, lines) in &self.files {
            let _ = writeln!(text, "SF:{}", path.display());
            for (line, hits) in lines {
                let _ = writeln!(text, "DA:{line},{hits}");
            }
            let ran = lines.values().filter(|&&hits| hits > 0).count();
            let _ = writeln!(text, "LF:{}\nLH:{ran}\nend_of_record", lines.len());
        }
        text
    }

    /// Reads what [`to_lcov`](Self::to_lcov) wrote.
    pub fn from_lcov(text: &str) -> Self {
        let (mut coverage, mut path) = (Self::default(), "");
        for record in text.lines() {
            path = record.strip_prefix("SF:").unwrap_or(path);
            if let Some((line, hits)) = record.strip_prefix("DA:").and_then(|da| da.split_once(','))
                && let (Ok(line), Ok(hits)) = (line.parse(), hits.parse())
            {
                coverage.add(path.into(), line, hits);
            }
        }
        coverage
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_add_up() {
        let mut total = Coverage::from_lcov("SF:a.rl\nDA:1,2\nDA:3,0\nDA:4,0\nend_of_record\n");
        total.merge(&Coverage::from_lcov("SF:a.rl\nDA:1,1\nDA:3,5\nend_of_record\n"));
        assert_eq!(total.to_lcov(), "SF:a.rl\nDA:1,3\nDA:3,5\nDA:4,0\nLF:3\nLH:2\nend_of_record\n");
    }
}
