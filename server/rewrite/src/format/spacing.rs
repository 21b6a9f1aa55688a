//! How MLIR's printer spaces two tokens on one line, as far as that holds in every dialect.

/// What the innermost open bracket holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Enclosure {
    /// Nothing is open.
    Statement,
    /// Those of a function or a block.
    Arguments,
    Dictionary,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spacing {
    None,
    One,
    /// Dialects differ, so only a run of spaces becomes one.
    AsWritten,
}

impl Spacing {
    /// What takes the place of the spaces between two tokens on one line.
    pub fn applied_to(self, written: &str) -> &'static str {
        if self == Spacing::None || self == Spacing::AsWritten && written.is_empty() { "" } else { " " }
    }
}

/// A gap, with two tokens on each side of it. Those that do not exist are empty.
pub(super) struct Gap<'a> {
    pub before: [&'a str; 2],
    pub after: [&'a str; 2],
    pub enclosure: Enclosure,
}

fn starts_type(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '!' || first == '(')
}

impl Gap<'_> {
    pub fn spacing(&self) -> Spacing {
        let ([second_last, last], [next, second_next]) = (self.before, self.after);
        match (last, next) {
            (_, ",") | ("(" | "[", _) | (_, ")" | "]") => Spacing::None,
            (",", ">" | "}") => Spacing::AsWritten,
            (",", _) => Spacing::One,
            (_, "=") => self.around_equals(last, second_next),
            ("=", _) => self.around_equals(second_last, next),
            (_, ":") if self.enclosure == Enclosure::Arguments && last.starts_with('%') => Spacing::None,
            (":", _) if self.enclosure == Enclosure::Arguments && second_last.starts_with('%') => Spacing::One,
            (_, ":") => self.around_colon(last, second_next),
            (":", _) => self.around_colon(second_last, next),
            (_, "->") => self.around_arrow(last, second_next),
            ("->", _) => self.around_arrow(second_last, next),
            _ => Spacing::AsWritten,
        }
    }

    fn around_equals(&self, left: &str, right: &str) -> Spacing {
        let is_spaced = match self.enclosure {
            _ if ["<", ">", "="].contains(&left) || right == "=" => false,
            Enclosure::Dictionary => !right.starts_with('%'),
            _ => left.starts_with('%'),
        };
        if is_spaced { Spacing::One } else { Spacing::AsWritten }
    }

    fn around_colon(&self, left: &str, right: &str) -> Spacing {
        let follows_number = left.starts_with(|first: char| first.is_ascii_digit());
        let is_spaced = match self.enclosure {
            _ if left == ":" || !starts_type(right) => false,
            Enclosure::Statement => true,
            Enclosure::Dictionary => follows_number || left.ends_with('>'),
            _ => false,
        };
        if is_spaced { Spacing::One } else { Spacing::AsWritten }
    }

    fn around_arrow(&self, left: &str, right: &str) -> Spacing {
        let is_spaced = (left == ")" || self.enclosure == Enclosure::Statement) && starts_type(right);
        if is_spaced { Spacing::One } else { Spacing::AsWritten }
    }
}
