//! Where an op came from: its `loc(...)`, followed through aliases, names, call sites and fusions.

use std::fmt;

use analysis::{Stmt, Token, lex};
use itertools::Itertools;

use crate::links::unescaped;
use crate::{File, SourceLink};

/// Aliases may name each other any number of times.
const MOST_ALIASES: usize = 256;
const MOST_FRAMES: usize = 32;

/// One step of a call stack in the program that was exported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub link: SourceLink,
    /// What the exporter calls it: mostly the function.
    pub name: Option<String>,
}

impl Frame {
    /// `model.py:12`
    pub fn place(&self) -> String {
        format!("{}:{}", self.link.path, self.link.line)
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.place())?;
        self.name.iter().try_for_each(|name| write!(f, " in {name}"))
    }
}

#[derive(Default)]
pub(crate) struct Location {
    /// The outermost name, such as `encoder/attention/dot`.
    pub name: Option<String>,
    /// The innermost first.
    pub frames: Vec<Frame>,
}

impl Location {
    /// The name without its last step.
    pub fn scope(&self) -> Option<&str> {
        self.name.as_deref().map(|name| name.rsplit_once('/').map_or(name, |(scope, _)| scope))
    }
}

struct Resolver<'a> {
    file: &'a File,
    location: Location,
    /// A name that no file has followed yet.
    pending_name: Option<String>,
    aliases_left: usize,
}

impl Resolver<'_> {
    /// A callee is written before its caller, so the order of the text is that of the stack.
    fn read(&mut self, tokens: &[Token<'_>], from: usize) {
        let analysis = &self.file.analysis;
        // What stands in the angle brackets of `fused<...>` is no location.
        let is_metadata = |token: &Token<'_>| {
            std::iter::successors(token.bracket, |open| tokens[*open].bracket).any(|open| tokens[open].text == "<")
        };
        for (index, token) in tokens.iter().enumerate().skip(from).filter(|(_, token)| !is_metadata(token)) {
            if let Some(link) = self.file.link(tokens, index) {
                self.location.frames.push(Frame { link, name: self.pending_name.take() });
            } else if let Some(name) =
                token.string().filter(|_| tokens.get(index + 1).is_none_or(|next| next.text != ":"))
            {
                self.location.name.get_or_insert_with(|| unescaped(name));
                self.pending_name = Some(unescaped(name));
            } else if matches!(token.text, "callsite" | "fused" | "at" | ",") {
                self.pending_name = None;
            } else if let Some(alias) = analysis.alias(token.span.window, token.text).filter(|_| self.aliases_left > 0)
            {
                self.aliases_left -= 1;
                self.read(&lex(analysis.document().window(alias.value_span.window), alias.value_span), 0);
            }
        }
    }
}

impl File {
    /// The source lines of the op at a place, the innermost first.
    pub fn source_stack(&self, offset: usize) -> Vec<Frame> {
        self.location_at(offset).frames
    }

    pub(crate) fn location_at(&self, offset: usize) -> Location {
        let statement = self.analysis.statement_at(self.analysis.document().locate(offset));
        let head = statement.and_then(|statement| self.analysis.head_of(statement));
        head.and_then(|head| self.analysis.pieces(head).pop()).map(|last| self.location(last)).unwrap_or_default()
    }

    /// The location that ends the last statement of an op.
    pub(crate) fn location(&self, last: Stmt<'_>) -> Location {
        let tokens = if last.text().contains("loc") { last.tokens() } else { Vec::new() };
        let Some(start) = tokens.iter().rposition(|token| token.text == "loc" && token.bracket.is_none()) else {
            return Location::default();
        };
        let mut resolver =
            Resolver { file: self, location: Location::default(), pending_name: None, aliases_left: MOST_ALIASES };
        resolver.read(&tokens, start);
        let Location { name, frames } = resolver.location;
        let frames = frames.into_iter().dedup_by(|a, b| a.to_string() == b.to_string());
        Location { name, frames: frames.take(MOST_FRAMES).collect() }
    }
}
