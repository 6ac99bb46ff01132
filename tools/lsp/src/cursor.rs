//! What is being typed. A half-written statement has no tree, so this reads the text backwards.

pub struct Cursor<'a> {
    pub offset: u32,
    /// Where the word under way starts.
    pub word_start: u32,
    /// After a dot, what comes before it: `a.b(1).` gives `a` and `b(`. It is empty if that does
    /// not start with a name.
    pub receiver: Option<Vec<Link<'a>>>,
}

#[derive(Debug, PartialEq)]
pub struct Link<'a> {
    pub name: &'a str,
    /// The opening bracket of each call and index that follows it.
    pub brackets: Vec<char>,
}

impl<'a> Cursor<'a> {
    pub fn at(text: &'a str, offset: u32) -> Self {
        let (before, _) = split_last_word(&text[..offset as usize]);
        let receiver = before_dot(before).map(|receiver| links(receiver).unwrap_or_default());
        Cursor { offset, word_start: before.len() as u32, receiver }
    }
}

pub fn split_last_word(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(|it: char| it.is_alphanumeric() || it == '_').len())
}

/// Two dots are part of a range.
fn before_dot(text: &str) -> Option<&str> {
    let before = text.strip_suffix('.').filter(|before| !before.ends_with('.'))?;
    Some(before.trim_end_matches('?').trim_end())
}

fn links(mut text: &str) -> Option<Vec<Link<'_>>> {
    let mut links = Vec::new();
    loop {
        let mut brackets = Vec::new();
        while text.ends_with([')', ']']) {
            let mut depth = 0;
            let (at, opener) = text.char_indices().rev().find(|&(_, character)| {
                depth += i32::from(")]".contains(character)) - i32::from("([".contains(character));
                depth == 0
            })?;
            brackets.push(opener);
            text = &text[..at];
        }
        brackets.reverse();
        let (before, name) = split_last_word(text);
        links.push(Link { name: Some(name).filter(|name| !name.is_empty())?, brackets });
        match before_dot(before) {
            Some(receiver) => text = receiver,
            None => return Some(links.into_iter().rev().collect()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn receiver(text: &str) -> Option<Vec<Link<'_>>> {
        Cursor::at(text, text.len() as u32).receiver
    }

    #[test]
    fn a_receiver_is_read_back_to_its_first_name() {
        let link = |name, brackets: &str| Link { name, brackets: brackets.chars().collect() };
        assert_eq!(
            receiver("x = zug?.cars(f(1))[0].na"),
            Some(vec![link("zug", ""), link("cars", "([")])
        );
        assert_eq!(receiver("(a + b)."), Some(vec![]));
        assert_eq!(receiver("1...las"), None);
    }
}
