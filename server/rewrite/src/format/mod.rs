//! Formats MLIR by changing only the spaces between its tokens. Line breaks, comments and names stay.

mod lines;
mod marks;
mod spacing;

use analysis::{Analysis, Stmt};
use rayon::prelude::*;
use rules::Finding;
use syntax::{SectionKind, Span, Window};

use lines::Lines;
use marks::{Mark, marks};

#[derive(Default)]
pub struct Formatting {
    /// Each run of white space that must change, with how many spaces take its place. In the order of the text.
    pub gaps: Vec<(Span, usize)>,
    /// For each section that is left as it is: its first error of syntax.
    pub refusals: Vec<Finding>,
}

struct Marked<'a> {
    window: &'a Window,
    statements: Vec<(Stmt<'a>, Vec<Mark>)>,
    /// Its first error of syntax.
    fault: Option<Box<Finding>>,
}

fn mark<'a>(analysis: &Analysis, window: &'a Window) -> Marked<'a> {
    let starts = analysis.op_starts(window);
    let marked = |statement| (statement, marks(&statement, starts.as_deref().unwrap_or_default()));
    Marked { window, statements: analysis.statements(window).into_iter().map(marked).collect(), fault: starts.err() }
}

/// The file need not be checked.
pub fn format(analysis: &Analysis) -> Formatting {
    let (mut formatting, mut lines) = (Formatting::default(), Lines::default());
    let sections: Vec<_> = analysis.sections().filter(|section| section[0].kind != SectionKind::Prose).collect();
    let marked: Vec<Vec<_>> =
        sections.par_iter().map(|section| section.par_iter().map(|window| mark(analysis, window)).collect()).collect();
    for section in marked {
        // A section at fault is still walked, as it may turn formatting off for those behind it.
        let fault = section.iter().find_map(|marked| marked.fault.as_deref().cloned());
        lines.start_section();
        for Marked { window, statements, .. } in &section {
            lines.walk(window, statements);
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
