//! Shortens a run of words with counts and brackets, in forms that the mod accepts.

/// The most phrases in a repeated group. It keeps the search linear.
const LONGEST_GROUP: usize = 64;

pub fn fold(words: &[&str]) -> Vec<String> {
    let phrases: Vec<_> = words.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect();
    let (mut folded, mut rest) = (Vec::new(), &phrases[..]);
    while !rest.is_empty() {
        let (length, times) = best_repeat(rest).unwrap_or((1, 1));
        let group: Vec<_> =
            rest[..length].iter().map(|&(word, times)| phrase(word, times)).collect();
        let group = group.join(" ");
        folded.push(if times == 1 { group } else { format!("[{group}] x {times}") });
        rest = &rest[length * times..];
    }
    folded
}

/// The length and count of the repeat at the start of `items` that saves the most.
fn best_repeat<T: PartialEq>(items: &[T]) -> Option<(usize, usize)> {
    let repeats = (2..=LONGEST_GROUP.min(items.len() / 2)).map(|length| {
        (length, items.chunks_exact(length).take_while(|chunk| **chunk == items[..length]).count())
    });
    repeats.filter(|&(_, times)| times > 1).max_by_key(|&(length, times)| length * (times - 1))
}

fn phrase(word: &str, times: usize) -> String {
    match (word, times) {
        (_, 1) => word.to_owned(),
        ("l" | "r", 2) => format!("{word}45"),
        ("l" | "r", 4) => format!("{word}90"),
        ("l" | "r" | "s", _) => format!("{word} x {times}"),
        // The mod takes a bare count only after a move.
        _ => format!("[{word}] x {times}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_and_groups_get_counts() {
        let words = "l l l l s s sig s s sig s s sig r r rpop rpop";
        let folded = fold(&words.split(' ').collect::<Vec<_>>()).join(" ");
        assert_eq!(folded, "l90 [s x 2 sig] x 3 r45 [rpop] x 2");
    }
}
