//! Definition, references and highlights.

pub(crate) mod members;

use std::ops::Range;

use crate::File;

/// Highlights are for what is on the screen, so they reach only this far from the cursor.
const HIGHLIGHTED_BYTES: usize = 256 * 1024;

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
        if let Some(variable) = self.variable_at(at) {
            return self.variable_definition(variable).map(|span| Definition::InFile(self.analysis.range(span)));
        }
        if let Some((name, span)) = self.analysis.name_at(at) {
            return self.analysis.definition_of(name, span).map(|span| Definition::InFile(self.analysis.range(span)));
        }
        if let Some(mentions) = self.member_mentions(at) {
            let defining = mentions.into_iter().find(|own| own.is_definition)?;
            return Some(Definition::InFile(self.analysis.range(defining.span)));
        }
        let head = self.analysis.statement_at(at).filter(|head| head.is_head() && head.op_name().span.contains(at))?;
        self.analysis.def_of(head)?.docs.source.clone().map(Definition::TableGen)
    }

    /// In the order of the text, with the definition.
    pub fn references(&self, offset: usize) -> Vec<Reference> {
        self.references_within(offset, None)
    }

    /// The definition, and the references around the cursor.
    pub fn highlights(&self, offset: usize) -> Vec<Reference> {
        self.references_within(offset, Some(HIGHLIGHTED_BYTES / self.analysis.document().window_size().0.max(1)))
    }

    fn references_within(&self, offset: usize, reach: Option<usize>) -> Vec<Reference> {
        if let Some(variable) = self.variable_at(self.analysis.document().locate(offset)) {
            let mentions = self.variable_mentions(variable);
            return mentions
                .map(|own| Reference { range: self.analysis.range(own.span), is_definition: own.is_definition })
                .collect();
        }
        let at = self.analysis.document().locate(offset);
        let named = self.analysis.name_at(at);
        let members = named.is_none().then(|| self.member_mentions(at)).flatten().unwrap_or_default();
        let mentions = named.into_iter().flat_map(|(name, span)| self.analysis.mentions(name, span, reach));
        let places = mentions.map(|own| (own.span, own.is_definition));
        let places = places.chain(members.into_iter().map(|own| (own.span, own.is_definition)));
        places.map(|(span, is_definition)| Reference { range: self.analysis.range(span), is_definition }).collect()
    }
}
