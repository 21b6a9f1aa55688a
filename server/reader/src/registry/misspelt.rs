//! Tells a slip in the name of a known dialect from the name of a dialect that is not known.

use rules::{Finding, Op, codes, spelling};

use crate::Registry;

impl Registry {
    /// For an op of no known dialect. It is taken for a slip only where the dialect that was meant has such an op.
    pub(crate) fn misspelt_dialect(&self, op: &Op<'_>) -> Option<Finding> {
        let (written, mnemonic) = op.name.split_once('.')?;
        let near = self.dialect_names().filter(|known| is_slip(written, known));
        let meant = near.map(|known| format!("{known}.{mnemonic}")).filter(|name| self.op(name).is_some()).min()?;
        let finding = Finding::new(codes::UNKNOWN_DIALECT, op.span, format!("the dialect `{written}` is not known"));
        Some(spelling::suggest(finding, op.span, Some(&meant)))
    }
}

/// Projects name a dialect after the one that it mirrors, with the same ops: by a letter before or behind (`lmhlo`,
/// `linalgx`), by another first letter (`vhlo`, `tpu`), or by any change to a short name (`tti`). Those are no slips.
fn is_slip(written: &str, known: &str) -> bool {
    if written.len().abs_diff(known.len()) > 1 || known.len() < 3 {
        return false;
    }
    let same = written.bytes().zip(known.bytes()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    let may_differ = known.len() >= 4 && same > 0;
    let is_rest = |a: &[u8], b: &[u8]| a.eq_ignore_ascii_case(b);
    match (&written.as_bytes()[same..], &known.as_bytes()[same..]) {
        ([], []) => true,
        ([a, b, rest @ ..], [c, d, other @ ..]) if (a, b) == (d, c) && is_rest(rest, other) => true,
        ([added], []) => known.as_bytes().last() == Some(added),
        (rest, [_, other @ ..]) if is_rest(rest, other) => may_differ || known.len() >= 6,
        ([_, rest @ ..], whole @ [_, other @ ..]) => may_differ && (is_rest(rest, whole) || is_rest(rest, other)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::is_slip;

    #[test]
    fn one_letter_lost_added_changed_or_swapped_is_a_slip() {
        for written in ["stablhlo", "stablehl", "tablehlo", "stabblehlo", "stablehloo", "stavlehlo", "satblehlo"] {
            assert!(is_slip(written, "stablehlo"), "{written}");
        }
        assert!(is_slip("sfc", "scf") && is_slip("StableHLO", "stablehlo") && is_slip("circle", "Circle"));
        assert!(!is_slip("stblhlo", "stablehlo") && !is_slip("ståblehlo", "stablehlo") && !is_slip("", "scf"));
    }

    #[test]
    fn a_name_that_is_derived_from_another_is_no_slip() {
        let pairs = "vhlo:chlo lmhlo:mhlo linalgx:linalg gpux:gpu tpu:gpu tptr:ptr tti:ttg ttg:tt tf:cf tf:tfl ame:amx";
        for (written, known) in pairs.split(' ').filter_map(|pair| pair.split_once(':')) {
            assert!(!is_slip(written, known), "{written}");
        }
    }
}
