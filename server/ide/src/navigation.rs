//! Definition, references and highlights.

use std::ops::Range;

use crate::File;

/// Highlights are for what is on the screen.
const MOST_HIGHLIGHTS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub range: Range<usize>,
    pub is_definition: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Definition {
    InFile(Range<usize>),
    /// The `def` of an op of a user's dialect.
    TableGen(ods::Source),
}

impl File {
    pub fn definition(&self, offset: usize) -> Option<Definition> {
        let at = self.analysis.document().locate(offset);
        if let Some((name, span)) = self.name_at(at) {
            return self.definition_of(name, span).map(|span| Definition::InFile(self.range(span)));
        }
        let head = self.statement_at(at).filter(|head| head.is_head() && head.op_name().span.contains(at))?;
        self.def_of(head)?.docs.source.clone().map(Definition::TableGen)
    }

    /// In the order of the text, with the definition.
    pub fn references(&self, offset: usize) -> Vec<Reference> {
        let named = self.name_at(self.analysis.document().locate(offset));
        let mentions = named.into_iter().flat_map(|(name, span)| self.mentions(name, span));
        mentions
            .map(|mention| Reference { range: self.range(mention.span), is_definition: mention.is_definition })
            .collect()
    }

    /// The references nearest to the cursor.
    pub fn highlights(&self, offset: usize) -> Vec<Reference> {
        let all = self.references(offset);
        let own = all.partition_point(|reference| reference.range.end < offset);
        all.into_iter().skip(own.saturating_sub(MOST_HIGHLIGHTS / 2)).take(MOST_HIGHLIGHTS).collect()
    }
}
