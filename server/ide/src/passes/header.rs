//! The line that a compiler prints above a dump.

pub(super) struct Header {
    /// The pass's flag, or else the name that the line gives it.
    pub pass: String,
    pub is_before: bool,
    pub has_failed: bool,
}

/// It reads `IR Dump After CSE (cse)`, `IR Dump Before CSEPass: cse{options}` and `IR Dump After: LowerLoops`.
pub(super) fn parse(line: &str) -> Option<Header> {
    let (_, rest) = line.split_once("IR Dump ")?;
    let (is_before, rest) = match rest.strip_prefix("Before") {
        Some(rest) => (true, rest),
        None => (false, rest.strip_prefix("After")?),
    };
    // Behind the pass come its options, the op that it ran on, and the end of the line's frame.
    let end = ["{", "('", "//--", "***"].iter().filter_map(|mark| rest.find(mark)).min();
    let title = &rest[..end.unwrap_or(rest.len())];
    let has_failed = line.split_whitespace().any(|word| word.trim_end_matches(':') == "Failed");
    let words = title.split_whitespace().filter(|word| !matches!(word.trim_end_matches(':'), "" | "Failed"));
    let words: Vec<_> = words.collect();
    let pass = match words.last()? {
        last if last.starts_with('(') || title.contains(": ") => last.trim_matches(['(', ')']).to_owned(),
        _ => words.join(" "),
    };
    Some(Header { pass, is_before, has_failed })
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_release_and_compiler_names_its_pass() {
        for (line, pass) in [
            ("// -----// IR Dump After CSE (cse) //----- //", "cse"),
            ("// -----// IR Dump Before CSE (cse) ('func.func' operation: @f) //----- //", "cse"),
            (
                "// -----// IR Dump After CanonicalizerPass: canonicalize{top-down=true a=(b)} //----- //",
                "canonicalize",
            ),
            ("// -----// IR Dump After mlir::acme::Tile Failed (acme-tile) //----- //", "acme-tile"),
            ("// -----// IR Dump After Tile Failed: acme-tile //----- //", "acme-tile"),
            ("// *** IR Dump After mlir::Inliner ***", "mlir::Inliner"),
            ("// -----// SoftwarePipeliner internal IR Dump After: LowerLoops", "LowerLoops"),
        ] {
            let header = super::parse(line).unwrap();
            assert_eq!(header.pass, pass);
            assert_eq!((header.is_before, header.has_failed), (line.contains("Before"), line.contains("Failed")));
        }
    }
}
