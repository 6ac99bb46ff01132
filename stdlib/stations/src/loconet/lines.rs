//! Cutting a byte stream into lines, and the hexadecimal in them.

/// A message has at most 127 bytes, of three characters each.
const LONGEST: usize = 512;

#[derive(Default)]
pub(super) struct Lines {
    /// One byte past the longest marks a line that is being skipped.
    held: Vec<u8>,
}

impl Lines {
    /// Gives each whole line as its first word and the rest.
    pub fn feed(&mut self, bytes: &[u8], mut take: impl FnMut(&str, &str)) {
        for &byte in bytes {
            if byte == b'\r' || byte == b'\n' {
                if let (Ok(line), 1..=LONGEST) = (str::from_utf8(&self.held), self.held.len()) {
                    let (word, rest) = line.trim().split_once(' ').unwrap_or((line, ""));
                    take(word, rest.trim_start());
                }
                self.held.clear();
            } else if self.held.len() <= LONGEST {
                self.held.push(byte);
            }
        }
    }
}

pub(super) fn line(word: &str, bytes: &[u8]) -> Vec<u8> {
    let digits: String = bytes.iter().map(|byte| format!(" {byte:02X}")).collect();
    format!("{word}{digits}\r\n").into_bytes()
}

pub(super) fn bytes_in(text: &str) -> Option<Vec<u8>> {
    text.split_ascii_whitespace().map(|byte| u8::from_str_radix(byte, 16).ok()).collect()
}
