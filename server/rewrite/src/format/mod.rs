//! Formats MLIR by changing only the spaces between its tokens. Line breaks, comments and names stay.

mod lines;
mod spacing;

use std::sync::Arc;

use analysis::Analysis;
use rayon::prelude::*;
use rules::Finding;
use syntax::{SectionKind, Span, Window};

use lines::Lines;

#[derive(Default)]
pub struct Formatting {
    /// Each run of white space that must change, with how many spaces take its place. In the order of the text.
    pub gaps: Vec<(Span, usize)>,
    /// For each section that is left as it is: its first error of syntax.
    pub refusals: Vec<Finding>,
}

/// The file need not be checked.
pub fn format(analysis: &Analysis) -> Formatting {
    let (mut formatting, mut lines) = (Formatting::default(), Lines::default());
    let starts = |window: &Arc<Window>| analysis.op_starts(window);
    let sections: Vec<_> = analysis.sections().filter(|section| section[0].kind != SectionKind::Prose).collect();
    let read: Vec<Vec<_>> = sections.par_iter().map(|section| section.par_iter().map(starts).collect()).collect();
    for (section, read) in sections.into_iter().zip(read) {
        // A section at fault is still walked, as it may turn formatting off for those behind it.
        let fault = read.iter().find_map(|starts| starts.as_ref().err().map(|fault| (**fault).clone()));
        lines.start_section();
        for (window, starts) in section.iter().zip(&read) {
            lines.walk(window, &analysis.statements(window), starts.as_deref().unwrap_or_default());
        }
        let (gaps, fault) = match lines.end_section() {
            Ok(gaps) => (gaps, fault),
            Err(unbalanced) => (Vec::new(), fault.or(Some(*unbalanced))),
        };
        match fault {
            Some(fault) => formatting.refusals.push(fault),
            None => formatting.gaps.extend(gaps),
        }
    }
    formatting
}
