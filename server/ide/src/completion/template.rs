//! Text with blanks to fill in.

use itertools::Itertools;

/// The words that stand for types until the user or completion fills them in.
pub(super) const TYPE_BLANKS: [&str; 2] = ["type", "types"];

/// A blank is `‹name›`, `‹one|of|these›`, or `‹=2›` for whatever is put into the second.
pub(super) struct Template(pub String);

impl Template {
    /// Each run of plain text, with the blank behind it.
    fn parts(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.0.split('›').map(|part| part.split_once('‹').map_or((part, None), |(text, blank)| (text, Some(blank))))
    }

    /// The number and the text of the blank that one repeats.
    fn repeated(&self, blank: &str) -> Option<(usize, &str)> {
        let stop: usize = blank.strip_prefix('=')?.parse().ok()?;
        Some((stop, self.parts().nth(stop.checked_sub(1)?)?.1?))
    }

    pub fn shown(&self) -> String {
        let filled = |blank| self.repeated(blank).map_or(blank, |(_, text)| text);
        let text: String = self.parts().flat_map(|(text, blank)| [text, blank.map_or("", filled)]).collect();
        text.split_whitespace().join(" ")
    }

    pub fn snippet(&self) -> String {
        let escaped = |text: &str, special: &str| -> String {
            text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
        };
        let field = |(stop, blank): (usize, &str)| match blank {
            "" => format!("${{{stop}}}"),
            cases if cases.contains('|') => format!("${{{stop}|{}|}}", escaped(cases, "\\,").replace('|', ",")),
            name => format!("${{{stop}:{}}}", escaped(name, "\\$}")),
        };
        let part = |((text, blank), stop): ((&str, Option<&str>), usize)| {
            let blank = blank.map(|blank| field(self.repeated(blank).unwrap_or((stop, blank))));
            escaped(text, "\\$") + &blank.unwrap_or_default()
        };
        self.parts().zip(1..).map(part).collect()
    }
}
