//! `mlir-analyzer check`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use ide::{Diagnostic, Severity};

#[derive(clap::Args)]
pub struct Options {
    #[arg(required = true)]
    paths: Vec<PathBuf>,
}

pub fn run(options: &Options) -> ExitCode {
    let mut has_errors = false;
    for path in &options.paths {
        let text = match std::fs::read_to_string(path) {
            Ok(text) => text,
            Err(cause) => {
                eprintln!("error: cannot read {}: {cause}", path.display());
                return ExitCode::from(2);
            }
        };
        for diagnostic in ide::File::checked(&text).diagnostics() {
            has_errors |= diagnostic.severity == Severity::Error;
            writeln!(std::io::stdout(), "{}\n", snippet(&diagnostic, &path.to_string_lossy(), &text)).ok();
        }
    }
    ExitCode::from(u8::from(has_errors))
}

fn snippet(diagnostic: &Diagnostic, path: &str, text: &str) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Hint => Level::NOTE,
    };
    let links = diagnostic.links.iter().map(|(range, label)| AnnotationKind::Context.span(range.clone()).label(label));
    let source = Snippet::source(text)
        .path(path)
        .annotation(AnnotationKind::Primary.span(diagnostic.range.clone()))
        .annotations(links);
    Renderer::plain().render(&[level.primary_title(&diagnostic.message).id(diagnostic.code).element(source)])
}
