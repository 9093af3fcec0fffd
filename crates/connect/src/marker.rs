//! Versions and aliases cannot be tagged, so their descriptions end in `[connectflow WORD...]`.

const OPEN: &str = "[connectflow ";
const MAX_DESCRIPTION_CHARS: usize = 500;

/// The marker must survive, so it is the description that is cut to fit.
pub fn append(description: &str, words: &[&str]) -> String {
    let marker = format!("{OPEN}{}]", words.join(" "));
    let room = MAX_DESCRIPTION_CHARS.saturating_sub(marker.chars().count() + 1);
    let description: String = description.chars().take(room).collect();
    if description.is_empty() {
        marker
    } else {
        format!("{description} {marker}")
    }
}

/// The description without its marker, and the marker's words, if it ends in one of `N` words.
pub fn split<const N: usize>(text: &str) -> (&str, Option<[&str; N]>) {
    let marked = || {
        let (description, words) = text.trim_end().strip_suffix(']')?.rsplit_once(OPEN)?;
        let words = words.split(' ').collect::<Vec<_>>().try_into().ok()?;
        Some((
            description.strip_suffix(' ').unwrap_or(description),
            Some(words),
        ))
    };
    marked().unwrap_or((text, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_description_comes_back() {
        for description in ["", "Live", " padded ", "looks [connectflow x y]", "é\n]"] {
            assert_eq!(
                split(&append(description, &["a", "b"])),
                (description, Some(["a", "b"]))
            );
        }
    }

    #[test]
    fn other_text_is_unmarked() {
        for text in ["", "[connectflow a]", "[connectflow a b] and more"] {
            assert_eq!(split::<2>(text), (text, None));
        }
    }

    #[test]
    fn a_long_description_makes_room() {
        let text = append(&"é".repeat(500), &["a", "b"]);
        assert_eq!(text.chars().count(), 500);
        assert_eq!(split(&text).1, Some(["a", "b"]));
    }
}
